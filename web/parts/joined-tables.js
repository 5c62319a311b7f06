// Other tables about the same patients, and how their results are chosen.

import { attempt } from "../state/page.js";
import { button, field, fileButton, numberField, select } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { hint, row } from "../ui/layout.js";
import { readPositive } from "../ui/typed.js";
import { notices } from "./notices.js";

/** @import { Notice, Recipe } from "#types" */
/** @import { Workspace } from "../state/workspace.js" */

const PICKS = [
  ["last", "The last"],
  ["first", "The first"],
  ["lowest", "The lowest"],
  ["highest", "The highest"],
];
const PURPOSE = "Optional. Laboratory results, diagnoses or any other table about the same patients.";

/** @param {Notice} notice */
export function isAboutShape({ topic }) {
  return topic === "shape" || topic === "file" || topic === "time_zone";
}

/** This device's own comes first. @param {string | undefined} chosen */
function zones(chosen) {
  const own = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const names = new Set([own, "UTC", ...Intl.supportedValuesOf("timeZone"), chosen || own]);
  return [["", "Choose one"], ...[...names].map((name) => [name, name.replaceAll("_", " ")])];
}

/** @param {Workspace} workspace */
export function joinedTables(workspace) {
  const { settings, model, review } = workspace;
  const names = settings.joined ?? [];
  const reading = (/** @type {() => Promise<unknown>} */ action) =>
    attempt("Joining the tables", "The tables cannot be joined", action);
  const add = (/** @type {File[]} */ ...files) => reading(() => workspace.join(files));
  const remove = (/** @type {string} */ name) =>
    reading(() => workspace.edit({ joined: workspace.settings.joined?.filter((other) => other !== name) }));
  const edit = (/** @type {Recipe} */ change) =>
    reading(() => workspace.edit({ recipe: { ...workspace.settings.recipe, ...change } }));
  const recipe = { ...model?.schema.recipe, ...settings.recipe };
  const hasResults = names.length > 0 || recipe.layout === "long";
  const needsZone = Boolean(settings.time_zone) || workspace.problems.some(({ topic }) => topic === "time_zone");
  return h(
    "div.stack",
    {},
    h(
      "div.attachment",
      {},
      h("div", {}, h("strong", {}, "Joined tables"), hint(PURPOSE)),
      fileButton("Join a table", add, { multiple: true }),
    ),
    names.map((name) =>
      h(
        "div.attachment",
        {},
        h("div", {}, name, !workspace.joined.has(name) && hint("Your choices were made with it. Join it again.")),
        button("Remove", () => remove(name), { class: "small", "aria-label": `Remove ${name}` }),
      ),
    ),
    hasResults &&
      row(
        field(
          "Result to use",
          select(recipe.pick ?? "last", PICKS, (pick) => edit({ pick })),
        ),
        numberField("Days before the index time", recipe.window, (window) => edit({ window }), {
          read: readPositive,
          placeholder: "No limit",
        }),
      ),
    needsZone &&
      field(
        "Time zone",
        select(settings.time_zone, zones(settings.time_zone), (time_zone) =>
          reading(() => workspace.edit({ time_zone })),
        ),
      ),
    hasResults && notices(workspace, "note", review?.notices.filter(isAboutShape) ?? []),
  );
}
