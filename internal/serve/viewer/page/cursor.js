// Which tick the page shows.

import * as api from "./api.js";
import { toast } from "./dom.js";
import { clamp, count } from "./format.js";
import { gapAt } from "./gaps.js";
import { marksOf } from "./marks.js";
import { newest } from "./newest.js";
import { announce, store } from "./store.js";

export const isLive = () => store.status.source !== "recording";

const loadMoment = newest(async () => {
  const { cursor, status } = store;
  const moment = cursor ? await api.moment(cursor) : null;
  if (status.tree !== store.status.tree) return;
  store.moment = moment;
  store.marks = moment ? marksOf(moment) : new Map();
  announce("moment");
});

/** @param {number} tick */
function moveTo(tick) {
  store.cursor = clamp(Math.round(tick), store.status.first, store.status.last);
  announce("cursor");
  return loadMoment();
}

/** Keeps the cursor among the ticks that the server holds. @param {boolean} newRun */
export function catchUp(newRun) {
  if (newRun) store.following = isLive();
  const { first, last, opensAt = 0 } = store.status;
  const tick = store.following ? last : clamp(store.cursor || opensAt, first, last);
  if (newRun || tick !== store.moment?.asked || (isLive() && store.moment?.lastHalt)) moveTo(tick);
}

/** Shows a tick, and stays there. @param {number} tick */
export function seek(tick) {
  store.following = store.replaying = false;
  return moveTo(tick);
}

/** Is seek for a link, which may name a tick that is no longer held. Returns whether it is. @param {number} tick */
export function visit(tick) {
  const { first } = store.status;
  if (tick >= first) seek(tick);
  else toast(`Tick ${count(tick)} is before the first that this page has, which is tick ${count(first)}.`);
  return tick >= first;
}

/** Shows the last tick, and those that come after it. */
export function follow() {
  store.replaying = false;
  store.following = isLive();
  return moveTo(store.status.last);
}

/** Moves by one tick, and passes over any that are missing. @param {1|-1} step */
export function stepBy(step) {
  const gap = gapAt(store.cursor + step);
  return seek((gap ? gap[step < 0 ? 0 : 1] : store.cursor) + step);
}

let replays = 0;

/** Plays a recording at the pace of its times, leaving out ticks if they come faster than frames. */
export async function replay() {
  const shortest = 30; // ms between frames
  const longest = 1000;
  const mine = ++replays;
  await seek(store.cursor < store.status.last ? store.cursor : store.status.first);
  store.replaying = true;
  announce("cursor");
  const goesOn = () => store.replaying && mine === replays;
  for (let period = 100; goesOn() && store.cursor < store.status.last; ) {
    const from = store.moment?.tick;
    const stride = Math.ceil(shortest / period);
    await new Promise((resolve) => setTimeout(resolve, Math.min(period * stride, longest)));
    if (!goesOn()) return;
    await moveTo(store.cursor + stride);
    const to = store.moment?.tick;
    if (from && to && to.time > from.time) period = (1000 * (to.time - from.time)) / (to.tick - from.tick);
  }
  if (goesOn()) seek(store.cursor);
}
