// What this device keeps of a table that it sent for training, under the table's digest: the headers that were held
// back, and the key by which a validation recognises its rows. Neither ever goes to a server.

/** @import { Card, Keepsake } from "#types" */

const STORE = "lbc-trained";

/** @param {Keepsake} keepsake */
export async function keep(keepsake) {
  await (await caches.open(STORE)).put(keepsake.digest, Response.json(keepsake));
}

/** @param {Card} card @returns {Promise<Keepsake[]>} */
export async function keptFor({ training }) {
  const tables = [training, ...(training.centres ?? [])];
  const stored = await Promise.all(tables.map(({ digest }) => caches.match(digest, { cacheName: STORE })));
  return Promise.all(stored.flatMap((response) => response?.json() ?? []));
}

/** A key can tell whether a given patient was among the rows. The headers say nothing of anyone. */
export async function discardKeys() {
  for (const stored of await (await caches.open(STORE)).matchAll())
    await keep({ ...(await stored.json()), key: undefined });
}
