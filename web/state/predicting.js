// Using a model at a site: the model, the site's profile, the predictions and their validation.

import { download } from "../ui/download.js";
import { confirmFirst } from "../ui/layout.js";
import { keptFor } from "./keepsakes.js";
import { recall, remember } from "./memory.js";
import { attempt, go, page, redraw } from "./page.js";
import { predictionOf, relay } from "./relay.js";
import { Results } from "./results.js";
import { client } from "./server.js";
import { Workspace } from "./workspace.js";

/** @import { Card, Effect, Knowledge, Progress, Report, ReportChoices, Settings, Site, Summary } from "#types" */
/** @import { ChosenModel } from "./relay.js" */
/** @typedef {Report & Pick<Workspace, "file" | "dictionary" | "settings" | "site" | "synthetic">} Validation */

/** These say which cells are read and which rows are meant, but not what a cell means. */
const OF_ONE_FILE = ["id", "target", "sheet", "encoding", "hidden_rows", "accept"];

export const predicting = {
  workspace: new Workspace("use", forgetWhatWasSent),
  /** The model that the choices are for. @type {ChosenModel | undefined} */
  model: recall("model"),
  /** The prepared table that the user has agreed to send. @type {Summary | undefined} */
  agreed: undefined,
  /** @type {Progress | undefined} */
  adapting: undefined,
  /** What the module said of the stated effects. @type {string[]} */
  remarks: [],
  /** @type {Results | undefined} */
  results: undefined,
  /** It holds for this model, site profile and choices, whichever file is open. @type {Validation | undefined} */
  report: undefined,
  /** @type {Partial<ReportChoices>} */
  reportChoices: {},
};

const { workspace } = predicting;
remember("model", () => predicting.model);

function forgetWhatWasSent() {
  predicting.results = undefined;
  if (predicting.report && !holdsStill(predicting.report)) predicting.report = undefined;
}

/** @param {Validation} report */
function holdsStill({ file, dictionary, settings, site, synthetic }) {
  const meanings = (/** @type {Settings} */ all) =>
    JSON.stringify(Object.fromEntries(Object.entries(all).filter(([name]) => !OF_ONE_FILE.includes(name))));
  const sameOutcome = file !== workspace.file || settings.target === workspace.settings.target;
  const sameSources =
    site === workspace.site && dictionary === workspace.dictionary && synthetic === workspace.synthetic;
  return sameOutcome && sameSources && meanings(settings) === meanings(workspace.settings);
}

export function isAgreed() {
  return predicting.agreed !== undefined && predicting.agreed === workspace.summary;
}

/** A profile fits one model. What the user said of their columns holds for any.
 * @param {string} name @param {File} [archive] The model, if it is to predict on this device. */
export function chooseModel(name, archive) {
  const attemptTo = (/** @type {() => Promise<unknown>} */ open) =>
    attempt("Opening the model", "The model cannot be used", open);
  return attemptTo(async () => {
    const card = await (archive ? workspace.module.call("unpack", null, archive) : client().describe(name));
    // The module refuses a card that it cannot read, or a model that is not fit for use.
    await workspace.module.call("offer", card);
    const open = () => openModel(name, card, Boolean(archive)).then(() => go("use", "data"));
    if (card.hash === predicting.model?.hash || !workspace.ownChoices.site) return open();
    const consequence =
      "Your site profile was made for another model, so it goes, with your verdicts and stated effects. Your column choices stay.";
    confirmFirst(`Change to “${name}”?`, consequence, "Change the model", () => attemptTo(open));
  });
}

/** After a reload, the model that the choices are for is fetched again, if the server still has it. */
export function resumeModel() {
  const { model } = predicting;
  if (!model || model.onDevice || workspace.model) return;
  return attempt("Opening the model", "The model cannot be used", async () => {
    const listed = (await client().models()).some(({ name, hash }) => name === model.name && hash === model.hash);
    if (listed) await openModel(model.name, await client().describe(model.name));
  });
}

/** @param {string} name @param {Card} card */
async function openModel(name, card, onDevice = false) {
  const keepsakes = await keptFor(card);
  const same = card.hash === predicting.model?.hash;
  const moved = onDevice !== Boolean(predicting.model?.onDevice);
  predicting.model = { name, hash: card.hash, ...(onDevice && { onDevice }) };
  // Agreeing to predict on this device is not agreeing to send.
  if (moved) predicting.agreed = undefined;
  if (same && workspace.model && !moved) return;
  workspace.leaveExample();
  Object.assign(workspace, { model: card, keepsakes, siteIsFromThisFile: false });
  predicting.report = undefined;
  await workspace.choose(same ? {} : { site: undefined, outdated: undefined, knowledge: undefined });
}

/** The profile's decisions take the place of the choices so far. @param {File} file */
export async function loadSite(file) {
  const reading = workspace.aim().then(() => workspace.module.call("site", null, file));
  const { site, settings, knowledge } = await workspace.loading(reading);
  workspace.leaveExample();
  workspace.siteIsFromThisFile = false;
  const own = { ...settings, dictionary: workspace.dictionary?.name ?? settings.dictionary };
  await workspace.choose({ site, settings: own, knowledge, outdated: undefined });
}

