// Where to look first: what is rare, a bag's goals, and which of several runs this is.

import * as api from "./api.js";
import { seek } from "./cursor.js";
import { button, byId, element, fill, setText } from "./dom.js";
import { select } from "./folding.js";
import { clock, count, nameOf, visible } from "./format.js";
import { badge } from "./marks.js";
import { newest } from "./newest.js";
import { on, store } from "./store.js";

/** @import {Mark} from "./marks.js" */
/** @typedef {{what: "fault"|"overrun"|"failure"|"halt"|"success", uid: number, times: number, ticks: number[]}} Rarity */
/** @typedef {{tree: string, file: string, also_fits?: string[], root_uid: number, first_tick: number, last_tick: number, start: number, end: number, at: string, misses_start?: boolean, result: string}} Goal */
/** @typedef {{rare: Rarity[], moreRare: number, goals: Goal[], runs: string}} Overview */

const panel = /** @type {HTMLDetailsElement} */ (byId("finder"));
const rest = 2000; // ms between two looks at a run that goes on

/** @type {Record<Rarity["what"], [Mark, string]>} */
const rarities = {
  fault: ["fault", "fault"],
  overrun: ["waiting", "overran"],
  failure: ["failure", "failed"],
  halt: ["halted", "halted"],
  success: ["success", "succeeded"],
};

/** @type {Record<string, Mark>} */
const results = { SUCCESS: "success", FAILURE: "failure", halted: "halted" };

let loaded = "";
let hasOpened = false;

const load = newest(async () => {
  const { tree, first, last, notes, source } = store.status;
  const key = JSON.stringify([tree, first, last, notes]);
  if (key === loaded) return;
  const overview = await api.overview();
  if (tree !== store.status.tree) return;
  loaded = key;
  show(overview);
  // Beside a run that goes on, the panel would move what the user is about to click.
  if (source === "recording" && !hasOpened && overview.rare.length + overview.goals.length) panel.open = hasOpened = true;
  await new Promise((resolve) => setTimeout(resolve, rest));
});

/** @param {Overview} overview */
function show({ rare, moreRare, goals, runs }) {
  setText(byId("runs"), visible(runs.replace(/^it/, "The recording")));
  byId("runs").hidden = !runs;
  const counts = [goals.length && `${count(goals.length)} ${goals.length > 1 ? "goals" : "goal"}`, rare.length && `${count(rare.length + moreRare)} rare`];
  setText(byId("overview-count"), counts.filter(Boolean).join(", "));
  byId("goals-part").hidden = !goals.length;
  fill(byId("goals"), goals, () => goals.map(goalRow));
  byId("rare-part").hidden = !rare.length;
  fill(byId("rare"), [rare, moreRare, store.status.tree], () => [
    ...rare.map(rarityRow),
    ...(moreRare ? [element("p", "hint", `and ${count(moreRare)} more`)] : []),
  ]);
}

/** Each click goes to the next time that it happened. @param {Rarity} rarity */
function rarityRow({ what, uid, times, ticks }) {
  const [mark, words] = rarities[what];
  const node = store.outline.node(uid);
  const name = node ? nameOf(node) : "A tick";
  const when = times > 1 ? `${count(times)} times` : `in tick ${count(ticks[0])}`;
  const go = () => Promise.all([seek(ticks[ticks.indexOf(store.cursor) + 1] ?? ticks[0]), select(uid)]);
  const row = button("event", go, badge(mark), element("span", "name", name), " ", element("span", "faint", `${words} ${when}`));
  return Object.assign(row, { title: `${name}: first in tick ${count(ticks[0])}${times > 1 ? ". Click again for the next time." : ""}` });
}

/** A click goes to its first tick, and another to its last. @param {Goal} goal */
function goalRow(goal) {
  const { first_tick: first, last_tick: last, result } = goal;
  const go = () => Promise.all([seek(store.cursor === first ? last : first), select(goal.root_uid)]);
  const ending = result === "unknown" ? "end not recorded" : result;
  const files = [goal.file, ...(goal.also_fits ?? [])].map((path) => visible(path.replace(/^.*[\\/]/, ""))).join(" or ");
  const lasted = `${goal.misses_start || result === "unknown" ? "at least " : ""}${clock(goal.end - goal.start)}`;
  const row = button(
    "event goal", go, badge(results[result] ?? "waiting"),
    element("span", "name", `${goal.misses_start ? "before " : ""}${goal.at} ${ending}`, element("small", "faint", `${files}, ${lasted}`)),
  );
  return Object.assign(row, { title: `${visible(goal.tree)} in ${files}, ticks ${count(first)} to ${count(last)}. Click again for its end.` });
}

on(["run"], () => {
  loaded = "";
  show({ rare: [], moreRare: 0, goals: [], runs: "" });
});
on(["status"], load);
