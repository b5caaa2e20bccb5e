// Paints one node, with as much detail as its size on the screen allows. Its outline tells its kind,
// as in `bt draw`; colour is kept for what it did.

import { clamp, count } from "./format.js";
import { looks, paintGlyph, toneOf } from "./marks.js";
import { labelZoom } from "./placement.js";
import { store } from "./store.js";
import { fitText } from "./surface.js";
import { theme } from "./theme.js";

/** @import {Box, Rect} from "./types.js" */
/** @typedef {CanvasRenderingContext2D} Pen */

/** @param {string} kind @param {number} zoom */
export const cornerOf = (kind, zoom) => Math.max(zoom, 0.6) * (kind === "Condition" ? 32 : kind === "Action" ? 8 : 1);

/** @param {Pen} pen @param {string} kind @param {Rect} rect @param {number} zoom */
function trace(pen, kind, { x, y, w, h }, zoom) {
  pen.beginPath();
  if (kind === "Decorator") {
    const point = Math.min(12 * zoom, h / 2);
    pen.moveTo(x, y + h / 2);
    pen.lineTo(x + point, y);
    pen.lineTo(x + w - point, y);
    pen.lineTo(x + w, y + h / 2);
    pen.lineTo(x + w - point, y + h);
    pen.lineTo(x + point, y + h);
    pen.closePath();
    return;
  }
  pen.roundRect(x, y, w, h, cornerOf(kind, zoom));
  if (kind === "SubTree") {
    for (const bar of [x + 6 * zoom, x + w - 6 * zoom]) {
      pen.moveTo(bar, y);
      pen.lineTo(bar, y + h);
    }
  }
}

/** @param {Pen} pen @param {Box} box @param {Rect} rect where it is on the screen @param {number} zoom */
export function paintNode(pen, box, rect, zoom) {
  const marks = store.marks.get(box.uid);
  const tone = marks && toneOf(marks);
  trace(pen, box.kind, rect, Math.max(zoom, 0.6));
  pen.fillStyle = tone ? theme[`${tone}-soft`] : theme.panel;
  pen.fill();
  pen.strokeStyle = tone ? theme[tone] : theme.edge;
  pen.lineWidth = clamp((tone === "running" ? 2.2 : tone ? 1.5 : 1) * Math.max(zoom, 0.7), 1, 3);
  if (tone === "halted") pen.setLineDash([5, 3]);
  pen.stroke();
  pen.setLineDash([]);

  const ink = tone || !store.moment ? theme.ink : theme.faint;
  if (zoom >= labelZoom) paintLabel(pen, box, rect, zoom, ink);
  else paintName(pen, box, rect, ink);

  const radius = clamp(8.5 * zoom, 6, 12);
  const y = zoom >= labelZoom ? rect.y + 1 : rect.y + (rect.h > 20 ? 1 : rect.h / 2);
  const badges = rect.h > 20 ? marks : marks?.slice(-1);
  badges?.forEach((mark, i) => {
    const x = rect.x + rect.w - 2 * zoom - (badges.length - 1 - i) * (2 * radius + 1);
    disc(pen, x, y, radius, theme[looks[mark].tone]);
    paintGlyph(pen, mark, x, y, radius, theme.panel);
  });
  paintSteering(pen, box.uid, rect, radius);
  if (store.folded.has(box.uid)) paintFold(pen, box.uid, rect);
}

/** @param {Pen} pen @param {number} x @param {number} y @param {number} radius @param {string} colour */
function disc(pen, x, y, radius, colour) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fillStyle = colour;
  pen.strokeStyle = theme.ground;
  pen.lineWidth = 2;
  pen.stroke();
  pen.fill();
}

