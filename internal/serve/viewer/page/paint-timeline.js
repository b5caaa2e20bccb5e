// Paints the lanes that are in sight. A cell is one tick, or, when ticks are narrower than pixels, a bucket of them.

import { count, nameOf } from "./format.js";
import { paintGaps } from "./gaps.js";
import { looks, paintGlyph, toneOf } from "./marks.js";
import { store } from "./store.js";
import { fitText } from "./surface.js";
import { theme } from "./theme.js";

/** @import {Mark} from "./marks.js" */
/** @import {Surface} from "./surface.js" */
/** @typedef {CanvasRenderingContext2D} Pen */

/** @typedef {{from: number, span: number, scroll: number}} View the first tick in sight, how many fit, and the pixels scrolled down */
/** @typedef {{from: number, to: number, buckets: number, masks: Map<number, number[]>}} Lanes */

export const labelWidth = 248;
export const rulerHeight = 24;
export const rowHeight = 20;
export const barWidth = 12;

/** @param {Surface} surface */
export const lanesWidth = (surface) => Math.max(1, surface.width - labelWidth - barWidth);

/** Returns the indexes of the first row in sight, and of the one after the last. @param {Surface} surface @param {View} view */
export function rowsInSight(surface, view) {
  const end = Math.ceil((view.scroll + surface.height - rulerHeight) / rowHeight);
  return [Math.floor(view.scroll / rowHeight), Math.min(store.rows.length, end)];
}

/** @param {number} uid */
export const indentOf = (uid) => 10 + Math.min(store.outline.depth[uid], 10) * 10;

/** @param {Surface} surface @param {View} view @param {Lanes} lanes */
export function paintTimeline(surface, view, lanes) {
  const { pen, width, height } = surface;
  const pitch = lanesWidth(surface) / view.span;
  const xOf = (/** @type {number} */ tick) => labelWidth + (tick - view.from) * pitch;
  const [first, end] = rowsInSight(surface, view);
  const rows = store.rows.slice(first, end).map((uid, i) => ({ uid, y: rulerHeight + (first + i) * rowHeight - Math.round(view.scroll) }));

  for (const { uid, y } of rows) {
    pen.fillStyle = theme.raised;
    if (uid === store.selected) pen.fillRect(0, y, width, rowHeight);
    pen.fillRect(labelWidth, y + rowHeight - 1, width, 1);
    paintLabel(pen, uid, y);
  }
  pen.fillStyle = theme.panel;
  pen.fillRect(0, 0, width, rulerHeight);
  pen.font = `11px ${theme.sans}`;
  pen.fillStyle = theme.faint;
  const { size } = store.outline;
  pen.fillText(`${store.rows.length < size ? `${count(store.rows.length)} of ` : ""}${count(size)} node${size === 1 ? "" : "s"}`, 12, 16);

  pen.save();
  clip(pen, labelWidth, 0, width, height);
  paintRuler(surface, view, pitch, xOf);
  paintGaps(surface, xOf, labelWidth, rulerHeight, true);
  paintCursor(surface, xOf(store.cursor), pitch);
  clip(pen, labelWidth, rulerHeight, width, height);
  const cell = ((lanes.to - lanes.from + 1) * pitch) / lanes.buckets;
  for (const { uid, y } of rows) paintLane(pen, lanes.masks.get(uid) ?? [], xOf(lanes.from), cell, y);
  pen.restore();

  pen.fillStyle = theme.line;
  pen.fillRect(0, rulerHeight - 1, width, 1);
  pen.fillRect(labelWidth - 1, 0, 1, height);
  paintScrollBar(surface, view);
}

/** @param {Pen} pen @param {number} x @param {number} y @param {number} w @param {number} h */
function clip(pen, x, y, w, h) {
  pen.beginPath();
  pen.rect(x, y, w, h);
  pen.clip();
}

/** @param {Pen} pen @param {number} uid @param {number} y */
function paintLabel(pen, uid, y) {
  const x = indentOf(uid);
  const middle = y + rowHeight / 2;
  const marks = store.marks.get(uid);
  if (store.outline.descendants(uid)) {
    const corners = store.folded.has(uid) ? [[2, -4], [7, 0], [2, 4]] : [[0, -2], [8, -2], [4, 3]];
    pen.beginPath();
    for (const [dx, dy] of corners) pen.lineTo(x + dx, middle + dy);
    pen.fillStyle = theme.edge;
    pen.fill();
  }
  pen.font = `${uid === store.selected ? 600 : 400} 12px ${theme.sans}`;
  const name = fitText(pen, nameOf(store.outline.node(uid)), labelWidth - x - 38);
  if (store.matches.has(uid)) {
    pen.fillStyle = theme.match;
    pen.fillRect(x + 12, y + 2, pen.measureText(name).width + 4, rowHeight - 4);
  }
  pen.fillStyle = marks ? theme.ink : theme.faint;
  pen.fillText(name, x + 14, middle + 4);
  if (marks) paintGlyph(pen, marks[marks.length - 1], labelWidth - 13, middle, 8, theme[toneOf(marks)]);
}

