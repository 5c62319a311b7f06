// Studies: opening one, contributing to it or withdrawing, training on it and closing it.

import { confirmFirst } from "../ui/layout.js";
import { awaitJob } from "./jobs.js";
import { keep, keptFor } from "./keepsakes.js";
import { attempt, go } from "./page.js";
import { tableOf } from "./relay.js";
import { client } from "./server.js";
import { Workspace } from "./workspace.js";

/** @import { Study } from "#types" */

export const studying = {
  workspace: Object.assign(new Workspace("study"), { learning: true }),
  /** @type {Study[] | undefined} */
  list: undefined,
  /** The name of the study that the file is prepared for. */
  name: "",
  sending: false,
};

const { workspace } = studying;

export function listStudies() {
  return attempt("", "The studies cannot be listed", async () => (studying.list = await client().studies()));
}

/** What the signed-in token has contributed. @param {Study} study */
export function ownContribution({ contributions }) {
  return contributions?.find(({ centre }) => centre === client().server.user);
}

/** Whether the token may train on the study and close it. @param {Study} study */
export function leads({ opener }) {
  const { role, user, scope } = client().server;
  return role === "full" && (opener === user || !scope);
}

/** @param {Study} study */
async function aimAt(study) {
  const card = await workspace.module.call("untrained", { schema: study.schema, rows: study.schema_rows });
  Object.assign(workspace, { model: card, keepsakes: await keptFor(card) });
  studying.name = study.name;
  return card;
}

/** @param {Study} study */
export function chooseStudy(study) {
  return attempt("Opening the study", "The study cannot be used", async () => {
    await aimAt(study);
    await workspace.choose({});
    go("study", "data");
  });
}

/**
 * Opens a study on the columns of a table that was prepared for training, and carries the file and the
 * choices over, so that it can be contributed too. No row is sent.
 * @param {string} name @param {Workspace} from
 */
export function openStudy(name, from) {
  const { summary, module, file, dictionary, joined, settings } = from;
  if (!summary) return;
  return attempt("Opening the study", "The study was not opened", async () => {
    const kept = await module.call("keepsake");
    const card = await aimAt(await client().openStudy(name, summary.schema, summary.rows));
    // What was left out of the study must not come back as this hospital's own columns.
    workspace.keepsakes = [{ ...kept, digest: card.training.digest }];
    await keep(workspace.keepsakes[0]);
    Object.assign(workspace, { file: undefined, dictionary, joined: new Map(joined), choices: { settings } });
    await workspace.open(file);
    go("study", "studies");
  });
}

/** Sends the prepared table. Any change of the choices cancels that. */
export function contribute() {
  const { signal, summary, module } = workspace;
  if (studying.sending || !summary) return;
  studying.sending = true;
  return attempt("", "The rows were not contributed", async () => {
    try {
      const [table, keepsake] = await Promise.all([tableOf(module, summary), module.call("keepsake")]);
      await keep(keepsake);
      await client().contribute(studying.name, table, { signal });
      go("study", "studies");
    } finally {
      studying.sending = false;
    }
  });
}

/** @param {string} name @param {string} [centre] Another hospital, for whoever leads the study. */
export function withdraw(name, centre) {
  return attempt("Withdrawing", "The rows were not withdrawn", () => client().withdraw(name, centre).then(listStudies));
}

/** @param {string} name */
export function closeStudy(name) {
  return attempt("Closing the study", "The study was not closed", () => client().closeStudy(name).then(listStudies));
}

/** The model gets the study's name. @param {string} name @returns {Promise<void>} */
export function trainStudy(name, replace = false) {
  return attempt("Starting the training", "Training did not start", async () => {
    if (!replace && (await client().models()).some((model) => model.name === name)) {
      const consequence = "A model with this name exists. Site profiles made for it will not fit the new one.";
      return confirmFirst(`Replace “${name}”?`, consequence, "Replace it", () => trainStudy(name, true));
    }
    awaitJob(await client().trainStudy(name, name, { replace }));
    go("build", "training");
  });
}
