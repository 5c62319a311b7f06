// Use a model: the predictions, as they arrive.

import { openExplanation } from "../parts/explanation.js";
import { byHorizon } from "../parts/follow-up.js";
import { modelReportButton } from "../parts/model-report.js";
import { patientButton } from "../parts/patient-form.js";
import { go } from "../state/page.js";
import { downloadPredictions, isValidated, predict, predicting, validate } from "../state/predicting.js";
import { predictedClass, shownClass } from "../state/results.js";
import { percentBar, progressBar } from "../ui/bars.js";
import { button } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { counted, number, sentence } from "../ui/format.js";
import { callout, card, heading, hint, row, table } from "../ui/layout.js";

/** @import { Results, SortKey } from "../state/results.js" */

/** @type {import("../journeys.js").Step} */
export const predictionsStep = { id: "predictions", title: "Predictions", reachable: () => predicting.results, view };

function view() {
  const results = /** @type {Results} */ (predicting.results);
  const { model } = predicting.workspace;
  const { arrived, rows, running, complete } = results;
  const count = `${number(arrived.length - results.failed)} of ${counted(rows, "row")}`;
  return [
    heading("Predictions", model?.schema.question),
    validationState(results),
    card(
      undefined,
      running && progressBar({ stage: "Predicting", done: arrived.length, total: rows }, count),
      h(
        "div.row.spread",
        {},
        h(
          "p",
          { role: "status" },
          !running && (complete ? `${counted(rows, "row")} predicted` : `Only ${count} have a prediction.`),
        ),
        row(
          patientButton(),
          Boolean(model?.stack) && model && modelReportButton(() => model),
          running && button("Stop", () => predicting.workspace.stop()),
          !running && !complete && button("Start again", predict),
          button("Download CSV", downloadPredictions, { class: "primary", disabled: !complete }),
        ),
      ),
      resultsTable(results),
      results.pages > 1 && pager(results),
    ),
  ];
}

/** @param {Results} results */
function validationState({ kept, complete }) {
  if (isValidated()) {
    return callout(
      "good",
      h("strong", {}, "Checked against this site’s outcomes"),
      h("p", {}, "The report says how well the model did. Read it before you rely on these numbers."),
      row(button("Open the report", () => go("use", "validation"), { class: "small" })),
    );
  }
  const { report } = predicting;
  const next = kept.labels
    ? button("Validate with this file’s outcomes", validate, { class: "small", disabled: !complete })
    : button("Choose a file with outcomes", () => go("use", "data"), { class: "small" });
  return callout(
    "warning",
    h("strong", {}, "Not validated at this site"),
    h(
      "p",
      {},
      "A model can do much worse at another hospital. Compare it with your patients’ outcomes before you base care on it.",
    ),
    report && h("p", {}, sentence(report.verdict)),
    row(next, hint("Outcomes stay on this device.")),
  );
}

/** @param {Results} results */
function resultsTable(results) {
  const { target, kept } = results;
  const sortable = (/** @type {SortKey} */ key, /** @type {string} */ title) =>
    h(
      "th",
      { scope: "col", "aria-sort": results.sortKey === key && (results.descending ? "descending" : "ascending") },
      button(title, () => results.sortBy(key), { class: "sort" }),
    );
  const followUp = target.follow_up;
  const answers = followUp?.horizons.map((time, index, all) => {
    const title = `Risk ${byHorizon(followUp, time)}`;
    return index === all.length - 1 ? sortable("probability", title) : h("th", { scope: "col" }, title);
  }) ?? [
    sortable("prediction", "Prediction"),
    sortable("probability", target.positive ? `Chance of “${target.positive}”` : "Its chance"),
  ];
  const head = [
    sortable("row", "Row"),
    kept.id_column && sortable("id", kept.id_column),
    ...answers,
    sortable("warnings", "Warnings"),
    h("th", { scope: "col" }, h("span.unseen", {}, "Explanation")),
  ];
  return h(
    "div.results",
    {},
    table(
      "Predictions",
      head,
      results.visible().map((index) => resultLine(results, index)),
    ),
  );
}

/** @param {Results} results @param {number} index */
function resultLine(results, index) {
  const { target, kept } = results;
  const { prediction } = results.byRow[index];
  const title = `Row ${results.number(index)}${results.id(index) && `, ${results.id(index)}`}`;
  const open = () => openExplanation(title, index, kept.warnings?.[index] ?? []);
  return h(
    "tr",
    {},
    h("td", {}, results.number(index)),
    kept.id_column && h("td", {}, results.id(index)),
    target.follow_up?.horizons.map((_, at) =>
      h("td", {}, prediction?.risks ? percentBar(prediction.risks[at].risk) : "None"),
    ) ?? [
      h("td", {}, prediction ? target.classes[predictedClass(prediction)] : "None"),
      h("td", {}, prediction && percentBar(prediction.probabilities[shownClass(target, prediction)])),
    ],
    h("td.warnings", {}, results.warnings(index).map(sentence).join(" ")),
    h("td", {}, prediction && button("Why?", open, { class: "small quiet", "aria-label": `Why? ${title}` })),
  );
}

/** @param {Results} results */
function pager(results) {
  const turn = (/** @type {number} */ by) => () => (results.page = (results.page + by + results.pages) % results.pages);
  return row(
    button("Previous", turn(-1), { class: "small" }),
    button("Next", turn(1), { class: "small" }),
    hint(`Page ${number(results.page + 1)} of ${number(results.pages)}`),
  );
}
