// Stands in for the server in a page that bt export wrote. It only looks up what bundle.go has worked out.

import { parse, RequestError } from "./api.js";
import { findTick } from "./bundle-find.js";
import { foldLayout } from "./bundle-layout.js";
import { lastAtOrBefore } from "./format.js";
import { partOf } from "./value.js";

/** @import {Details, Layout, Moment, Status, Tree} from "./types.js" */
/** @import {LastWrite} from "./entry.js" */

/**
 * @typedef {object} Index
 * @property {Status} status
 * @property {Tree} tree
 * @property {Record<string, Layout>} layouts by direction, with nothing folded
 * @property {import("./overview.js").Overview} overview
 * @property {[number, number][]} gaps
 * @property {{ticks: number[], masks: number[], steps: Record<string, {ticks: number[], caveat?: string}>}[]} lanes by UID
 * @property {number[]} numbers of the ticks
 * @property {number[]} times of each, in seconds from the recording's start
 * @property {string[]|null} clocks of each, by the wall clock
 * @property {number} ticksPerBlock
 * @property {number[]} explained the ticks that have answers
 * @property {number} explainedPerBlock
 */
/** @typedef {Omit<Moment, "asked"> & {entries?: Record<string, {value: unknown, write: LastWrite}>}} BundledTick */

export const isBundled = document.getElementById("bundle-index") !== null;

const mostKept = 8;

/** The parts last used, with the newest last. @type {Map<string, Promise<any>>} */
const kept = new Map();

/** @param {string} name */
async function unpack(name) {
  const bytes = Uint8Array.from(atob(document.getElementById(`bundle-${name}`)?.textContent ?? ""), (c) => c.charCodeAt(0));
  return parse(await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text());
}

/** @param {string} name */
function part(name) {
  const found = kept.get(name) ?? unpack(name).catch(() => Promise.reject(new RequestError("This page is damaged or cut short. Export it again.")));
  kept.delete(name);
  kept.set(name, found);
  if (kept.size > mostKept) kept.delete([...kept.keys()][0]);
  return found;
}

/** Returns the ticks from the start of a block up to a tick. @param {Index} index @param {number} tick @returns {Promise<BundledTick[]>} */
async function ticksUpTo({ numbers, ticksPerBlock }, tick) {
  const at = Math.max(0, lastAtOrBefore(numbers, tick));
  return (await part(`ticks-${Math.floor(at / ticksPerBlock)}`)).slice(0, (at % ticksPerBlock) + 1);
}

/** @param {BundledTick[]} ticks */
const entriesAfter = (ticks) => new Map(ticks.flatMap(({ entries = {} }) => Object.entries(entries)));

/** @param {Index} index @param {number} tick */
async function moment(index, tick) {
  const ticks = await ticksUpTo(index, tick);
  const board = [...entriesAfter(ticks)].flatMap(([key, { value }]) => (value === null ? [] : [[key, value]]));
  return { ...ticks.at(-1), board: Object.fromEntries(board) };
}

/** Looks as far as the end of one block. @param {Index} index @param {string} key @param {string[]} path @param {number} after */
async function changes(index, key, path, after) {
  const { numbers, ticksPerBlock } = index;
  const block = Math.floor((lastAtOrBefore(numbers, after) + 1) / ticksPerBlock);
  const through = numbers[Math.min(numbers.length, (block + 1) * ticksPerBlock) - 1];
  const textOf = (/** @type {unknown} */ value) => JSON.stringify(partOf(value, path) ?? null);
  let last = textOf(after < numbers[0] ? null : entriesAfter(await ticksUpTo(index, after)).get(key)?.value);
  const found = { ticks: /** @type {number[]} */ ([]), numbers: /** @type {number[]} */ ([]), through };
  for (const { tick, entries = {} } of await ticksUpTo(index, through)) {
    if (tick.tick <= after || !Object.hasOwn(entries, key) || textOf(entries[key].value) === last) continue;
    last = textOf(entries[key].value);
    found.ticks.push(tick.tick);
    found.numbers.push(Number(last)); // NaN if it is no number
  }
  return found;
}

