// Decides how much of each node shows, as a map does with its towns. Close up, every node in sight is a card with
// its whole label. Further out a card has only the name, and keeps a legible size for as long as its neighbours
// leave room. Beyond that nodes are blocks, but for those that matter now, which keep their cards unless they collide.

import { toneOf } from "./marks.js";
import { store } from "./store.js";

/** @import {Box, Layout, Rect} from "./types.js" */
/** @import {Camera} from "./camera.js" */
/** @typedef {{box: Box, rect: Rect}} Card a node, and where it is on the screen */

/** The zoom from which cards have whole labels. */
export const labelZoom = 0.72;

const cardHeight = { least: 12, crowded: 17, most: 24 };
const leastWidth = 44;
const mostCandidates = 400;
const ranks = { fault: 2, halted: 3, running: 4, failure: 5, success: 6, skipped: 7 };

/**
 * The room that a node may take, in the layout's units: across, between the centres of its neighbours,
 * and along, to the end of its level or its frame.
 * @type {WeakMap<Layout, Map<Box, {across: number, along: number}>>}
 */
const rooms = new WeakMap();

/** @param {Layout} layout */
function measure(layout) {
  const down = layout.direction === "down";
  const centre = (/** @type {Box} */ b) => (down ? b.x + b.w / 2 : b.y + b.h / 2);
  /** @type {Map<number, Box[]>} */
  const levels = new Map();
  /** @type {Map<number, number>} */
  const frameEnds = new Map();
  for (const box of layout.boxes) {
    const start = down ? box.y : box.x;
    levels.get(start)?.push(box) ?? levels.set(start, [box]);
    frameEnds.set(box.uid, box.frame ? box.frame.x + box.frame.w - 4 : (frameEnds.get(box.parent) ?? Infinity));
  }
  const room = new Map();
  for (const level of levels.values()) {
    const widest = level.reduce((w, box) => Math.max(w, box.w), 0);
    level.forEach((box, i) => {
      const gaps = [level[i - 1], level[i + 1]].map((other) => (other ? Math.abs(centre(other) - centre(box)) : Infinity));
      room.set(box, { across: Math.min(...gaps), along: Math.min(widest + 8, (frameEnds.get(box.uid) ?? Infinity) - box.x) });
    });
  }
  rooms.set(layout, room);
  return room;
}

/** Lower comes first; a node that matters no more than others has none. @param {number} uid */
function rank(uid) {
  if (uid === store.selected || uid === store.status.pausedAt) return 0;
  if (store.matches.has(uid)) return 1;
  const marks = store.marks.get(uid);
  return marks && ranks[toneOf(marks)];
}

/** @param {Rect} a @param {Rect} b */
const collide = (a, b) => a.x < b.x + b.w + 1 && b.x < a.x + a.w + 1 && a.y < b.y + b.h + 1 && b.y < a.y + a.h + 1;

/**
 * @param {Camera} camera @param {(rect: Rect) => boolean} inSight
 * @returns {{cards: Card[], blocks: Box[]}}
 */
export function place(camera, inSight) {
  const { layout } = store;
  const shown = layout.boxes.filter((box) => inSight(camera.toScreen(box)));
  if (camera.zoom >= labelZoom) return { cards: shown.map((box) => ({ box, rect: camera.toScreen(box) })), blocks: [] };

  const down = layout.direction === "down";
  const room = rooms.get(layout) ?? measure(layout);
  const spaceAcross = (/** @type {Box} */ box) => room.get(box).across * camera.zoom - 3;

  /** @param {Box} box @param {number} across @returns {Card} */
  function card(box, across) {
    const { x, y, w, h } = camera.toScreen(box);
    const wanted = 26 + 6.6 * (box.lines[0]?.text.length ?? 0);
    if (down) {
      const width = Math.min(wanted, across);
      return { box, rect: { x: x + (w - width) / 2, y, w: width, h: Math.min(cardHeight.most, h) } };
    }
    const height = Math.min(cardHeight.most, across);
    return { box, rect: { x, y: y + (h - height) / 2, w: Math.min(wanted, room.get(box).along * camera.scaleX), h: height } };
  }

  /** A card whose parent is lost in a crowd would seem to belong to nothing. @param {Box} box */
  function hasRoom(box) {
    const parent = store.boxes.get(box.parent);
    return spaceAcross(box) >= (down ? leastWidth : cardHeight.least) && (!parent || spaceAcross(parent) > 0);
  }

  /** @type {Card[]} */
  const cards = [];
  /** @type {Box[]} */
  const blocks = [];
  /** @type {[rank: number, Box][]} */
  const candidates = [];
  for (const box of shown) {
    const standing = rank(box.uid);
    if (hasRoom(box)) cards.push(card(box, spaceAcross(box)));
    else if (standing === undefined) blocks.push(box);
    else candidates.push([standing, box]);
  }
  candidates.sort(([a], [b]) => a - b).forEach(([standing, box], i) => {
    const stands = candidates.length <= mostCandidates || (i < mostCandidates && standing < ranks.success);
    const extra = stands && card(box, down ? 2 * leastWidth : cardHeight.crowded);
    if (extra && (standing === 0 || !cards.some(({ rect }) => collide(rect, extra.rect)))) cards.push(extra);
    else blocks.push(box);
  });
  return { cards, blocks };
}
