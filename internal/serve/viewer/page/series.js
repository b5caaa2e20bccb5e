// The changes of the followed entry. The page holds them all, so that zooming and stepping ask the server nothing.

import * as api from "./api.js";
import { lastAtOrBefore } from "./format.js";
import { newest } from "./newest.js";
import { announce, on, store } from "./store.js";

/** From each of the ticks on, the value is that of the numbers, or NaN if it is no number. They are whole up to the tick "through". */
const empty = () => ({ ticks: /** @type {number[]} */ ([]), numbers: /** @type {number[]} */ ([]), through: 0 });

export let series = empty();

/** Resolves when the series has caught up with the run. */
export const loadSeries = newest(async () => {
  const [mine, { entry }] = [series, store];
  const { last } = store.status;
  while (entry && mine === series && mine.through < last) {
    const page = await api.changes(entry.key, entry.part, mine.through);
    if (page.through <= mine.through) return; // the run has started over, and the next status says so
    for (const tick of page.ticks) mine.ticks.push(tick);
    for (const number of page.numbers) mine.numbers.push(number ?? NaN);
    mine.through = page.through;
    const gone = changeAt(store.status.first);
    if (mine === series && gone > 0) for (const list of [mine.ticks, mine.numbers]) list.splice(0, gone);
    announce("series");
  }
});

on(["entry", "run"], () => {
  series = empty();
  announce("series");
});
on(["entry", "status"], loadSeries);

/** Returns the index of the last change at or before a tick, or -1. @param {number} tick */
export const changeAt = (tick) => lastAtOrBefore(series.ticks, tick);