/** @param {Index} index @param {{from: number, to: number, buckets: number, uids: number[]}} query */
function lanes(index, { from, to, buckets, uids }) {
  const edge = (/** @type {number} */ i) => from + Math.floor(((to - from + 1) * i) / buckets);
  const bounds = Array.from({ length: buckets }, (_, i) => [
    index.numbers[lastAtOrBefore(index.numbers, edge(i) - 1) + 1], // the first that is not missing
    Math.max(edge(i), edge(i + 1) - 1),
  ]);
  return uids.map((uid) => {
    const { ticks, masks } = index.lanes[uid];
    return bounds.map(([first, last]) => {
      let mask = 0;
      for (let i = Math.max(0, lastAtOrBefore(ticks, first)); first <= last && ticks[i] <= last; i++) mask |= masks[i];
      return mask;
    });
  });
}

/** @param {Index["lanes"][0]["steps"][""]} step @param {number} tick the first to consider @param {boolean} forward */
function next({ ticks, caveat }, tick, forward) {
  const at = lastAtOrBefore(ticks, tick);
  const isInARow = at % 2 === 0 || ticks[at] === tick;
  return { tick: isInARow ? tick : (ticks[forward ? at + 1 : at] ?? 0), caveat };
}

/** @param {Index} index @param {number} uid @param {number} tick @returns {Promise<Details>} */
async function details({ numbers, explained, explainedPerBlock }, uid, tick) {
  const at = Math.max(0, lastAtOrBefore(explained, tick));
  /** @type {Details[]} */
  const upTo = (await part(`answers-${Math.floor(at / explainedPerBlock)}`))[uid - 1].slice(0, (at % explainedPerBlock) + 1);
  const { ports } = upTo.findLast((answer) => answer.ports) ?? upTo[0];
  if (explained[at] >= (numbers[lastAtOrBefore(numbers, tick)] ?? 0)) return { answer: upTo[upTo.length - 1].answer, ports };
  const words = "To stay small, this page explains only the ticks in which the nodes did something new. They did just the same in ";
  return {
    answer: { lines: [[{ text: words }, { text: `tick ${explained[at]}`, tick: explained[at] }, { text: "." }]], places: [] },
    ports: { attrs: ports.attrs, calls: [], unknown: "This page does not have what it read and wrote in this tick." },
  };
}

/** @type {Promise<Index>|undefined} */
let unpackedIndex;

/** Answers as the server would. @param {string} path @param {any} body */
export async function answer(path, body) {
  const index = await (unpackedIndex ??= part("index"));
  const [name, query] = [path.split("?")[0], new URLSearchParams(path.split("?")[1])];
  const text = (/** @type {string} */ field) => query.get(field) ?? "";
  const number = (/** @type {string} */ field) => Number(text(field));
  /** @type {Record<string, () => unknown>} */
  const answers = {
    state: () => new Promise((resolve) => setTimeout(resolve, query.has("after") ? 1000 : 0, index.status)),
    tree: () => index.tree,
    overview: () => index.overview,
    gaps: () => index.gaps,
    layout: () => foldLayout(index.layouts[body.direction], new Set(body.folded)),
    tick: () => moment(index, number("n")),
    find: () => ({ tick: findTick(index, text("at")) }),
    lanes: () => ({ lanes: lanes(index, body) }),
    next: () => next(index.lanes[number("uid")].steps[text("what")], number("from") + number("step"), number("step") > 0),
    node: () => details(index, number("uid"), number("n")),
    writer: async () => entriesAfter(await ticksUpTo(index, number("n"))).get(text("key"))?.write ?? { tick: 0, authors: [] },
    changes: () => changes(index, text("key"), query.getAll("part"), number("after")),
  };
  if (!answers[name]) throw new RequestError("An exported page cannot do this. Open the recording with bt view.");
  return JSON.stringify(await answers[name]());
}
