// The ticks that are missing from a run: lost, damaged, or from before a recording began.

import * as api from "./api.js";
import { count } from "./format.js";
import { newest } from "./newest.js";
import { announce, on, store } from "./store.js";
import { theme } from "./theme.js";

/** The first and last tick of each, in order. @type {[number, number][]} */
export let gaps = [];
let fetched = "";

const load = newest(async () => {
  const { tree, lastGap = 0 } = store.status;
  if (fetched === `${tree} ${lastGap}`) return;
  const answer = lastGap ? await api.gaps() : [];
  if (tree !== store.status.tree) return;
  [gaps, fetched] = [answer, `${tree} ${lastGap}`];
  announce("gaps");
});

on(["run"], () => ([gaps, fetched] = [[], ""]));
on(["status"], load);

/** @param {number} tick */
export const gapAt = (tick) => gaps.find(([from, to]) => from <= tick && tick <= to);

/**
 * Hatches the gaps between two heights. One that is narrower than a pixel still shows.
 * @param {import("./surface.js").Surface} surface @param {(tick: number) => number} xOf
 * @param {number} left of the ticks @param {number} top @param {boolean} named
 */
export function paintGaps({ pen, width, height }, xOf, left, top, named) {
  const stripe = 8;
  const area = new Path2D();
  /** @type {[text: string, x: number][]} */
  const labels = [];
  pen.save();
  pen.font = `11px ${theme.sans}`;
  let painted = left;
  for (const [from, to] of gaps) {
    const start = Math.max(painted, Math.floor(xOf(from)));
    const end = Math.min(width, Math.max(Math.round(xOf(to + 1)), Math.floor(xOf(from)) + 2));
    if (end <= start) continue;
    area.rect(start, top, end - start, height);
    painted = end;
    const text = `${count(to - from + 1)} ${from === 1 ? "not recorded" : "lost"}`;
    if (named && end - start > 40 && end - start > pen.measureText(text).width + 12) labels.push([text, (start + end) / 2]);
  }
  if (painted > left) {
    pen.clip(area);
    pen.fillStyle = theme["halted-soft"];
    pen.fillRect(left, top, width, height);
    pen.beginPath();
    for (let x = left - height; x < width; x += stripe) pen.moveTo(x, height), pen.lineTo(x + height, 0);
    pen.strokeStyle = theme.edge;
    pen.stroke();
  }
  pen.textAlign = "center";
  for (const [text, x] of labels) {
    const w = pen.measureText(text).width + 8;
    pen.fillStyle = theme.panel;
    pen.fillRect(x - w / 2, top + 6, w, 16);
    pen.fillStyle = theme.ink;
    pen.fillText(text, x, top + 18);
  }
  pen.restore();
}
