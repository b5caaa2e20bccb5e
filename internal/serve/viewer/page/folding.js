// Which nodes are shown, and which of them is selected.

import * as api from "./api.js";
import { clamp } from "./format.js";
import { newest } from "./newest.js";
import { announce, store } from "./store.js";

/** The server chooses, until the user does. */
let direction = "";

export const arrange = newest(async () => {
  const { outline } = store;
  const rows = outline.rows(store.folded);
  const layout = outline.size ? await api.layout([...store.folded], direction) : { ...store.layout, boxes: [] };
  if (outline !== store.outline) return;
  Object.assign(store, { layout, rows, boxes: new Map(layout.boxes.map((box) => [box.uid, box])) });
  announce("layout");
});

export function turn() {
  direction = store.layout.direction === "down" ? "right" : "down";
  return arrange();
}

/** Returns the selected node, or the folded one that hides it. */
export const selectedInSight = () => store.outline.ancestors(store.selected).findLast((uid) => store.folded.has(uid)) ?? store.selected;

/** @param {Iterable<number>} uids */
function foldOnly(uids) {
  store.folded = new Set([...uids].filter((uid) => store.outline.descendants(uid) > 0));
  return arrange();
}

/** @param {number} uid */
export function toggleFold(uid) {
  if (!uid) return;
  direction ||= store.layout.direction; // the tree must not turn under the pointer
  return store.folded.delete(uid) ? arrange() : foldOnly([...store.folded, uid]);
}

export const unfoldAll = () => foldOnly([]);

/** Folds every branch that is neither ticked nor running now. */
export function foldIdle() {
  const { outline, marks } = store;
  const busy = new Set([1]);
  for (const uid of marks.keys()) busy.add(outline.parent[uid]);
  return foldOnly(outline.nodes.map((node) => node.uid).filter((uid) => !busy.has(uid) && busy.has(outline.parent[uid])));
}

/** Selects a node that is in sight, or none. @param {number} uid */
export function pick(uid) {
  store.selected = uid;
  announce("selection");
}

/** Selects a node, and brings it into sight. @param {number} uid */
export async function select(uid) {
  if (!store.outline.node(uid)) return;
  pick(uid);
  if (store.outline.ancestors(uid).filter((up) => store.folded.delete(up)).length) await arrange();
  announce("reveal");
}

/** Selects the node above or below in the timeline. @param {number} step */
export function selectRow(step) {
  const { rows, selected } = store;
  return select(rows[selected ? clamp(rows.indexOf(selectedInSight()) + step, 0, rows.length - 1) : 0]);
}
