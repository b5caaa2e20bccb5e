// Finds nodes by name, type, path or the text of an attribute.

import { byId, setText } from "./dom.js";
import { select } from "./folding.js";
import { count } from "./format.js";
import { announce, on, store } from "./store.js";

const field = /** @type {HTMLInputElement} */ (byId("search"));

/** @type {number[]} */
let found = [];

export const focusSearch = () => (field.focus(), field.select());

/** Those whose name matches come first. */
function search() {
  const wanted = field.value.trim().toLowerCase();
  const has = (/** @type {string} */ text) => text.toLowerCase().includes(wanted);
  const nodes = wanted ? store.outline.nodes : [];
  const named = nodes.filter((node) => has(node.name));
  const others = nodes.filter((node) => [node.type, node.subtree ?? "", ...Object.values(node.attrs ?? {})].some(has) || node.path.toLowerCase() === wanted);
  store.matches = new Set([...named, ...others].map((node) => node.uid));
  found = [...store.matches];
  announce("matches");
}

/** @param {1|-1} step */
function goToMatch(step) {
  const at = found.indexOf(store.selected);
  const uid = found.at(at < 0 ? Math.min(step, 0) : (at + step) % found.length);
  if (uid) select(uid);
}

field.addEventListener("input", search);
field.addEventListener("keydown", (event) => event.key === "Enter" && goToMatch(event.shiftKey ? -1 : 1));
on(["tree"], search);
on(["matches", "selection"], () => {
  const place = found.indexOf(store.selected) + 1;
  setText(byId("found"), !field.value.trim() ? "" : place ? `${count(place)} of ${count(found.length)}` : `${count(found.length)} found`);
});
