// Use a model: see what it assumes about each new column and on whose word, and overrule it or state better.

import { effectsFileButtons, statementButtons } from "../parts/stated-effects.js";
import { isAgreed, overrule, predict, predicting, saveSite } from "../state/predicting.js";
import { progressBar } from "../ui/bars.js";
import { button, choice } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { capitalised, sentence, statementInWords } from "../ui/format.js";
import { callout, card, heading, hint, row, tag } from "../ui/layout.js";

/** @import { Column, Effect } from "#types" */

const { workspace } = predicting;

/** @type {import("../journeys.js").Step} */
export const assumptionsStep = {
  id: "assumptions",
  title: "Assumptions",
  reachable: () => isAgreed() && workspace.site?.effects?.length,
  view,
};

function view() {
  const { effects = [], columns = [] } = workspace.site ?? {};
  const { adapting, remarks } = predicting;
  return [
    heading(
      "What the model assumes about your new columns",
      "It never saw these in training, so it has had to judge them. Overrule a judgement that is clinically wrong, or state the effect yourself.",
    ),
    adapting && card(undefined, progressBar(adapting), row(button("Stop", () => workspace.stop()))),
    remarks.length > 0 && callout("note", ...remarks.map((text) => h("p", {}, sentence(text)))),
    h(
      "div.stack",
      {},
      effects.map((effect, index) => assumption(effect, columns[index])),
    ),
    row(
      button("Get predictions", predict, { class: "primary", disabled: Boolean(adapting) }),
      button("Save the site profile", saveSite),
      ...(effects[0].scores ? effectsFileButtons() : []),
    ),
    hint("The profile keeps these assumptions and your column choices, so that later patients are treated alike."),
  ];
}

/** @param {Effect} effect @param {Column} column */
function assumption(effect, column) {
  const options = [["", "Keep"], ...(effect.scores ? [["flip", "Reverse"]] : []), ["off", "Ignore"]];
  const fold = Math.exp(effect.strength).toFixed(1);
  const stated = Boolean(effect.opinion?.stated);
  const statements = workspace.choices.knowledge?.statements?.filter((each) => each.column === column.name) ?? [];
  return h(
    "article.card.stack",
    { key: effect.column, "data-column": effect.column, class: effect.override && "overruled" },
    h(
      "div.assumption",
      {},
      h(
        "div.stack.tight",
        {},
        row(
          h("h2", {}, capitalised(column.description)),
          stated ? tag("known", "Stated at this site") : tag("new", "Judged by the model"),
          effect.override && tag("warning", effect.override === "flip" ? "Reversed by you" : "Ignored"),
        ),
        h("p.direction", {}, sentence(effect.direction)),
        fold !== "1.0" && hint(`Strength: it typically changes the odds ${fold}-fold.`),
        hint(sentence(`Source: ${effect.source}`)),
        statements.length > 0 && hint(sentence(`You stated: ${statements.map(statementInWords).join("; ")}`)),
      ),
      choice(`Your verdict on ${effect.column}`, effect.override ?? "", options, (verdict) =>
        overrule(effect, verdict || undefined),
      ),
    ),
    effect.caution && callout("warning", h("p", {}, sentence(effect.caution))),
    effect.scores && statementButtons(column, stated),
  );
}
