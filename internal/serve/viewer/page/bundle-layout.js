// Folds a tree in an exported page, which has only the layouts of the whole. The nodes keep their order, and close ranks.

/** @import {Box, Layout, Rect} from "./types.js" */

const widestGap = 28; // pixels

/** @param {Layout} layout @param {Set<number>} folded @returns {Layout} */
export function foldLayout(layout, folded) {
  if (!folded.size) return layout;
  const closed = new Set(folded);
  /** @type {Box[]} */
  const boxes = [];
  for (const box of structuredClone(layout.boxes)) {
    if (closed.has(box.parent)) closed.add(box.uid);
    else boxes.push(folded.has(box.uid) ? { ...box, fork: undefined, frame: undefined } : box);
  }
  const [start, size] = /** @type {["x", "w"]|["y", "h"]} */ (layout.direction === "down" ? ["x", "w"] : ["y", "h"]);
  const frames = boxes.flatMap(({ frame }) => frame ?? []);

  // Each empty band across the tree shrinks. Of a frame, only the edges take room.
  const taken = [
    ...boxes.map((box) => [box[start], box[start] + box[size]]),
    ...frames.flatMap((frame) => [frame[start], frame[start] + frame[size]].map((edge) => [edge, edge])),
  ].sort(([a], [b]) => a - b);
  const moved = new Map();
  let [reached, shift] = [-widestGap, 0];
  for (const [from, to] of taken) {
    shift += Math.max(0, from - reached - widestGap);
    moved.set(from, from - shift);
    reached = Math.max(reached, to);
  }
  for (const frame of frames) frame[size] = moved.get(frame[start] + frame[size]) - moved.get(frame[start]);
  /** @type {Rect[]} */
  const all = [...boxes, ...frames];
  for (const rect of all) rect[start] = moved.get(rect[start]);
  const extent = (/** @type {(rect: Rect) => number} */ end) => all.reduce((most, rect) => Math.max(most, end(rect)), 0);
  return { ...layout, boxes, width: extent(({ x, w }) => x + w), height: extent(({ y, h }) => y + h) };
}
