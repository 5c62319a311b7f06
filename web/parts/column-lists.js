// The lists of columns that both journeys review.

import { attempt, go, page } from "../state/page.js";
import { without } from "../state/settings.js";
import { button, checkbox, field, select, textInput } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { counted, sentence } from "../ui/format.js";
import { card, confirmFirst, hint, onward, tag } from "../ui/layout.js";
import { columnCard } from "./column-card.js";
import { fileColumns } from "./file-choice.js";
import { notices, openEditor } from "./notices.js";

/** @import { ColumnReview } from "#types" */
/** @import { Workspace } from "../state/workspace.js" */

/** More than this many cards would slow every keystroke. The search box reaches those that need no attention. */
const MOST_CARDS = 60;
const SEARCH_FROM = 13;

/** @type {Record<string, string>} */
const LEFT_OUT = {
  id: "Patient ID",
  identifier: "Identifier",
  leak: "May give the outcome away",
  excluded: "Left out",
  unused: "Not usable",
};

/** @param {Workspace} workspace @param {string} role */
export function withRole({ review }, role) {
  return review?.columns.filter((column) => column.role === role) ?? [];
}

/** @param {Workspace} workspace */
export function searchBox(workspace) {
  const input = textInput(workspace.search, (text) => (workspace.search = text), { type: "search" });
  return fileColumns(workspace).length >= SEARCH_FROM && field("Find a column", input);
}

/** The column that is being edited keeps its card, even if an edit has just left it out.
 * @param {Workspace} workspace */
function cardColumns({ review, editing, lastInUse }) {
  const inUse = lastInUse.get(editing ?? "")?.columns.find(({ name }) => name === editing);
  const kept = (/** @type {ColumnReview} */ column) =>
    column.name === inUse?.name && LEFT_OUT[column.role] ? { ...inUse, reason: column.reason } : column;
  return review?.columns.map(kept) ?? [];
}

/** @param {Workspace} workspace @param {string} role @param {string} title @param {string} explanation */
export function columnCards(workspace, role, title, explanation) {
  const columns = cardColumns(workspace).filter((column) => column.role === role);
  const wanted = workspace.search.trim().toLowerCase();
  const found = columns.filter(
    ({ name, description }) => name === workspace.editing || `${name} ${description}`.toLowerCase().includes(wanted),
  );
  const noticed = [...workspace.problems, ...(workspace.review?.notices ?? [])].map(({ column }) => column);
  const needed = new Set([workspace.editing, ...noticed]);
  const shown = found.filter(({ name }, index) => index < MOST_CARDS || needed.has(name));
  const more = found.length - shown.length;
  return (
    columns.length > 0 &&
    h(
      "section.stack",
      {},
      h("div", {}, h("h2", {}, `${title} (${columns.length})`), hint(explanation)),
      shown.map((column) => columnCard(workspace, column)),
      more > 0 &&
        hint(
          `There ${more === 1 ? "is" : "are"} ${counted(more, "more column")}. Use “Find a column” to see any of them.`,
        ),
    )
  );
}

/** @param {Workspace} workspace */
export function leftOutColumns(workspace) {
  const columns = cardColumns(workspace).filter((column) => LEFT_OUT[column.role]);
  const { exclude, keep } = workspace.settings;
  // Joined diagnoses can bring dozens of conditions that nobody has.
  const lines = Map.groupBy(columns, (column) =>
    column.role === "unused" && !workspace.lastInUse.has(column.name) ? column.reason : column,
  );
  const line = (/** @type {ColumnReview[]} */ alike) => {
    const [{ name, role, reason }] = alike;
    const several = alike.length > 1;
    const bringBack = () =>
      workspace.edit(
        exclude?.includes(name) ? { exclude: without(exclude, name) } : { keep: [...without(keep, name), name] },
      );
    const risk = `It was left out because ${reason}. Its values would leave this device as they are written, except for measurements, which go as ranges.`;
    const ask = () => confirmFirst(`Send “${name}”?`, risk, "Use this column", bringBack);
    const tone = role === "leak" ? "warning" : "plain";
    return h(
      "li.attachment",
      { key: name, "data-column": name },
      h(
        "div",
        {},
        h("div.row", {}, h("strong", {}, several ? counted(alike.length, "column") : name), tag(tone, LEFT_OUT[role])),
        several && h("p", {}, alike.map((column) => column.name).join(", ")),
        reason && hint(sentence(several ? `each was left out because ${reason}` : reason)),
      ),
      role === "unused" &&
        workspace.lastInUse.has(name) &&
        button("Edit", () => openEditor(workspace, name), { class: "small", "aria-label": `Edit: ${name}` }),
      role !== "id" &&
        role !== "unused" &&
        button("Use it anyway", role === "identifier" ? ask : bringBack, {
          class: "small",
          "aria-label": `Use it anyway: ${name}`,
        }),
    );
  };
  const list = h("ul.plain-list", {}, [...lines.values()].map(line));
  return columns.length > 0 && card(`Staying on this device (${columns.length})`, list);
}

/** Problems, and the notices that no column's card or line covers. @param {Workspace} workspace */
export function findings(workspace) {
  const { review, problems } = workspace;
  const covered = new Set(
    review?.columns.filter(({ role }) => role !== "outcome" && role !== "time").map((column) => column.name),
  );
  const shownOtherwise = withRole(workspace, "new").length > 0 ? ["left_out", "new"] : ["left_out"];
  const general = review?.notices?.filter(
    ({ column, topic }) => !shownOtherwise.includes(topic) && !covered.has(column ?? ""),
  );
  return [notices(workspace, "problem", problems), notices(workspace, "note", general ?? [])];
}

/** @param {Workspace} workspace @param {string} explanation */
export function patientID(workspace, explanation) {
  const { settings, review } = workspace;
  const id = fileColumns(workspace).find(({ name }) => name === settings.id)?.name;
  const found = !id && review?.patient_key;
  const options = [["", found ? `Found: ${found}` : "None"], ...fileColumns(workspace).map(({ name }) => [name, name])];
  return field(
    "Patient ID column",
    select(id, options, (id) => workspace.edit({ id })),
    `${review?.identity ? sentence(review.identity) : ""} ${explanation}`,
  );
}

/** The last part of a review, which leads to the prepared table.
 * @param {Workspace} workspace @param {string} statement What the user confirms.
 * @param {string | false} [question] What they have yet to answer. */
export function confirmation(workspace, statement, question) {
  const next = () =>
    attempt("Preparing the table", "The table cannot be prepared", async () => {
      const { journey } = page;
      await workspace.prepare();
      if (workspace.summary) go(journey, "check");
      else scrollTo(0, 0);
    });
  const obstacle = !workspace.ready
    ? "Settle what is marked in red at the top of the page first."
    : question || (!workspace.confirmed && "Tick the box to go on.");
  return card(
    undefined,
    checkbox(statement, workspace.confirmed, (confirmed) => (workspace.confirmed = confirmed)),
    onward(next, obstacle),
  );
}
