// Paints the tree, leaving out what is off the screen.

import { selectedInSight } from "./folding.js";
import { clamp } from "./format.js";
import { isRoutine, toneOf } from "./marks.js";
import { cornerOf, paintNode } from "./paint-node.js";
import { labelZoom, place } from "./placement.js";
import { store } from "./store.js";
import { theme } from "./theme.js";

/** @import {Box, Rect} from "./types.js" */
/** @import {Camera} from "./camera.js" */
/** @import {Card} from "./placement.js" */
/** @import {Surface} from "./surface.js" */

/** The zoom below which frames are left out, and idle edges fade. */
const farZoom = 0.12;
const crowd = 400;

/** Later ones are painted over earlier ones. */
const tones = /** @type {const} */ (["skipped", "success", "failure", "halted", "running", "fault"]);

/** Returns the cards that it painted, the uppermost last. @param {Surface} surface @param {Camera} camera */
export function paintTree(surface, camera) {
  const { pen, width, height } = surface;
  const slack = 60; // for badges and tags
  const inSight = (/** @type {Rect} */ r) => r.x < width + slack && r.y < height + slack && r.x + r.w > -slack && r.y + r.h > -slack;
  const far = camera.zoom < farZoom;
  if (!far) paintFrames(pen, camera, inSight);
  paintEdges(surface, camera, far);

  const { cards, blocks } = place(camera, inSight);
  /** @param {Rect} rect @param {number} width */
  const halo = ({ x, y, w, h }, width) => pen.fillRect(x - width, y - width, w + 2 * width, h + 2 * width);
  pen.fillStyle = theme.match;
  for (const box of blocks) if (store.matches.has(box.uid)) halo(camera.toScreen(box), 2);
  paintBlocks(pen, blocks, (box) => camera.toScreen(box));
  pen.fillStyle = theme.match;
  for (const { box, rect } of cards) if (store.matches.has(box.uid)) halo(rect, 5);
  const selected = selectedInSight();
  for (const card of cards) {
    if (card.box.uid === store.status.pausedAt) ring(pen, card, camera.zoom, theme.failure, 8);
    if (card.box.uid === selected) ring(pen, card, camera.zoom, theme.ink, 4);
    paintNode(pen, card.box, card.rect, camera.zoom);
  }
  return cards;
}

/** @param {CanvasRenderingContext2D} pen @param {Camera} camera @param {(rect: Rect) => boolean} inSight */
function paintFrames(pen, camera, inSight) {
  pen.fillStyle = theme.edge;
  pen.strokeStyle = theme.line;
  for (const box of store.layout.boxes) {
    const rect = box.frame && camera.toScreen(box.frame);
    if (!rect || !inSight(rect)) continue;
    // A card with only a name is smaller than its box, and the frame must still start under it.
    const corner = camera.toScreen(box);
    const x = camera.zoom < labelZoom ? Math.min(rect.x, corner.x + 24) : rect.x;
    const y = camera.zoom < labelZoom ? Math.min(rect.y, corner.y + 12) : rect.y;
    pen.beginPath();
    pen.roundRect(x, y, rect.x + rect.w - x, rect.y + rect.h - y, 10 * camera.zoom);
    pen.globalAlpha = 0.07;
    pen.fill();
    pen.globalAlpha = 1;
    pen.stroke();
  }
}

/**
 * An edge is three upright bars, which are far cheaper to paint than a stroked path.
 * @param {Surface} surface @param {Camera} camera @param {boolean} far
 */
