// Choosing a table, with its data dictionary and saved choices.

import { attempt } from "../state/page.js";
import { loadSite } from "../state/predicting.js";
import { button, field, fileButton, handle, select } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { counted } from "../ui/format.js";
import { card, hint, row } from "../ui/layout.js";
import { choices, countChoices, loadChoices } from "./choices.js";
import { isAboutShape, joinedTables } from "./joined-tables.js";
import { notices } from "./notices.js";

/** @import { Workspace } from "../state/workspace.js" */
/** @import { Child } from "../ui/dom.js" */

/** Only a table is larger. */
const COMPANION_BYTES = 4 << 20;

/**
 * What is done with each kind of file, in this order.
 * @type {Record<string, (workspace: Workspace, file: File) => Promise<unknown>>}
 */
const OPENERS = {
  site: (_, file) => loadSite(file),
  settings: loadChoices,
  dictionary: (workspace, file) => workspace.useDictionary(file),
  table: (workspace, file) => workspace.open(file),
};

let dragging = false;

/** @param {Workspace} workspace @param {File[]} files */
async function openAll(workspace, files) {
  const kindOf = (/** @type {File} */ file) =>
    file.size > COMPANION_BYTES ? "table" : workspace.module.call("identify", files.length, file);
  const replacesChoices = (/** @type {string[]} */ kinds) => kinds.includes("site") || kinds.includes("settings");
  const kinds = await workspace.loading(Promise.all(files.map(kindOf)), replacesChoices);
  const alike = files.filter((_, index) => kinds.indexOf(kinds[index]) !== kinds.lastIndexOf(kinds[index]));
  if (alike.length > 0) {
    const names = alike.map(({ name }) => `“${name}”`).join(" and ");
    throw new Error(`${names} look like the same kind of file: choose the table of patients first, then add the rest`);
  }
  if (files.length > 0) workspace.leaveExample();
  for (const [kind, open] of Object.entries(OPENERS)) {
    if (kinds.includes(kind)) await open(workspace, files[kinds.indexOf(kind)]);
  }
}

/** @param {Workspace} workspace @param {Child} example */
export function dropZone(workspace, example) {
  const choose = (/** @type {File[]} */ ...files) => reading(() => openAll(workspace, files));
  const ondrop = handle((/** @type {DragEvent} */ event) => {
    dragging = false;
    void choose(...(event.dataTransfer?.files ?? []));
  });
  return h(
    "section.drop-zone",
    {
      class: dragging && "dragging",
      ondragover: handle(() => (dragging = true)),
      ondragleave: handle(() => (dragging = false)),
      ondrop,
    },
    h(
      "svg",
      { viewBox: "0 0 48 48", "aria-hidden": "true" },
      h("path", { d: "M7 9h34v30H7zM7 19h34M7 29h34M19 9v30" }),
    ),
    h("h2", {}, "Drop your export here"),
    hint("Just as it was saved, with its data dictionary if you have one. It is read on this device."),
    row(fileButton("Choose a file", choose, { class: "primary", multiple: true }), example),
  );
}

/** @param {() => Promise<unknown>} action */
export function reading(action) {
  return attempt("Reading the file", "The file cannot be read", action);
}

/** The open file, and its dictionary. @param {Workspace} workspace */
export function chosenFile(workspace) {
  const { file, dictionary, review, settings, problems } = workspace;
  const useDictionary = (/** @type {File | undefined} */ chosen) => reading(() => workspace.useDictionary(chosen));
  const sheets = review?.sheets?.map((name) => [name, name]) ?? [];
  const size = review && `${counted(review.rows, "row")} and ${counted(fileColumns(workspace).length, "column")}`;
  const wanted = settings.dictionary
    ? `Your choices were made with “${settings.dictionary}”. Add it again.`
    : "Optional. REDCap’s, or a sheet of names and descriptions. It says what the columns mean.";
  return (
    (file || settings.dictionary) &&
    card(
      undefined,
      file && h("div", {}, h("h2.file-name", {}, file.name), hint(size)),
      notices(workspace, "problem", review ? problems.filter(isAboutShape) : problems),
      sheets.length > 1 &&
        field(
          "Sheet",
          select(settings.sheet ?? review?.sheet, sheets, (sheet) => reading(() => workspace.edit({ sheet }))),
        ),
      attachment(
        "Data dictionary",
        dictionary?.name ?? wanted,
        dictionary
          ? button("Remove dictionary", () => useDictionary(undefined))
          : fileButton("Add a dictionary", useDictionary),
      ),
      !workspace.synthetic && joinedTables(workspace),
    )
  );
}

/** @param {Workspace} workspace */
export function choicesCard(workspace) {
  const kept = !workspace.file && countChoices(workspace) > 0;
  return card(
    "Your choices",
    kept && h("p", {}, "Rows are never stored, so choose your file to go on."),
    ...choices(workspace),
  );
}

/** @param {string} title @param {string} explanation @param {Child} control */
export function attachment(title, explanation, control) {
  return h("div.attachment", {}, h("div", {}, h("strong", {}, title), hint(explanation)), control);
}

/** @param {Workspace} workspace */
export function fileColumns({ review }) {
  return review?.columns.filter((column) => column.role !== "absent") ?? [];
}

/** @param {Workspace} workspace */
export async function openExample(workspace) {
  const { training, new_site: newSite, dictionary, settings } = await workspace.module.call("example");
  const file = new File(
    [workspace.model ? newSite : training],
    `synthetic-hospital-${workspace.model ? "b" : "a"}.csv`,
  );
  const meanings = new File([dictionary], "synthetic-dictionary.csv");
  await workspace.openExample(file, meanings, workspace.model ? { id: settings.id } : settings);
}
