// Carries what the module asks of a server there, and the answers back. The workflows are Go's.

import { client } from "./server.js";

/** @import { Ask, Progress, Result, Table, Turn } from "#types" */
/** @import { Module } from "../module/module.js" */
/** @typedef {import("../client.js").ModelVersion & {onDevice?: boolean}} ChosenModel */
/** @typedef {{signal: AbortSignal, onProgress?: (progress: Progress) => void, onResults?: (results: Result[]) => void}} How */

const PIECE_CELLS = 500_000;
const PIECE_ROWS = 5000;
const NO_JUDGE =
  "this file has new columns, and judging them takes a server or `lbc adapt`: " +
  "add a site profile at the Data step, or leave those columns out";

/**
 * Returns the prepared table, or the one that a workflow asks about. It comes in pieces, since parsing a large one
 * whole would freeze the page. All are asked for at once, so that no edit comes between them.
 * @param {Module} module @param {{rows: number, columns: number}} size
 * @returns {Promise<Table>}
 */
export async function tableOf(module, { rows, columns }, asked = false) {
  const count = Math.ceil(PIECE_CELLS / columns);
  const pieces = await Promise.all(
    Array.from({ length: Math.ceil(rows / count) }, async (_, index) => {
      const piece = await module.call("table", { from: index * count, count, asked });
      return JSON.parse(await piece.text());
    }),
  );
  const perRow = Object.keys(pieces[0]).filter((name) => Array.isArray(pieces[0][name]));
  return { ...pieces[0], ...Object.fromEntries(perRow.map((name) => [name, pieces.flatMap((piece) => piece[name])])) };
}

/**
 * Takes a workflow from its first turn to its last.
 * @param {Module} module @param {ChosenModel} model @param {Promise<Turn>} first @param {How} how
 */
export async function relay(module, model, first, how) {
  let turn = await first;
  for (how.signal.throwIfAborted(); turn.ask; how.signal.throwIfAborted()) {
    const site = await (model.onDevice ? askDevice(module, turn.ask, how) : askServer(module, model, turn.ask, how));
    how.signal.throwIfAborted();
    turn = await module.call("answer", site ? { site } : {});
  }
  return turn;
}

/** @param {Module} module @param {ChosenModel} model @param {Ask} ask @param {How} how */
async function askServer(module, model, ask, { signal, onProgress, onResults }) {
  const table = await tableOf(module, ask, true);
  if (ask.adapt) return client().adapt(model, table, { options: ask.adapt, onProgress, signal });
  const gather = (/** @type {Result[]} */ results) => {
    if (signal.aborted) return;
    onResults?.(results);
    const arrivals = results.flatMap(({ row, prediction }) => (prediction ? { row, prediction } : []));
    // The workflow fails for any row that does not reach it.
    module.call("gather", arrivals).catch(() => {});
  };
  (await client().predict(model, table.rows, { site: ask.site, onResults: gather, signal })).forEach(predictionOf);
}

/** A model that was opened from its file needs no server. @param {Module} module @param {Ask} ask @param {How} how */
async function askDevice(module, { adapt, rows }, { signal, onResults }) {
  if (adapt) throw new Error(NO_JUDGE);
  for (let from = 0; from < rows; from += PIECE_ROWS) {
    const predictions = await module.call("scoreAsked", { from, count: PIECE_ROWS });
    signal.throwIfAborted();
    onResults?.(predictions.map((prediction, index) => ({ row: from + index, prediction })));
  }
}

/** @param {Result} result */
export function predictionOf({ prediction, error }) {
  if (!prediction) throw new Error(error?.message);
  return prediction;
}