/** @param {Surface} surface @param {View} view @param {number} pitch @param {(tick: number) => number} xOf */
function paintRuler({ pen, width, height }, view, pitch, xOf) {
  const least = Math.max(1, (14 + 9 * count(Math.ceil(view.from + view.span)).length) / pitch);
  const decade = 10 ** Math.floor(Math.log10(least));
  const step = decade * ([1, 2, 5].find((n) => n * decade >= least) ?? 10);
  pen.textAlign = "center";
  for (let tick = Math.ceil(view.from / step) * step; tick < view.from + view.span; tick += step) {
    const x = Math.round(xOf(tick + 0.5));
    pen.fillStyle = theme.raised;
    pen.fillRect(x, rulerHeight, 1, height);
    pen.fillStyle = tick <= store.status.last ? theme.faint : theme.edge;
    const underCursor = Math.abs(tick - store.cursor) * pitch < 16 + 7 * count(tick).length;
    const half = pen.measureText(count(tick)).width / 2;
    if (!underCursor && x - half >= labelWidth && x + half <= width) pen.fillText(count(tick), x, 16);
  }
}

/** @param {Surface} surface @param {number} x @param {number} pitch */
function paintCursor({ pen, width, height }, x, pitch) {
  if (!store.cursor || x + pitch < labelWidth || x > width) return;
  const middle = x + pitch / 2;
  pen.fillStyle = theme.ink;
  pen.globalAlpha = pitch < 6 ? 0.8 : 0.09;
  pen.fillRect(middle - Math.max(pitch, 2) / 2, rulerHeight, Math.max(pitch, 2), height);
  pen.globalAlpha = 1;
  pen.font = `600 11px ${theme.sans}`;
  const text = count(store.cursor);
  const w = Math.max(22, pen.measureText(text).width + 12);
  const left = Math.min(Math.max(middle - w / 2, labelWidth), width - w);
  pen.beginPath();
  pen.roundRect(left, 3, w, 18, 5);
  pen.fill();
  pen.fillStyle = theme.panel;
  pen.fillText(text, left + w / 2, 16);
}

/**
 * Where glyphs do not fit, each mark has a band of its own in the lane: top and height. Later ones are painted over earlier.
 * @type {[Mark, number, number][]}
 */
const bands = [["skipped", 9, 2], ["running", 7, 6], ["success", 2, 5], ["failure", 12, 6], ["halted", 2, 16], ["fault", 0, 20]];

/** @type {Mark[]} */
const glyphs = ["fault", "halted", "failure", "success", "skipped", "started"];

/** @param {Pen} pen @param {number[]} masks @param {number} left @param {number} cell @param {number} y */
function paintLane(pen, masks, left, cell, y) {
  const roomy = cell >= 11;
  for (const [mark, top, height] of bands) {
    if (roomy && mark !== "running") continue;
    const { bit, tone } = looks[mark];
    pen.fillStyle = theme[tone];
    pen.globalAlpha = mark === "running" ? (roomy ? 0.3 : 0.7) : 1;
    for (let i = 0; i < masks.length; i++) {
      if (!(masks[i] & bit)) continue;
      const start = i;
      while (masks[i + 1] & bit) i++;
      // A bar runs from the glyph that starts it to the glyph that ends it.
      const from = start + (roomy && masks[start] & looks.started.bit ? 0.5 : 0);
      const to = i + 1 + (roomy && masks[i + 1] ? 0.5 : 0);
      pen.fillRect(Math.round(left + from * cell), y + top, Math.max(1, Math.round((to - from) * cell)), height);
    }
  }
  pen.globalAlpha = 1;
  if (!roomy) return;
  masks.forEach((mask, i) => {
    if (!(mask & looks.running.bit)) mask &= ~looks.started.bit; // it ended in the same tick
    if (!mask) return;
    const marks = glyphs.filter((mark) => mask & looks[mark].bit).slice(0, Math.floor(cell / 10));
    marks.forEach((mark, place) => {
      const x = left + (i + 0.5) * cell + (place - (marks.length - 1) / 2) * 10;
      paintGlyph(pen, mark, x, y + rowHeight / 2, mark === "started" || mark === "halted" ? 10 : 8, theme[looks[mark].tone]);
    });
  });
}

/** @param {Surface} surface @param {View} view */
function paintScrollBar({ pen, width, height }, view) {
  const room = height - rulerHeight;
  const whole = store.rows.length * rowHeight;
  if (whole <= room) return;
  const thumb = Math.max(24, (room * room) / whole);
  pen.beginPath();
  pen.roundRect(width - barWidth + 3, rulerHeight + ((room - thumb) * view.scroll) / (whole - room), barWidth - 6, thumb, 3);
  pen.fillStyle = theme.edge;
  pen.fill();
}
