// The timeline's pane: which ticks and lanes are in sight, and scrubbing.

import * as api from "./api.js";
import { isLive, seek } from "./cursor.js";
import { byId, drag, wheelPixels } from "./dom.js";
import { select, toggleFold } from "./folding.js";
import { clamp, nameOf } from "./format.js";
import { gaps } from "./gaps.js";
import { newest } from "./newest.js";
import { barWidth, indentOf, labelWidth, lanesWidth, paintTimeline, rowHeight, rowsInSight, rulerHeight } from "./paint-timeline.js";
import { announce, on, store } from "./store.js";
import { Surface } from "./surface.js";

const fewestTicks = 24;
const liveTicks = 48;
const bucketWidth = 2; // pixels
const spareRows = 8; // fetched above and below, so that scrolling shows no gap

/** @type {import("./paint-timeline.js").View} */
export const view = { from: 1, span: liveTicks, scroll: 0 };

/** @type {import("./paint-timeline.js").Lanes} */
const noLanes = { from: 0, to: 0, buckets: 1, masks: new Map() };
let lanes = noLanes;
let fetched = "";
let zoomed = false;

/** @type {Surface} */
export const surface = new Surface("timeline", () => paintTimeline(surface, view, lanes), refresh);

export const loadLanes = newest(async () => {
  const { first, last, tree } = store.status;
  const [top, end] = rowsInSight(surface, view);
  const uids = store.rows.slice(Math.max(0, top - spareRows), end + spareRows);
  // Buckets keep their edges while the view slides, or the picture would shimmer.
  const size = Math.max(1, Math.round((view.span * bucketWidth) / lanesWidth(surface)));
  const from = Math.max(first, Math.floor(view.from / size) * size);
  const to = Math.min(last, Math.ceil((view.from + view.span) / size) * size + size - 1);
  const query = { from, to, buckets: Math.ceil((to - from + 1) / size), uids };
  const key = JSON.stringify([tree, query]);
  if (!last || to < from || !uids.length || key === fetched) return;
  const answer = await api.lanes(query);
  if (tree !== store.status.tree) return;
  fetched = key;
  lanes = { ...query, masks: new Map(uids.map((uid, i) => [uid, answer.lanes[i]])) };
  surface.invalidate();
});

/** A run that begins late has some of the gap before it on the axis. */
function firstOnAxis() {
  const { first, last } = store.status;
  const [from, to] = gaps[0] ?? [];
  return Math.max(1, to === first - 1 ? Math.max(from, first - Math.ceil(Math.max(fewestTicks, last - first) / 7)) : first);
}

const ticksHeld = () => store.status.last - firstOnAxis() + 1;
const scrollRange = () => Math.max(0, store.rows.length * rowHeight - surface.height + rulerHeight);

function refresh() {
  const { last } = store.status;
  if (!zoomed) view.span = clamp(ticksHeld(), fewestTicks, isLive() ? liveTicks : Infinity);
  view.from = clamp(view.from, firstOnAxis(), last + 1 - view.span);
  view.scroll = clamp(view.scroll, 0, scrollRange());
  surface.invalidate();
  announce("axis");
  loadLanes();
}

/** Zooms about a tick. @param {number} factor */
export function zoomTime(factor, tick = store.cursor + 0.5) {
  const span = clamp(view.span / factor, fewestTicks, Math.max(liveTicks, ticksHeld()));
  view.from = tick - ((tick - view.from) * span) / view.span;
  view.span = span;
  zoomed = true;
  refresh();
}

/** @param {MouseEvent} event */
const tickAt = (event) => view.from + ((surface.point(event).x - labelWidth) * view.span) / lanesWidth(surface);

/** @param {PointerEvent} event */
export const scrub = (event) => seek(Math.floor(tickAt(event)));

/** @param {PointerEvent} event */
function dragBar(event) {
  view.scroll = (scrollRange() * (surface.point(event).y - rulerHeight - 12)) / (surface.height - rulerHeight - 24);
  refresh();
}

/** @param {number} y */
const rowAt = (y) => y >= rulerHeight && store.rows[Math.floor((y - rulerHeight + view.scroll) / rowHeight)];

// A label may be cut, so its tooltip has the whole name.
surface.canvas.addEventListener("pointermove", (event) => {
  const { x, y } = surface.point(event);
  const uid = x < labelWidth && rowAt(y);
  surface.canvas.title = uid ? nameOf(store.outline.node(uid)) : "";
});

surface.canvas.addEventListener("pointerdown", (down) => {
  if (down.button) return;
  const { x, y } = surface.point(down);
  if (x >= labelWidth) {
    const move = x > surface.width - barWidth && scrollRange() ? dragBar : scrub;
    move(down);
    return drag(down, move);
  }
  const uid = rowAt(y);
  if (!uid) return;
  if (Math.abs(x - indentOf(uid) - 4) < 9 && store.outline.descendants(uid)) toggleFold(uid);
  else select(uid);
});

/** @param {WheelEvent} event */
export function turnWheel(event) {
  event.preventDefault();
  const { dx, dy } = wheelPixels(event);
  const sideways = event.shiftKey || Math.abs(dx) > Math.abs(dy);
  if (!sideways && (event.ctrlKey || event.metaKey || surface.point(event).y < rulerHeight)) {
    return zoomTime(Math.exp(-clamp(dy, -60, 60) * 0.01), tickAt(event));
  }
  if (sideways) view.from += ((dx || dy) * view.span) / lanesWidth(surface);
  else view.scroll += dy;
  refresh();
}

surface.canvas.addEventListener("wheel", turnWheel, { passive: false });

byId("divider").addEventListener("pointerdown", (down) =>
  drag(down, (move) => {
    document.body.style.setProperty("--timeline", `${clamp(innerHeight - move.clientY, 100, innerHeight - 200)}px`);
  }),
);

on(["run"], () => {
  lanes = noLanes;
  fetched = "";
});

on(["cursor"], () => {
  view.from = clamp(view.from, store.cursor + 1 - view.span, store.cursor);
  refresh();
});

on(["selection", "reveal"], () => {
  const top = store.rows.indexOf(store.selected) * rowHeight;
  if (top >= 0) view.scroll = clamp(view.scroll, top + rowHeight + rulerHeight - surface.height, top);
  refresh();
});

on(["status", "layout", "gaps"], refresh);
on(["moment", "matches"], surface.invalidate);
