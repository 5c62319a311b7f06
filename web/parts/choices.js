// Every choice that is in force, in one list, with the ways to undo, save and load them.

import { attempt, page } from "../state/page.js";
import { isAgreed, loadSite, saveSite } from "../state/predicting.js";
import { withoutEntry } from "../state/settings.js";
import { button, fileButton } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { downloadJSON } from "../ui/download.js";
import { capitalised, counted, statementInWords } from "../ui/format.js";
import { confirmFirst, dialog, hint, row } from "../ui/layout.js";

/** @import { ColumnDecisions, Recipe, Settings, TrainOptions } from "#types" */
/** @import { Workspace } from "../state/workspace.js" */

/** A choice that has no title here is listed under its name in the saved file.
 * @type {Record<string, string> & Partial<Record<keyof (Settings & ColumnDecisions & Recipe & TrainOptions), string>>} */
const TITLES = {
  target: "outcome column",
  positive: "event",
  id: "patient ID column",
  exclude: "left out",
  keep: "used anyway, as written",
  accept: "accepted as it is",
  rename: "matched to the model",
  decimal: "decimal mark",
  k_anonymity: "smallest group of patients",
  age_at: "age on",
  answers: "answer words",
  columns: "column",
  cuts: "cut at",
  factor: "multiplied by",
  offset: "plus",
  listed: "listed as a",
  kind: "holds a",
  missing: "not measured",
  real: "real values",
  values: "recoded",
  quasi_identifier: "known to outsiders",
  base: "language model",
  ticks: "empty means no",
  joined: "joined tables",
  at: "index time",
  pick: "result to use",
  window: "days before the index time",
  event: "REDCap event of the outcome",
  visit: "visits that count",
  codes: "diagnosis codes",
};

const titleOf = (/** @type {string} */ name) => TITLES[name] ?? name.replaceAll("_", " ");

/** An emptied choice is none. @param {object | undefined} choices @returns {[string, any][]} */
function made(choices) {
  const isMade = (/** @type {unknown} */ value) =>
    value instanceof Object ? Object.keys(value).length > 0 : value !== undefined && value !== "" && value !== 0;
  return Object.entries(choices ?? {}).filter(([, value]) => isMade(value));
}

/** @param {unknown} value @returns {string} */
function inWords(value) {
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (Array.isArray(value)) return value.map(inWords).join(", ");
  if (!(value instanceof Object)) return String(value);
  return Object.entries(value)
    .map(([from, to]) => `${from} → ${inWords(to) || "not recorded"}`)
    .join(", ");
}

/** @param {ColumnDecisions | undefined} column */
function columnChoices(column) {
  return made(column)
    .map(([name, value]) => `${titleOf(name)} ${inWords(value)}`)
    .join("; ");
}

/** @param {Workspace} workspace @returns {{title: string, text: string, undo: () => unknown}[]} */
function lines(workspace) {
  const ofSettings = made(workspace.settings).flatMap(([name, value]) => {
    const line = (/** @type {string} */ text, /** @type {unknown} */ rest, title = titleOf(name)) => ({
      title,
      text,
      undo: () => (name === "dictionary" ? workspace.useDictionary(undefined) : workspace.edit({ [name]: rest })),
    });
    if (["exclude", "keep", "accept"].includes(name)) {
      return /** @type {string[]} */ (value).map((column, index) => line(column, value.toSpliced(index, 1)));
    }
    if (name === "rename") return made(value).map(([from, to]) => line(`${from} → ${to}`, withoutEntry(value, from)));
    if (name === "recipe") {
      return made(value).map(([part, choice]) => line(inWords(choice), withoutEntry(value, part), titleOf(part)));
    }
    if (name !== "columns") return [line(inWords(value), undefined)];
    return made(value).map(([column, each]) =>
      line(columnChoices(each), withoutEntry(value, column), `column ${column}`),
    );
  });
  const ofTraining = made(workspace.choices.training).map(([name, value]) => ({
    title: titleOf(name),
    text: inWords(value),
    undo: () => workspace.note({ training: { ...workspace.choices.training, [name]: undefined } }),
  }));
  const { knowledge } = workspace.choices;
  const ofKnowledge = (knowledge?.statements ?? []).map((statement, index, all) => ({
    title: `effect of ${statement.column}`,
    text: statementInWords(statement),
    undo: () => workspace.choose({ knowledge: { statements: all.toSpliced(index, 1) }, outdated: true }),
  }));
  return [...ofSettings.filter(({ text }) => text), ...ofTraining, ...ofKnowledge];
}

