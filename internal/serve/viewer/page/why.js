// The answer to "why?", in which each node and tick that it names is a link.

import { visit } from "./cursor.js";
import { button, byId, element, fill, setText } from "./dom.js";
import { select } from "./folding.js";

/** @import {Answer, Place, Span} from "./types.js" */

/** @type {Span[]} */
let spans = [];

/** @param {Answer} answer */
export function showAnswer({ lines, places }) {
  byId("why-part").hidden = !lines.length;
  spans = lines.flat();
  // Ticks and times change with every live tick. They are set in place, so that a link outlasts a click.
  const shape = lines.map((line) => line.map(({ uid, tick }) => uid ?? Boolean(tick)));
  fill(byId("why"), [shape, places], () => {
    let index = 0;
    return [...lines.map((line) => element("p", "", ...line.map(() => spanElement(index++)))), ...places.map(placeLink)];
  });
  byId("why").querySelectorAll("p > *").forEach((shown, i) => setText(/** @type {HTMLElement} */ (shown), spans[i].text));
}

/** @param {number} index */
function spanElement(index) {
  const { uid, tick } = spans[index];
  if (uid) return Object.assign(button("link", () => select(uid)), { title: "Select this node" });
  if (tick) return Object.assign(button("link", () => visit(spans[index].tick ?? tick)), { title: "Go to this tick" });
  return element("span", "");
}

/** @param {Place} place */
function placeLink({ uid, name, file, line }) {
  const link = button("event", () => select(uid), element("span", "name", name), " ", element("span", "faint", `line ${line}`));
  return Object.assign(link, { title: `${file}:${line}` });
}
