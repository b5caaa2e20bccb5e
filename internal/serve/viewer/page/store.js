// What the page knows. A module that changes a field announces its topic, and the views redraw.

import { Outline } from "./outline.js";

/** @import {Box, Layout, Moment, Status} from "./types.js" */
/** @import {Mark} from "./marks.js" */

export const store = {
  // Topic "status".
  /** @type {Status} */
  status: { version: -1, tree: -1, source: "recording", title: "", first: 0, last: 0, playing: false, connected: true, problem: "", can: {}, pausedAt: 0 },
  /** Why the server cannot be reached, or "". */
  outage: "",
  /** When it last answered, in ms, if it now says nothing at all; otherwise 0. */
  silentSince: 0,

  // Topic "tree". Topic "run" says that the ticks held so far are void, whether or not the tree changed.
  outline: new Outline([]),
  /** @type {Set<number>} */
  mocks: new Set(),
  /** @type {Map<number, string>} what each gate's trigger means */
  triggers: new Map(),
  /** @type {Map<number, string>} the event that each node takes, as its port is written */
  events: new Map(),
  /** The release that the tree was compiled for, or "". */
  target: "",

  // Topic "layout".
  /** @type {Layout} */
  layout: { direction: "down", width: 0, height: 0, boxes: [] },
  /** @type {Map<number, Box>} */
  boxes: new Map(),
  /** @type {Set<number>} */
  folded: new Set(),
  /** @type {number[]} the nodes that are not folded away */
  rows: [],

  // Topic "cursor".
  cursor: 0,
  /** The cursor moves to each new tick. */
  following: true,
  /** The cursor moves through a recording at its own pace. */
  replaying: false,

  // Topic "moment". It trails the cursor by one request.
  /** @type {Moment|null} */
  moment: null,
  /** @type {Map<number, Mark[]>} */
  marks: new Map(),

  // Topic "selection". Topic "reveal" asks the views to bring the selected node into sight.
  selected: 0,

  // Topic "entry". Topic "series" says that more of its changes are known.
  /** @type {{key: string, part: string[]}|null} the followed entry, and the way to a part of its value */
  entry: null,

  // Topic "matches".
  /** @type {Set<number>} */
  matches: new Set(),
};

/** @typedef {"status"|"tree"|"run"|"layout"|"cursor"|"moment"|"selection"|"reveal"|"matches"|"theme"|"entry"|"series"|"gaps"|"axis"} Topic */

const bus = new EventTarget();

/** @param {Topic[]} topics @param {() => void} listener */
export function on(topics, listener) {
  for (const topic of topics) bus.addEventListener(topic, listener);
}

/** @param {...Topic} topics */
export function announce(...topics) {
  for (const topic of topics) bus.dispatchEvent(new Event(topic));
}