export function saveSite() {
  return attempt("Writing the file", "The site profile was not saved", async () => {
    await workspace.aim();
    download("site-profile.json", await workspace.module.call("profile", workspace.request));
  });
}

/** @param {Effect} effect @param {Effect["override"]} override */
export function overrule(effect, override) {
  if (workspace.site) workspace.note({ site: withVerdict(workspace.site, [effect.column], override) });
}

/** @param {Site} site @param {string[]} columns @param {Effect["override"]} override */
function withVerdict(site, columns, override) {
  return {
    ...site,
    effects: site.effects?.map((each) => (columns.includes(each.column) ? { ...each, override } : each)),
  };
}

/** Called when the user confirms. Until then, nothing from the file has reached the server. */
export function send() {
  return attempt("", "The prepared table was not sent", async () => {
    Object.assign(predicting, { agreed: workspace.summary, remarks: [] });
    if (!workspace.site) await adapt(workspace.choices.knowledge);
    if (workspace.site?.effects?.length) go("use", "assumptions");
    else void predict();
  });
}

/** Makes the profile from the agreed table. If that fails, the choices stay as they were.
 * @param {Knowledge | undefined} knowledge
 * @param {string[]} [restated] Columns whose verdicts go, since they were on another effect. */
export async function adapt(knowledge, restated = []) {
  const { model } = predicting;
  if (!model || !isAgreed()) return;
  workspace.stop();
  const { module, signal, choices } = workspace;
  const onProgress = (/** @type {Progress} */ progress) => {
    predicting.adapting = progress;
    redraw();
  };
  onProgress({ stage: "Studying the new columns", done: 0, total: 0 });
  try {
    // A saved profile's opinions go with its levels.
    if (choices.outdated) knowledge = { statements: knowledge?.statements };
    const former = choices.site && withVerdict(choices.site, restated, undefined);
    const first = module.call("adapt", { former, knowledge });
    const { site, notices = [] } = await relay(module, model, first, { signal, onProgress });
    if (!site) return;
    predicting.remarks = notices;
    workspace.siteIsFromThisFile ||= !workspace.site;
    workspace.note({ site, knowledge, outdated: undefined });
  } finally {
    predicting.adapting = undefined;
  }
}

export function predict() {
  const { model, agreed } = predicting;
  if (!model || !agreed || !isAgreed()) return;
  if (predicting.results?.running || predicting.results?.complete) return go("use", "predictions");
  workspace.stop();
  const { module, signal } = workspace;
  return attempt("", "The predictions stopped", async () => {
    const [kept] = await Promise.all([module.call("kept"), workspace.aim()]);
    signal.throwIfAborted();
    const results = (predicting.results = new Results(agreed.schema.target, agreed.rows, kept));
    go("use", "predictions");
    try {
      await relay(module, model, module.call("predict"), {
        signal,
        onResults: (rows) => (results.add(rows), redraw()),
      });
      results.complete = true;
    } finally {
      results.running = false;
    }
  });
}

/** @param {number} index A row's place in the prepared table. @returns {Promise<number[]>} */
export async function preparedRow(index) {
  const table = await workspace.module.call("table", { from: index, count: 1 });
  return JSON.parse(await table.text()).rows[0];
}

/** Asks for one prepared row with its explanation and trace. @param {number[]} row */
export async function explain(row) {
  const { model } = predicting;
  if (!model) throw new Error("no model is chosen: choose one first");
  await workspace.aim();
  const { module, site } = workspace;
  const [prediction] = model.onDevice
    ? await module.call("score", { rows: [row], site, explain: true })
    : (await client().predict(model, [row], { site, explain: true, trace: true })).map(predictionOf);
  return { prediction, alone: prediction.trace && (await module.call("verbalize", prediction.trace)) };
}

export function isValidated() {
  return predicting.report?.validated === true;
}

export function downloadPredictions() {
  return attempt("Writing the file", "The predictions were not saved", async () => {
    const name = isValidated() ? "predictions.csv" : "predictions-not-validated.csv";
    download(name, await workspace.module.call("predictions"));
  });
}

/** @param {Partial<ReportChoices>} [choices] */
export function validate(choices = {}) {
  const { model } = predicting;
  if (!model) return;
  workspace.stop();
  const { module, signal, file, dictionary, settings, site, synthetic } = workspace;
  predicting.reportChoices = choices;
  const from = page.step.use;
  return attempt("Working out the report", "The validation report cannot be made", async () => {
    const { report } = await relay(module, model, module.call("validate", choices), { signal });
    predicting.report = report && { ...report, file, dictionary, settings, site, synthetic };
    // Whoever has moved on meanwhile is not pulled back.
    if (page.journey === "use" && page.step.use === from) go("use", "validation");
  });
}