function paintEdges({ pen, width, height }, camera, far) {
  const down = store.layout.direction === "down";
  let thickness = 1;

  /** @param {number} x0 @param {number} y0 @param {number} x1 @param {number} y1 */
  function bar(x0, y0, x1, y1) {
    const left = Math.max(-4, Math.round(camera.x + Math.min(x0, x1) * camera.scaleX - thickness / 2));
    const top = Math.max(-4, Math.round(camera.y + Math.min(y0, y1) * camera.scaleY - thickness / 2));
    const right = Math.min(width, Math.round(camera.x + Math.max(x0, x1) * camera.scaleX - thickness / 2) + thickness);
    const bottom = Math.min(height, Math.round(camera.y + Math.max(y0, y1) * camera.scaleY - thickness / 2) + thickness);
    if (left < right && top < bottom) pen.fillRect(left, top, right - left, bottom - top);
  }

  /** @param {Box} to */
  function edge(to) {
    const from = store.boxes.get(to.parent);
    if (!from) return;
    const fork = from.fork ?? 0;
    if (down) {
      const [a, b] = [from.x + from.w / 2, to.x + to.w / 2];
      bar(a, from.y + 2, a, fork);
      bar(a, fork, b, fork);
      bar(b, fork, b, to.y);
    } else {
      const [a, b] = [from.y + from.h / 2, to.y + to.h / 2];
      bar(from.x + 2, a, fork, a);
      bar(fork, a, fork, b);
      bar(fork, b, to.x, b);
    }
  }

  // From afar, the edges of the smallest branches would only merge into a wall.
  const standsOut = (/** @type {Box} */ box) => !far || (box.fork && store.outline.descendants(box.uid) * camera.zoom > 0.06);
  pen.fillStyle = far ? theme.line : theme.edge;
  store.layout.boxes.filter(standsOut).forEach(edge);
  const byTone = groupByTone(store.layout.boxes);
  for (const tone of tones) {
    pen.fillStyle = theme[tone];
    thickness = Math.round(tone === "running" ? clamp(3.4 * camera.zoom, 2, 4) : clamp(2 * camera.zoom, 1, 2));
    const group = byTone.get(tone) ?? [];
    (isRoutine(tone) && group.length > crowd ? group.filter(standsOut) : group).forEach(edge);
  }
}

/** Groups the boxes that have marks. @param {Box[]} boxes */
function groupByTone(boxes) {
  const groups = new Map(tones.map((tone) => [tone, /** @type {Box[]} */ ([])]));
  for (const box of boxes) {
    const marks = store.marks.get(box.uid);
    if (marks) groups.get(toneOf(marks))?.push(box);
  }
  return groups;
}

/**
 * Blocks of one level and colour that fall on the same pixels are painted once. None is so thin as to vanish.
 * @param {CanvasRenderingContext2D} pen @param {Box[]} boxes @param {(box: Box) => Rect} locate
 */
export function paintBlocks(pen, boxes, locate) {
  const down = store.layout.direction === "down";
  /** @param {Box[]} group @param {string} colour @param {number} least */
  function blocks(group, colour, least) {
    /** @type {number[]} */
    const lastPixels = [];
    pen.fillStyle = colour;
    for (const box of group) {
      const { x, y, w, h } = locate(box);
      const level = store.outline.depth[box.uid];
      const pixel = Math.floor((down ? x : y) / 2); // every other one, so that a crowd shows as hatching
      if (lastPixels[level] === pixel) continue;
      lastPixels[level] = pixel;
      const wide = Math.max(Math.round(w), least);
      const high = Math.max(Math.round(h), least);
      pen.fillRect(Math.round(x + (w - wide) / 2), Math.round(y + (h - high) / 2), wide, high);
    }
  }
  blocks(boxes.filter((box) => !store.marks.has(box.uid)), theme.block, 1);
  for (const [tone, group] of groupByTone(boxes)) blocks(group, theme[tone], isRoutine(tone) ? 1 : 3);
}

/** @param {CanvasRenderingContext2D} pen @param {Card} card @param {number} zoom @param {string} colour @param {number} gap */
function ring(pen, { box, rect: { x, y, w, h } }, zoom, colour, gap) {
  gap *= clamp(zoom, 0.8, 1.1);
  pen.beginPath();
  pen.roundRect(x - gap, y - gap, w + 2 * gap, h + 2 * gap, gap + cornerOf(box.kind, zoom));
  pen.strokeStyle = colour;
  pen.lineWidth = 2;
  pen.stroke();
}
