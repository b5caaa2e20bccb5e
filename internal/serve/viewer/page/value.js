// A value, shown whole. A structure unfolds, and stays unfolded while ticks go by.

import { parse } from "./api.js";
import { button, element, fill, setText } from "./dom.js";
import { count, valueText, visible } from "./format.js";

const longestOnALine = 40;
const partsAtATime = 100;

/** Reads what the user has typed. Text that is not JSON is a string. @param {string} text @returns {unknown} */
export function readValue(text) {
  try {
    return parse(text);
  } catch {
    return text;
  }
}

/** A large integer is an object too, which keeps its digits. @param {unknown} value @returns {value is object} */
export const isStructure = (value) => typeof value === "object" && value !== null && !(/** @type {any} */ (JSON).isRawJSON?.(value));

/** @param {unknown} value @param {string[]} path */
export const partOf = (value, path) =>
  path.reduce((whole, name) => (isStructure(whole) && Object.hasOwn(whole, name) ? /** @type {any} */ (whole)[name] : undefined), value);

/** @typedef {{fold: HTMLDetailsElement, summary: HTMLElement, list: HTMLElement, most: number, show: () => void}} Fold */

/** @type {WeakMap<HTMLElement, Fold>} */
const folds = new WeakMap();

/**
 * Shows a value in an element, changing as little as it can, so that a click or a selection outlasts live ticks.
 * @param {HTMLElement} target @param {unknown} value
 * @param {(path: string[]) => void} [pick] makes the names of its parts buttons
 * @param {string[]} path
 */
export function showValue(target, value, pick, path = []) {
  const names = isStructure(value) ? Object.keys(value) : [];
  target.classList.add("whole");
  target.classList.toggle("structure", names.length > 0);
  if (!names.length) {
    if (folds.delete(target)) target.replaceChildren();
    return setText(target, value === null && path.length ? "null" : valueText(value));
  }
  const shown = folds.get(target) ?? newFold(target);
  shown.show = () => {
    const size = Array.isArray(value) ? `[${count(names.length)} item${names.length > 1 ? "s" : ""}]` : `{${count(names.length)} field${names.length > 1 ? "s" : ""}}`;
    const text = shown.fold.open || names.length > longestOnALine ? size : valueText(value);
    setText(shown.summary, text.length > longestOnALine ? size : text);
    if (!shown.fold.open) return;
    const listed = names.slice(0, shown.most);
    const rest = names.length - listed.length;
    const showMore = () => ((shown.most *= 10), shown.show());
    fill(shown.list, [listed, rest], () => [
      ...listed.map((name) => element("div", "field", nameOfPart(name, pick && (() => pick([...path, name]))), element("span", ""))),
      ...(rest ? [button("link", showMore, `${count(rest)} more`)] : []),
    ]);
    listed.forEach((name, i) => {
      showValue(/** @type {HTMLElement} */ (shown.list.children[i].lastChild), partOf(value, [name]), pick, [...path, name]);
    });
  };
  shown.show();
}

/** @param {string} name @param {(() => void)|undefined} pick */
const nameOfPart = (name, pick) =>
  pick ? Object.assign(button("key link", pick, visible(name)), { title: "Follow this part" }) : element("span", "key", visible(name));

/** @param {HTMLElement} target */
function newFold(target) {
  const [summary, list] = [element("summary", ""), element("div", "fields")];
  /** @type {Fold} */
  const made = { fold: element("details", "", summary, list), summary, list, most: partsAtATime, show() {} };
  made.fold.addEventListener("toggle", () => made.show());
  target.replaceChildren(made.fold);
  folds.set(target, made);
  return made;
}
