// Buttons and form fields. Each redraws the page after its handler has run.

import { redraw } from "../state/page.js";
import { h, isBeingTyped } from "./dom.js";
import { sentence } from "./format.js";
import { readNumber } from "./typed.js";

/** @import { Child, Properties } from "./dom.js" */

/** Typed text that cannot be read, and why, by the name of its field. @type {Map<string, string[]>} */
const refused = new Map();
/** What the field in focus showed before the typing began. */
let shownBeforeTyping = "";

/**
 * @template {Event} E
 * @param {(event: E & {currentTarget: HTMLInputElement}) => unknown} handler
 */
export function handle(handler) {
  return (/** @type {E & {currentTarget: HTMLInputElement}} */ event) => {
    handler(event);
    redraw();
  };
}

/** @param {Child | Child[]} label @param {() => unknown} action @param {Properties} [properties] */
export function button(label, action, properties) {
  return h("button.button", { type: "button", onclick: handle(() => action()), ...properties }, label);
}

/** @param {string} label @param {(...files: File[]) => unknown} choose @param {Properties} [properties] */
export function fileButton(label, choose, { multiple, ...properties } = {}) {
  const onchange = handle(({ currentTarget: input }) => {
    const files = [...(input.files ?? [])];
    input.value = "";
    if (files.length > 0) choose(...files);
  });
  return h("label.button", properties, label, h("input.unseen", { type: "file", multiple, onchange }));
}

/** @param {Child} label @param {Child | Child[]} control @param {Child} [hint] */
export function field(label, control, hint) {
  return h("label.field", {}, h("span.label", {}, label), control, hint && h("span.hint", {}, hint));
}

/**
 * The browser is asked to neither remember nor spell-check the text, since either could copy it elsewhere.
 * @param {string | undefined} value @param {(text: string) => unknown} change @param {Properties} [properties]
 */
export function textInput(value, change, properties) {
  const oninput = handle((event) => change(event.currentTarget.value));
  return h("input", { type: "text", value, oninput, autocomplete: "off", spellcheck: "false", ...properties });
}

/**
 * An input whose text has to be read. Text that cannot be stays, with the reason beside it, and the choice goes back
 * to what it was before the typing began: on its way, "1,200" passes through 1.2.
 * @template T
 * @param {string} name Unique on the screen. @param {string | undefined} shown @param {(text: string) => T} read
 * @param {(value: T) => unknown} change @param {Properties} [properties]
 */
export function readInput(name, shown = "", read, change, properties) {
  const [text, reason] = refused.get(name) ?? [shown];
  const typed = (/** @type {string} */ text) => {
    let value;
    try {
      value = read(text);
    } catch (error) {
      refused.set(name, [text, /** @type {Error} */ (error).message]);
      return change(read(shownBeforeTyping));
    }
    refused.delete(name);
    change(value);
  };
  const input = textInput(text, typed, {
    key: name,
    "aria-invalid": reason && "true",
    mounted: () => refused.delete(name) && redraw(),
    onbeforeinput: (/** @type {{target: Element}} */ { target }) => {
      if (!isBeingTyped(target)) shownBeforeTyping = shown;
    },
    onblur: redraw,
    ...properties,
  });
  return [input, reason && h("span.refusal", { role: "alert" }, sentence(reason))];
}

/**
 * @param {string} label @param {number | undefined} value @param {(value: number | undefined) => unknown} change
 * @param {{read?: typeof readNumber, hint?: string, placeholder?: string}} [more]
 */
export function numberField(label, value, change, { read = readNumber, hint, placeholder } = {}) {
  return field(label, readInput(label, value?.toString(), read, change, { inputmode: "decimal", placeholder }), hint);
}

/** If some field's text was refused, it gets the focus instead. */
export function allIsRead() {
  /** @type {HTMLElement | null} */
  const input = (document.querySelector("dialog") ?? document).querySelector("[aria-invalid]");
  input?.closest("details")?.toggleAttribute("open", true);
  input?.focus();
  return !input;
}

/**
 * @param {string | undefined} value @param {string[][]} options Pairs of value and label.
 * @param {(value: string) => unknown} change @param {Properties} [properties]
 */
export function select(value, options, change, properties) {
  return h(
    "select",
    { value: value ?? "", onchange: handle((event) => change(event.currentTarget.value)), ...properties },
    options.map(([value, label]) => h("option", { value }, label)),
  );
}

/** @param {Child} label @param {boolean} checked @param {(checked: boolean) => unknown} change */
export function checkbox(label, checked, change) {
  const onchange = handle((event) => change(event.currentTarget.checked));
  return h("label.check", {}, h("input", { type: "checkbox", checked, onchange }), h("span", {}, label));
}

/**
 * One choice among a few, all in view.
 * @param {string} legend @param {string | undefined} value @param {string[][]} options Value, label and a hint.
 * @param {(value: string) => unknown} change
 */
export function choice(legend, value, options, change) {
  const radio = (/** @type {string[]} */ [option, label, hint]) =>
    h(
      "label.option",
      {},
      h("input", { type: "radio", name: legend, checked: option === value, onchange: handle(() => change(option)) }),
      h("span", {}, label),
      hint && h("span.hint", {}, hint),
    );
  return h("fieldset.field", {}, h("legend.label", {}, legend), h("div.options", {}, options.map(radio)));
}

/** @param {() => unknown} submit @param {Child[]} children */
export function form(submit, ...children) {
  const onsubmit = handle((event) => {
    event.preventDefault();
    if (allIsRead()) submit();
  });
  return h("form.stack", { onsubmit }, children);
}
