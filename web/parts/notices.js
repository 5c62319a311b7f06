// What the module found, with the ways on as buttons where one click can take them.

import { attempt, page } from "../state/page.js";
import { button } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { capitalised, sentence } from "../ui/format.js";
import { callout, hint, row } from "../ui/layout.js";

/** @import { Notice, Settings, Way } from "#types" */
/** @import { Workspace } from "../state/workspace.js" */

/** The topics whose first way on is taken in the column's editor. */
const COLUMN_TOPICS = ["unit", "values"];

/** @param {Workspace} workspace @param {"note" | "warning" | "problem"} tone @param {Notice[]} list */
export function notices(workspace, tone, list) {
  return (
    list.length > 0 &&
    h(
      "div.stack.tight",
      {},
      list.map((item) => h("div", { key: `${item.topic} ${item.column}` }, notice(workspace, tone, item))),
    )
  );
}

/** @param {Workspace} workspace @param {"note" | "warning" | "problem"} tone @param {Notice} notice */
function notice(workspace, tone, { topic, column, text, ways = [] }) {
  const take = (/** @type {Way} */ way) =>
    button(capitalised(way.text), () => apply(workspace, way.apply ?? {}), { class: "small" });
  const buttons = ways.filter((way) => way.apply).map(take);
  const others = ways.filter((way) => !way.apply).map((way) => way.text);
  if (column && others.length > 0 && COLUMN_TOPICS.includes(topic)) {
    const label = capitalised(others.splice(0, 1)[0]);
    buttons.unshift(button(label, () => openEditor(workspace, column), { class: "small" }));
  }
  return callout(
    tone,
    h("p", {}, sentence(text)),
    buttons.length > 0 && row(...buttons),
    others.length > 0 && hint(sentence((buttons.length > 0 ? "or " : "") + others.join(", or "))),
  );
}

/** Lays settings over the choices so far, by the command line's rule. @param {Workspace} workspace @param {Settings} later */
export function apply(workspace, later) {
  return attempt("", "The choice was not applied", () => workspace.overlay(later));
}

/** @param {Workspace} workspace @param {string} column */
export function openEditor(workspace, column) {
  workspace.editing = column;
  page.draw();
  /** @type {HTMLElement | null} */ (document.querySelector(".editor :is(input, select)"))?.focus();
}
