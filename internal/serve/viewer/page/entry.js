// The followed entry: its value, who wrote that and when, and the way to its other changes.

import * as api from "./api.js";
import { seek, visit } from "./cursor.js";
import { button, byId, element, fill, setText, toast } from "./dom.js";
import { select } from "./folding.js";
import { count, nameOf, shorten, valueText, visible } from "./format.js";
import { gapAt } from "./gaps.js";
import { newest } from "./newest.js";
import { changeAt, loadSeries, series } from "./series.js";
import { announce, on, store } from "./store.js";
import { partOf } from "./value.js";

/** @typedef {{program?: boolean, uid?: number, attr?: string}} Author none of these, if it is not known */
/** @typedef {{tick: number, authors: Author[], earlier?: boolean}} LastWrite */

/** @param {string} key @param {string[]} part the way to a part of its value */
export function followEntry(key, part = []) {
  store.entry = { key, part };
  announce("entry");
}

export function leaveEntry() {
  store.entry = null;
  announce("entry");
}

/** Takes the keyboard to the blackboard, where Enter follows an entry. */
export function focusEntries() {
  const name = byId("entries").querySelector(".followed > button") ?? byId("entries").querySelector("button");
  if (name instanceof HTMLElement) name.focus();
  else toast("There are no entries at this tick.");
}

/** @param {NonNullable<typeof store.entry>} entry */
const titleOf = ({ key, part }) => visible(key + part.map((name) => (/^\d+$/.test(name) ? `[${name}]` : `.${name}`)).join(""));

/** @param {1|-1} step */
export async function goToChange(step) {
  const { entry } = store;
  if (!entry) return toast("Click the name of an entry to follow it.");
  await loadSeries();
  const tick = series.ticks[step > 0 ? changeAt(store.cursor) + 1 : changeAt(store.cursor - 1)];
  if (tick >= store.status.first) await seek(tick);
  else toast(`No ${step > 0 ? "later" : "earlier"} change of ${titleOf(entry)}.`);
}

/** @type {LastWrite} */
let write = { tick: 0, authors: [] };

const loadWriter = newest(async () => {
  const { entry, moment } = store;
  if (!entry || !moment) return;
  const answer = await api.writer(entry.key, moment.tick.tick);
  if (entry !== store.entry || !store.moment) return;
  write = answer;
  showWriter(valueText(partOf(partOf(moment.board, [entry.key]), entry.part)));
});

/** The value is shown with its writer, so that the two are never of different ticks. @param {string} value */
function showWriter(value) {
  const { tick, authors, earlier } = write;
  setText(byId("entry-value"), shorten(value, 200));
  fill(byId("entry-writer"), [tick > 0, authors, earlier, store.status.tree], () => {
    if (!tick) return ["No write is recorded up to here."];
    const when = Object.assign(button("link when", goToWrite), { title: "Go to this write" });
    if (earlier) return ["Written no later than ", when, ". By whom is not known."];
    const named = authors.filter(({ program, uid }) => program || uid);
    if (!named.length || named.length < authors.length) return ["Written at ", when, ". By whom is not known."];
    const choice = named.flatMap((author, i) => [i ? " or " : "", ...wordsFor(author)]);
    return ["Written at ", when, " by ", ...choice, named.length > 1 ? "; which is not known." : "."];
  });
  const when = byId("entry-writer").querySelector(".when");
  if (when instanceof HTMLElement) setText(when, `tick ${count(tick)}`);
}

/** @param {Author} author */
function wordsFor({ uid = 0, attr = "" }) {
  if (!uid) return [store.status.source === "simulation" ? "the scenario or an edit" : "the program"];
  const link = Object.assign(button("link", () => goToWrite(uid), nameOf(store.outline.node(uid))), { title: "Go to this node's write" });
  return attr ? [link, element("span", "", ` (${visible(attr)})`)] : [link];
}

/** Goes to the tick of the write, and selects its author if it has just one. @param {unknown} [uid] another to select */
export function goToWrite(uid) {
  const { tick, authors } = write;
  if (!store.entry || !tick) return toast(store.entry ? "No write is recorded up to here." : "Click the name of an entry to follow it.");
  if (visit(tick)) select(typeof uid === "number" ? uid : authors.length === 1 ? (authors[0].uid ?? 0) : 0);
}

on(["entry", "run"], () => {
  const { entry } = store;
  byId("entry").hidden = !entry;
  document.body.classList.toggle("following-entry", entry !== null);
  write = { tick: 0, authors: [] };
  setText(byId("entry-value"), "");
  fill(byId("entry-writer"), null, () => []);
  if (entry) setText(byId("entry-name"), (byId("entry-name").title = titleOf(entry)));
});

on(["entry", "moment"], () => {
  if (!gapAt(store.cursor)) return void loadWriter();
  setText(byId("entry-value"), "not known");
  fill(byId("entry-writer"), "gap", () => ["This tick is missing."]);
});
