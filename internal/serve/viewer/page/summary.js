// The tick in words, shown while no node is selected: what its leaves did, and any fault.

import { button, byId, element, fill } from "./dom.js";
import { select } from "./folding.js";
import { count, nameOf, visible } from "./format.js";
import { badge, isRoutine, looks } from "./marks.js";
import { on, store } from "./store.js";

const mostRows = 40;

on(["moment", "selection"], () => {
  const { outline, marks, moment, selected } = store;
  byId("summary").hidden = selected > 0;
  if (selected) return;

  // A node with no ticked child is where the tick turned back: a leaf, or one that a guard or its own rule decided.
  const parents = new Set([...marks.keys()].map((uid) => outline.parent[uid]));
  const ends = [...marks].filter(([uid]) => !parents.has(uid) && outline.node(uid));
  if (ends.length > mostRows) ends.sort(([, a], [, b]) => Number(a.every(isRoutine)) - Number(b.every(isRoutine)));
  const rows = ends.slice(0, mostRows).map(([uid, did]) => ({ uid, did, name: nameOf(outline.node(uid)) }));

  const { faults = [], lost = 0 } = moment?.tick ?? {};
  const remarks = faults.map((fault) => `Fault: ${visible(fault.message)}`);
  if (moment && moment.tick.tick < moment.asked) remarks.push(`Tick ${count(moment.asked)} is missing. This is the last one before it.`);
  if (lost) remarks.push(`Ticks missing before this one: ${count(lost)}.`);

  fill(byId("events"), [rows, remarks, ends.length], () => [
    ...remarks.map((text) => element("p", "remark", text)),
    ...rows.map(({ uid, did, name }) => {
      const words = did.map((mark) => looks[mark].words).join(", ");
      return button("event", () => select(uid), badge(did[did.length - 1]), element("span", "name", name), " ", element("span", "faint", words));
    }),
    ...(ends.length > rows.length ? [element("p", "hint", `and ${count(ends.length - rows.length)} more`)] : []),
  ]);
});

const legend = /** @type {const} */ (["started", "running", "success", "failure", "halted", "skipped"]);
byId("legend").append(...legend.map((mark) => element("span", "", badge(mark), looks[mark].words)));
