// One prediction, and what each column contributed to it.

import { page, redraw } from "../state/page.js";
import { explain, isValidated, predicting, preparedRow } from "../state/predicting.js";
import { predictedClass, shownClass } from "../state/results.js";
import { swingBar } from "../ui/bars.js";
import { h } from "../ui/dom.js";
import { capitalised, percent, sentence } from "../ui/format.js";
import { callout, dialog, figures, folded, hint, table, tag } from "../ui/layout.js";
import { byHorizon, riskCurve } from "./follow-up.js";

/** @import { Explanation, Review, Schema } from "#types" */
/** @typedef {Awaited<ReturnType<typeof explain>> & {warnings: string[], review?: Review}} Explained */

/** Odds that change by less than this factor count as unchanged. */
const NEGLIGIBLE = 1.02;

/** @param {string} title @param {number} index @param {string[]} warnings Those found on this device. */
export async function openExplanation(title, index, warnings) {
  let content = () => hint("Working out the explanation…");
  page.dialog = () => dialog(title, content());
  try {
    const explained = { ...(await explain(await preparedRow(index))), warnings, review: predicting.workspace.review };
    content = () => explanation(explained);
  } catch (error) {
    content = () => callout("problem", h("p", {}, sentence(/** @type {Error} */ (error).message)));
  }
  redraw();
}

/** @param {Explained} explained */
export function explanation({ prediction, alone, warnings, review }) {
  const schema = /** @type {Schema} */ (predicting.workspace.model?.schema);
  const { classes, name, follow_up: followUp } = schema.target;
  const shown = shownClass(schema.target, prediction);
  const probability = prediction.probabilities[shown];
  const overTime =
    followUp &&
    prediction.risks?.map(({ time, risk }) => [
      percent(risk),
      `risk that ${name} is ${classes[shown]} ${byHorizon(followUp, time)}`,
    ]);
  const numbers = overTime ?? [
    [percent(probability), `chance that ${name} is ${classes[shown]}`],
    [classes[predictedClass(prediction)], "is the most likely answer"],
  ];
  if (prediction.baseline && predicting.workspace.site?.columns?.length) {
    const when = followUp ? `${byHorizon(followUp, Math.max(...followUp.horizons))}, ` : "";
    numbers.push([percent(prediction.baseline[shown]), `${when}from the known columns alone`]);
  }
  const allWarnings = [...warnings, ...(prediction.warnings ?? [])];
  return h(
    "div.stack",
    { "data-probability": probability },
    h("div.row", {}, h("strong", {}, schema.question), !isValidated() && tag("warning", "Not validated at this site")),
    figures(numbers),
    followUp && prediction.explanation?.curve && riskCurve(followUp, prediction.explanation.curve),
    classes.length > 2 &&
      hint(classes.map((name, index) => `${name}: ${percent(prediction.probabilities[index])}`).join(" · ")),
    allWarnings.length > 0 && callout("warning", ...allWarnings.map((text) => h("p", {}, sentence(text)))),
    prediction.explanation &&
      contributions(
        prediction.explanation,
        prediction.probabilities[classes.indexOf(prediction.explanation.class)],
        review,
      ),
    alone &&
      folded(
        "What the language model read",
        h("p.prompt", {}, prediction.trace?.prompt),
        hint(
          `It is one part of the model. By its answer words alone, it would give “${classes[shown]}” ${percent(alone[shown])}.`,
        ),
      ),
  );
}

/** @param {Explanation} explanation @param {number} risk @param {Review | undefined} review */
function contributions(explanation, risk, review) {
  const sorted = explanation.contributions.toSorted((a, b) => Math.abs(b.log_odds) - Math.abs(a.log_odds));
  const largest = Math.max(1, Math.abs(sorted[0]?.log_odds ?? 0));
  const lines = sorted.map(({ column, word, new: isNew, log_odds: logOdds }) => {
    const factor = Math.exp(Math.abs(logOdds));
    const effect = `${logOdds > 0 ? "raises" : "lowers"} the odds ${factor.toFixed(factor < 1.1 ? 2 : 1)}-fold`;
    const reviewed = review?.columns.find((other) => (other.model_name ?? other.name) === column);
    const range = reviewed?.levels?.find((level) => level.word === word)?.range;
    return h(
      "tr",
      {},
      h("th", { scope: "row" }, capitalised(reviewed?.description ?? column), " ", isNew && tag("new", "New")),
      h("td", {}, word, range && h("div.hint", {}, range)),
      h("td", {}, h("span.effect", {}, swingBar(logOdds / largest), factor < NEGLIGIBLE ? "no effect" : effect)),
    );
  });
  const total = (/** @type {string} */ title, /** @type {string} */ whose, /** @type {number} */ share) =>
    h("tr.total", {}, h("th", { scope: "row" }, title), h("td", {}, whose), h("td", {}, `${percent(share)} chance`));
  const all = [
    total("Start", "nothing known yet", explanation.start_risk),
    ...lines,
    total("Result", "all of the above", risk),
  ];
  return h(
    "div.stack.tight.why",
    {},
    table("What each column contributed", ["Column", "This patient", `Effect on “${explanation.class}”`], all),
    hint("This shows how the model reached its number. It does not show what causes the outcome."),
  );
}
