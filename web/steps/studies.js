// Join a study: see who has contributed, and contribute, withdraw, train or close.

import { signInForm } from "../parts/sign-in.js";
import { go } from "../state/page.js";
import { server } from "../state/server.js";
import {
  chooseStudy,
  closeStudy,
  leads,
  listStudies,
  ownContribution,
  studying,
  trainStudy,
  withdraw,
} from "../state/studying.js";
import { button } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { counted, date, number } from "../ui/format.js";
import { callout, card, confirmFirst, heading, hint, row, table } from "../ui/layout.js";

/** @import { Study } from "#types" */

/** @type {import("../journeys.js").Step} */
export const studiesStep = {
  id: "studies",
  title: "Study",
  reachable: () => true,
  enter: () => server.client && listStudies(),
  view,
};

function view() {
  const title = heading(
    "Build one model with other hospitals",
    "Each prepares its own table on its own device. No hospital can read another’s rows, and they are deleted when the study closes.",
  );
  if (!server.client) return [title, card("Sign in to see the studies", signInForm())];
  return [
    title,
    studying.list?.length === 0 &&
      card(
        "There is no study here that your token reaches",
        hint("A study is opened on one hospital’s columns, at “Check and send” under “Build a model”."),
        server.client.server.role === "full" && row(button("Build a model", () => go("build"))),
      ),
    h("div.stack", {}, studying.list?.map(studyCard)),
  ];
}

/** @param {Study} study */
function studyCard(study) {
  const { name, schema, opener, contributions = [] } = study;
  const own = ownContribution(study);
  const action = (/** @type {string} */ label, /** @type {() => unknown} */ act, look = "") =>
    button(label, act, { class: look, "aria-label": `${label}: ${name}` });
  const askToWithdraw = () =>
    confirmFirst(
      `Withdraw from “${name}”?`,
      "The server deletes your rows, and stops any training on them. Models that are already trained stay.",
      "Withdraw",
      () => withdraw(name),
    );
  const askToClose = () =>
    confirmFirst(`Close “${name}”?`, "The server deletes every hospital’s rows. Its models stay.", "Close it", () =>
      closeStudy(name),
    );
  const removeButton = (/** @type {string} */ centre) => {
    const consequence = "The server deletes them, and stops any training on them. That hospital can contribute again.";
    const ask = () =>
      confirmFirst(`Remove the rows of “${centre}”?`, consequence, "Remove them", () => withdraw(name, centre));
    return button("Remove", ask, { class: "small quiet", "aria-label": `Remove the rows of ${centre}` });
  };
  const lines = contributions.map(({ centre, rows, received }) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, centre),
      h("td", {}, number(rows)),
      h("td", {}, date(received), " ", leads(study) && centre !== own?.centre && removeButton(centre)),
    ),
  );
  return h(
    "article.card.stack.study",
    { key: name },
    h(
      "div",
      {},
      h("h2", {}, name),
      h("p", {}, schema.question),
      hint(`Opened by ${opener}, on ${counted(schema.columns.length, "column")}.`),
    ),
    lines.length > 0
      ? table(`Who has contributed to ${name}`, ["Hospital", "Rows", "Received"], lines)
      : hint("Nobody has contributed yet."),
    own && callout("good", h("p", {}, `The server holds your ${counted(own.rows, "row")}.`)),
    row(
      action(own ? "Replace my rows" : "Contribute", () => chooseStudy(study), own ? "" : "primary"),
      own && action("Withdraw my rows", askToWithdraw),
      leads(study) && lines.length > 0 && action("Train the model", () => trainStudy(name), own ? "primary" : ""),
      leads(study) && action("Close the study", askToClose, "quiet"),
    ),
  );
}
