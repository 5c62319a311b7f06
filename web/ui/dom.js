// Makes elements, and brings those on screen up to date in place, so that focus, typing and scrolling survive.
// Strings always become text nodes: nothing here parses markup.

/**
 * @typedef {Element | string | number | false | null | undefined} Child
 *
 * Attributes, and these: `on...` handlers, `value` and `checked`; `style` as an object; `key`, a change of which
 * replaces the element on screen; and `mounted`, which is given the element when it gets there.
 * @typedef {Record<string, unknown> & {style?: Record<string, string>, mounted?: (element: any) => unknown}} Properties
 */

const SVG_TAGS = ["svg", "path", "polygon", "polyline"];
const LIVE = /^(on[a-z]+|value|checked)$/;

/** @type {WeakMap<Node, Properties>} */
const given = new WeakMap();
const keyOf = (/** @type {Node} */ node) => given.get(node)?.key;

/** @type {EventTarget | null} */
let typedIn = null;
addEventListener("input", (event) => (typedIn = event.target), true);
addEventListener("focusin", () => (typedIn = null), true);

/** From its first keystroke until the focus leaves, a field's text is the user's. @param {Element} field */
export function isBeingTyped(field) {
  return field === typedIn && field === document.activeElement && field.localName === "input";
}

/**
 * An absent child is empty text, so that its siblings keep their places.
 * @param {string} selector A tag and its classes, as in "p.hint".
 * @param {Properties} [properties] @param {(Child | Child[])[]} children
 */
export function h(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const namespace = SVG_TAGS.includes(tag) ? "http://www.w3.org/2000/svg" : "http://www.w3.org/1999/xhtml";
  const element = /** @type {HTMLElement} */ (document.createElementNS(namespace, tag));
  element.append(
    ...children.flat().map((child) => (child instanceof Node ? child : String(child === 0 ? 0 : child || ""))),
  );
  const { key, mounted, style = {}, ...rest } = properties;
  rest.class = [...classes, rest.class].filter(Boolean).join(" ") || undefined;
  /** @type {Properties} */
  const live = { key, mounted };
  for (const [name, value] of Object.entries(rest)) {
    if (LIVE.test(name) && tag !== "progress") Reflect.set(element, name, (live[name] = value ?? ""));
    else if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  // The Content-Security-Policy forbids the style attribute, but not the style object.
  for (const [name, value] of Object.entries(style)) element.style.setProperty(name, value);
  given.set(element, live);
  return element;
}

/** Gives an element on screen the content of a fresh one, which is used up. @param {Node} shown @param {Node} fresh */
export function draw(shown, fresh) {
  const [old, wanted] = [[...shown.childNodes], [...fresh.childNodes]];
  // In a list of keyed items, one that comes or goes must not move the focus to another's button.
  const [isList, keys] = [[...old, ...wanted].every((node) => keyOf(node) !== undefined), new Set(wanted.map(keyOf))];
  for (const node of old) if (isList && !keys.has(keyOf(node))) node.remove();
  const kept = old.filter((node) => node.parentNode);
  let next = 0;
  wanted.forEach((node) => {
    const current = kept[next];
    const fits = current?.nodeName === node.nodeName && keyOf(current) === keyOf(node);
    if (fits || !isList) next++;
    if (!fits) {
      if (current && !isList) current.replaceWith(node);
      else shown.insertBefore(node, current ?? null);
      if (node instanceof Element)
        for (const each of [node, ...node.querySelectorAll("*")]) given.get(each)?.mounted?.(each);
    } else if (node instanceof Element) update(/** @type {HTMLElement} */ (current), /** @type {HTMLElement} */ (node));
    else if (current.nodeValue !== node.nodeValue) current.nodeValue = node.nodeValue;
  });
  for (const node of kept.slice(next)) node.remove();
}

/** @param {HTMLElement} shown @param {HTMLElement} fresh */
function update(shown, fresh) {
  // Children first, since a select can only take the value of an option that it has.
  draw(shown, fresh);
  for (const name of new Set([...shown.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    // Whether a fold or a dialog is open is up to the user.
    if (name === "open" || value === shown.getAttribute(name)) continue;
    if (name === "style") shown.style.cssText = fresh.style.cssText;
    else if (value === null) shown.removeAttribute(name);
    else shown.setAttribute(name, value);
  }
  const live = given.get(fresh) ?? {};
  for (const name of Object.keys({ ...given.get(shown), ...live })) {
    if (!LIVE.test(name) || Reflect.get(shown, name) === live[name]) continue;
    if (name === "value" && shown instanceof HTMLInputElement) showText(shown, String(live.value ?? ""));
    else Reflect.set(shown, name, live[name] ?? "");
  }
  given.set(shown, live);
}

/** Text that was selected, to be typed over, stays so. @param {HTMLInputElement} field @param {string} text */
function showText(field, text) {
  if (isBeingTyped(field)) return;
  const selected = field.selectionStart === 0 && field.selectionEnd === field.value.length;
  field.value = text;
  if (selected && field === document.activeElement) field.select();
}
