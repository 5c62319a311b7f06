// Odds ratios that the user states for a new column, by hand or in a file.

import { attempt, page } from "../state/page.js";
import { adapt, predicting } from "../state/predicting.js";
import { withoutEntry } from "../state/settings.js";
import { button, field, fileButton, form, numberField, select, textInput } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { download } from "../ui/download.js";
import { closeDialog, dialog, hint, row } from "../ui/layout.js";
import { readPositive } from "../ui/typed.js";

/** @import { Column, Statement } from "#types" */

const { workspace } = predicting;

const KINDS = {
  number: [
    ["sd", "Per standard deviation"],
    ["units", "Per unit, or per several"],
    ["ranges", "For each range of values"],
  ],
  category: [
    ["levels", "For each level"],
    ["order", "Per step along an order"],
  ],
};

/**
 * Makes the profile again, with other statements on one column. If the module refuses them, they are not kept.
 * @param {string} column @param {Statement[]} own
 */
function restate(column, own) {
  const { statements = [], opinions } = workspace.choices.knowledge ?? {};
  const others = statements.filter((each) => each.column !== column);
  return attempt("Weighing the effect", "That effect cannot be used", () =>
    adapt({ statements: [...others, ...own], opinions: withoutEntry(opinions, column) }, [column]),
  );
}

/** A file takes the place of what was stated before. */
export function effectsFileButtons() {
  const statements = workspace.choices.knowledge?.statements ?? [];
  const load = (/** @type {File} */ file) =>
    attempt("Reading the effects", "The effects file cannot be used", async () => {
      const statements = await workspace.loading(workspace.module.call("readEffects", null, file));
      await adapt(
        { statements },
        statements.map(({ column }) => column),
      );
    });
  const save = () =>
    attempt("Writing the file", "The effects were not saved", async () =>
      download("effects.csv", await workspace.module.call("writeEffects", statements)),
    );
  return [fileButton("Load an effects file", load), statements.length > 0 && button("Save the stated effects", save)];
}

/** @param {Column} column @param {boolean} stated */
export function statementButtons(column, stated) {
  const named = (/** @type {string} */ label) => ({ class: "small", "aria-label": `${label}: ${column.name}` });
  const label = stated ? "State it anew" : "State its effect";
  return row(
    button(label, () => openForm(column), named(label)),
    stated && button("Withdraw it", () => restate(column.name, []), named("Withdraw it")),
  );
}

/** @param {Column} column */
function openForm(column) {
  const kinds = column.kind === "number" ? KINDS.number : KINDS.category;
  const words = column.levels.filter((level) => !level.pooled && !level.unnamed).map(({ word }) => word);
  const { classes = [], positive } = workspace.model?.schema.target ?? {};
  const typed = {
    kind: kinds[0][0],
    /** @type {number | undefined} */
    ratio: undefined,
    /** @type {number | undefined} */
    units: 1,
    order: words,
    /** @type {{value: string, odds_ratio?: number}[]} */
    lines: column.kind === "number" ? [{ value: "" }, { value: "" }] : words.map((value) => ({ value })),
    class: positive ? undefined : classes[0],
    source: "",
  };

  const submit = async () => {
    const { kind, ratio, units, order, lines, source } = typed;
    const single = {
      sd: { per: "sd" },
      units: { per: String(units ?? 1) },
      order: { per: "order", value: order.join(" < ") },
    }[kind];
    const said = single ? [{ ...single, odds_ratio: ratio }] : lines.filter((line) => line.odds_ratio !== undefined);
    // With no ratio at all, the module says what is missing.
    const whole = said.length > 0 ? said : [{ value: lines[0].value || "?" }];
    await restate(
      column.name,
      whole.map((part) => ({ column: column.name, class: typed.class, source, ...part })),
    );
    if (!page.failure) closeDialog();
  };

  const ratio = (/** @type {string} */ hint) =>
    numberField("Odds ratio", typed.ratio, (value) => (typed.ratio = value), { read: readPositive, hint });
  const lineRatio = (/** @type {typeof typed.lines[0]} */ line, /** @type {string} */ label) =>
    numberField(label, line.odds_ratio, (value) => (line.odds_ratio = value), { read: readPositive, placeholder: "1" });
  const place = (/** @type {string} */ word, /** @type {number} */ index) => {
    const swap = (/** @type {string} */ other) =>
      (typed.order = typed.order.with(typed.order.indexOf(other), word).with(index, other));
    return field(
      index === 0 ? "Level 1, the lowest" : `Level ${index + 1}`,
      select(
        word,
        words.map((each) => [each, each]),
        swap,
      ),
    );
  };
  /** @type {Record<string, () => import("../ui/dom.js").Child[]>} */
  const fields = {
    sd: () => [ratio("Above 1 raises the risk, and below 1 lowers it.")],
    units: () => [
      ratio("Above 1 raises the risk, and below 1 lowers it."),
      numberField(`Per how many ${column.unit ?? "units"}`, typed.units, (value) => (typed.units = value), {
        read: readPositive,
      }),
    ],
    levels: () => typed.lines.map((line) => lineRatio(line, `Odds ratio for “${line.value}”`)),
    order: () => [...typed.order.map(place), ratio("Leave it empty to say only that the risk rises in this order.")],
    ranges: () => [
      ...typed.lines.flatMap((line, index) => [
        field(
          `Range ${index + 1}`,
          textInput(line.value, (text) => (line.value = text), { placeholder: index ? "90-140" : "<90" }),
        ),
        lineRatio(line, `Odds ratio for range ${index + 1}`),
      ]),
      row(button("Add a range", () => typed.lines.push({ value: "" }), { class: "small" })),
    ],
  };

  page.dialog = () =>
    dialog(
      `The effect of ${column.description}`,
      form(
        submit,
        hint(
          "Give unadjusted odds ratios, from a paper or your own evidence. They take the place of the judge’s opinion.",
        ),
        field(
          "The ratio is",
          select(typed.kind, kinds, (kind) => (typed.kind = kind)),
        ),
        typed.class &&
          field(
            "Odds of",
            select(
              typed.class,
              classes.map((name) => [name, name]),
              (name) => (typed.class = name),
            ),
          ),
        h("div.fields", { key: typed.kind }, fields[typed.kind]()),
        field(
          "Source",
          textInput(typed.source, (text) => (typed.source = text)),
          "It is kept in the site profile and the report.",
        ),
        row(h("button.button.primary", { type: "submit", disabled: Boolean(predicting.adapting) }, "Use this effect")),
      ),
    );
}