/** The sizes are those for which internal/show/draw made room. @param {Pen} pen @param {Box} box @param {Rect} rect @param {number} zoom @param {string} ink */
function paintLabel(pen, box, rect, zoom, ink) {
  const room = box.w - 12;
  const code = `11px ${theme.mono}`;
  pen.save();
  pen.translate(rect.x + rect.w / 2, rect.y + (rect.h - box.h * zoom) / 2);
  pen.scale(zoom, zoom);
  pen.font = code;
  const codeLines = box.lines.filter(({ role }) => role !== "name" && role !== "type");
  const left = -Math.min(room, Math.max(0, ...codeLines.map(({ text }) => pen.measureText(text).width))) / 2;
  let y = 3.5;
  for (const { role, text } of box.lines) {
    const centred = role === "name" || role === "type";
    y += role === "name" ? 17 : 14;
    pen.font = role === "name" ? `600 13px ${theme.sans}` : centred ? `11px ${theme.sans}` : code;
    pen.fillStyle = role === "name" ? ink : role === "guard" || role === "post" ? theme[role] : theme.faint;
    pen.textAlign = centred ? "center" : "left";
    pen.fillText(text, centred ? 0 : left, y, room);
  }
  pen.restore();
}

/** @param {Pen} pen @param {Box} box @param {Rect} rect @param {string} ink */
function paintName(pen, box, { x, y, w, h }, ink) {
  if (h < 8 || w < 24) return;
  const name = box.lines[0]?.text ?? "";
  const room = w - (box.kind === "Control" ? 8 : 12);
  const size = Math.round(clamp(Math.min(h - 3, room / (0.56 * name.length)), 9, 11));
  pen.font = `500 ${size}px ${theme.sans}`;
  pen.fillStyle = ink;
  pen.textAlign = "center";
  pen.fillText(fitText(pen, name, room * 1.25), x + w / 2, y + h / 2 + size * 0.36, room);
}

/**
 * A diamond is a breakpoint. A square is a result that the user chose.
 * @param {Pen} pen @param {number} uid @param {Rect} rect @param {number} radius
 */
function paintSteering(pen, uid, { x, y }, radius) {
  const hooks = store.status.hooks?.filter((hook) => hook.uid === uid) ?? [];
  x += radius; // clear of the badge of the node before
  if (hooks.some((hook) => hook.break) || store.status.simulation?.breakpoints?.some((b) => b.node?.uid === uid)) {
    pen.beginPath();
    for (const [dx, dy] of [[0, -1], [1, 0], [0, 1], [-1, 0]]) pen.lineTo(x + dx * radius, y + dy * radius);
    pen.fillStyle = theme.failure;
    pen.fill();
    x += 2 * radius;
  }
  const chosen = store.status.mocks?.[uid] ?? hooks.find((hook) => hook.result === "SUCCESS" || hook.result === "FAILURE")?.result;
  if (!chosen) return;
  pen.beginPath();
  pen.roundRect(x - 0.85 * radius, y - 0.85 * radius, 1.7 * radius, 1.7 * radius, 2);
  pen.fillStyle = theme.ink;
  pen.fill();
  paintGlyph(pen, chosen === "SUCCESS" ? "success" : chosen === "FAILURE" ? "failure" : "running", x, y, radius, theme.panel);
}

/** Returns where a folded node's tag is, given where the node is. @param {number} uid @param {Rect} rect @returns {Rect} */
export function foldTag(uid, rect) {
  const h = 15;
  const w = 16 + 6.5 * count(store.outline.descendants(uid)).length;
  return store.layout.direction === "down"
    ? { x: rect.x + (rect.w - w) / 2, y: rect.y + rect.h + 2, w, h }
    : { x: rect.x + rect.w + 6, y: rect.y + (rect.h - h) / 2, w, h };
}

/** @param {Pen} pen @param {number} uid @param {Rect} rect */
function paintFold(pen, uid, rect) {
  const { x, y, w, h } = foldTag(uid, rect);
  pen.beginPath();
  pen.roundRect(x, y, w, h, h / 2);
  pen.fillStyle = theme.line;
  pen.fill();
  pen.font = `600 10px ${theme.sans}`;
  pen.fillStyle = theme.ink;
  pen.textAlign = "center";
  pen.fillText(`+${count(store.outline.descendants(uid))}`, x + w / 2, y + 11);
}