/** @param {Workspace} workspace */
export function countChoices(workspace) {
  return lines(workspace).length + Number(Boolean(workspace.choices.site));
}

/** Loaded choices take the place of those so far. An open dictionary stays. @param {Workspace} workspace @param {File} file */
export async function loadChoices(workspace, file) {
  const settings = await workspace.loading(workspace.module.call("settings", null, file));
  workspace.leaveExample();
  await workspace.change({ ...settings, dictionary: workspace.dictionary?.name ?? settings.dictionary });
}

/** @param {Workspace} workspace */
export function choicesButton(workspace) {
  const open = () => (page.dialog = () => dialog("Your choices", ...choices(workspace)));
  return button(`Your choices (${countChoices(workspace)})`, open, { class: "small" });
}

/** @param {Workspace} workspace */
export function choices(workspace) {
  const { model, synthetic } = workspace;
  const all = lines(workspace);
  const any = countChoices(workspace) > 0;
  const small = { class: "small" };
  const load =
    (/** @type {string} */ what, /** @type {(file: File) => Promise<unknown>} */ action) =>
    (/** @type {File} */ file) =>
      attempt(`Reading the ${what}`, `The ${what} cannot be used`, () => action(file));
  const reset = model ? "Remove profile and choices" : "Start afresh";
  const consequence = "Every choice in the list goes, and the dictionary too. Save them first if you need them again.";
  const reach = model
    ? "They apply to every file that you open, so remove them before a file from another hospital."
    : "They apply to every file that you open, and outlive a reload of this tab.";
  return [
    hint(synthetic ? "These belong to the example, and go with it." : any ? reach : "None so far."),
    any &&
      h(
        "ul.plain-list.choices",
        {},
        profileLine(workspace),
        all.map(({ title, text, undo }) =>
          h(
            "li",
            {},
            h("span", {}, h("strong", {}, `${capitalised(title)}: `), text),
            button("Undo", undo, { class: "small quiet", "aria-label": `Undo ${title}: ${text}` }),
          ),
        ),
      ),
    row(
      model && (workspace.site || isAgreed()) && button("Save the site profile", saveSite, small),
      (any || workspace.file) &&
        button("Save my choices", () => downloadJSON("choices.json", workspace.settings), small),
      model && fileButton("Load a site profile", load("site profile", loadSite), small),
      fileButton(
        "Load choices",
        load("saved choices", (file) => loadChoices(workspace, file)),
        small,
      ),
      any &&
        button(
          reset,
          () => confirmFirst(`${reset}?`, consequence, "Remove them", () => workspace.startAfresh()),
          small,
        ),
    ),
  ];
}

/** @param {Workspace} workspace */
function profileLine(workspace) {
  const { site, outdated } = workspace.choices;
  if (!site) return undefined;
  const columns = (site.effects ?? []).map(
    ({ column, override }) => column + (override ? ` (${override === "off" ? "ignored" : "reversed"})` : ""),
  );
  const state = outdated ? "made again when you next send" : `made from ${counted(site.rows, "row")}`;
  const text = columns.length > 0 ? `${state}, for ${columns.join(", ")}` : "no new columns";
  const again =
    !outdated &&
    workspace.file &&
    button("Make it again", () => workspace.choose({ outdated: true }), { class: "small quiet" });
  return h("li", {}, h("span", {}, h("strong", {}, "Site profile: "), text), again);
}
