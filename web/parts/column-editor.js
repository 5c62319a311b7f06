// The choices for one column.

import { own, withColumn, without, withoutEntry } from "../state/settings.js";
import { button, checkbox, field, numberField, readInput, select, textInput } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { row } from "../ui/layout.js";
import { readNumber, readNumbers, readPositive } from "../ui/typed.js";
import { valueMeanings } from "./value-meanings.js";

/** @import { ColumnReview, ColumnDecisions } from "#types" */
/** @import { Workspace } from "../state/workspace.js" */
/** @typedef {(change: ColumnDecisions) => unknown} Change */

const KINDS = [
  ["number", "A measurement"],
  ["category", "Categories or codes"],
];

/** @param {Workspace} workspace @param {ColumnReview} column */
export function columnEditor(workspace, column) {
  const { name, frozen } = column;
  const { settings } = workspace;
  const chosen = own(settings.columns, name) ?? {};
  /** @type {Change} */
  const change = (change) => workspace.change(withColumn(workspace.settings, name, change));
  const isNumber = column.kind === "number";
  const allowed =
    frozen && !isNumber ? column.levels?.filter((level) => !level.pooled).map(({ word }) => word) : undefined;
  const leaveOut = () => {
    workspace.editing = undefined;
    void workspace.edit({ exclude: [...without(settings.exclude, name), name], keep: without(settings.keep, name) });
  };
  const rename = withoutEntry(settings.rename, name);
  return h(
    "div.stack.editor",
    {},
    !frozen && meaning(column, chosen, change),
    !frozen && isNumber && cutPoints(column, chosen, change),
    Boolean(!isNumber || column.bare_codes || chosen.values || column.unseen) &&
      valueMeanings(workspace, column, allowed),
    ageDate(workspace, name),
    isNumber && h("div.fields", {}, frozen && conversion(column, chosen, change), missingCodes(chosen, change)),
    checkbox("An outsider could know this about a patient", Boolean(column.quasi_identifier), (known) =>
      change({ quasi_identifier: known }),
    ),
    row(
      button("Leave this column out", leaveOut, { class: "small" }),
      own(settings.rename, name) && button("Undo the match", () => workspace.edit({ rename }), { class: "small" }),
      settings.accept?.includes(name) &&
        button("Check this column again", () => workspace.edit({ accept: without(settings.accept, name) }), {
          class: "small",
        }),
    ),
  );
}

/** @param {ColumnReview} column @param {ColumnDecisions} chosen @param {Change} change */
function meaning(column, chosen, change) {
  return h(
    "div.fields",
    {},
    field(
      "Plain description",
      textInput(chosen.description ?? column.description, (description) => change({ description })),
    ),
    field(
      "Holds",
      select(chosen.kind ?? column.kind, KINDS, (kind) => change({ kind, cuts: undefined, words: undefined })),
    ),
    column.kind === "number" &&
      field(
        "Unit",
        textInput(chosen.unit ?? column.unit, (unit) => change({ unit })),
      ),
  );
}

/** @param {ColumnReview} column @param {ColumnDecisions} chosen @param {Change} change */
function cutPoints(column, chosen, change) {
  const cuts = chosen.cuts ?? column.cuts ?? [];
  const words = chosen.words ?? column.levels?.map((level) => level.word) ?? [];
  const cutInput = (/** @type {number} */ index) => {
    const name = `Cut point ${index + 1}`;
    const move = (/** @type {number | undefined} */ cut) =>
      cut !== undefined && change({ cuts: cuts.with(index, cut), words });
    return readInput(name, String(cuts[index]), readNumber, move, { class: "cut-input", "aria-label": name });
  };
  // Words that the user has seen beside their own cut points stay, and a new level gets one to replace.
  const more = chosen.words && [...words, `very ${words.at(-1)}`];
  const fewer = chosen.words?.slice(0, -1);
  const ladder = words.flatMap((word, index) => [
    textInput(word, (text) => change({ cuts, words: words.with(index, text) }), {
      "aria-label": `Word for level ${index + 1}`,
    }),
    ...(index < cuts.length ? cutInput(index) : []),
  ]);
  const last = cuts.at(-1) ?? column.histogram?.low ?? 0;
  const added = Number(((last + Math.max(column.histogram?.high ?? 0, last + Math.abs(last) / 5)) / 2).toPrecision(3));
  const small = { class: "small" };
  return h(
    "fieldset.field",
    {},
    h("legend.label", {}, "Level words, and the cut points between them"),
    h("div.ladder", {}, ladder),
    row(
      button("Add a level", () => change({ cuts: [...cuts, added], words: more }), small),
      button("Remove a level", () => change({ cuts: cuts.slice(0, -1), words: fewer }), {
        ...small,
        disabled: cuts.length < 2,
      }),
      button("Back to equal groups", () => change({ cuts: undefined, words: undefined }), {
        ...small,
        disabled: !chosen.cuts,
      }),
    ),
  );
}

/** A birth date becomes an age on some day. @param {Workspace} workspace @param {string} name */
function ageDate(workspace, name) {
  const ways = workspace.lastInUse
    .get(name)
    ?.notices?.flatMap((notice) => (notice.column === name && notice.ways) || []);
  const input = textInput(workspace.settings.age_at, (text) => workspace.edit({ age_at: text }));
  return (
    ways?.some((way) => way.flag?.startsWith("--age-at")) &&
    field("Age on", input, "The name of a date column, or a date such as 2024-12-31.")
  );
}

/** @param {ColumnDecisions} chosen @param {Change} change */
function missingCodes(chosen, change) {
  const label = "Numbers that mean “not measured”";
  const input = readInput(label, chosen.missing?.join("; "), readNumbers, (missing) => change({ missing }));
  return field(label, input, "For example: -99; 999");
}

/** @param {ColumnReview} column @param {ColumnDecisions} chosen @param {Change} change */
function conversion(column, chosen, change) {
  const hint = `To get ${column.unit ?? "the model’s unit"}`;
  return h(
    "div.fields",
    {},
    numberField("Multiply by", chosen.factor, (factor) => change({ factor, from: undefined }), {
      read: readPositive,
      hint,
    }),
    numberField("Then add", chosen.offset, (offset) => change({ offset })),
  );
}
