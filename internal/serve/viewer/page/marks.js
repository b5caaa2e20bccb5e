// What a node did in a tick. Each mark has a shape of its own, so that none depends on colour.

/** @import {Moment} from "./types.js" */
/** @typedef {"started"|"running"|"waiting"|"success"|"failure"|"halted"|"skipped"|"fault"} Mark */
/** @typedef {"running"|"success"|"failure"|"halted"|"skipped"|"fault"} Tone */

/**
 * The glyphs are drawn in a square from -8 to 8. A lane's cell has the bit if it holds the mark.
 * @type {Record<Mark, {words: string, tone: Tone, bit: number, glyph: string, solid?: boolean}>}
 */
export const looks = {
  started: { words: "started", tone: "running", bit: 32, glyph: "M-2.6-4 4.2 0-2.6 4Z", solid: true },
  running: { words: "running", tone: "running", bit: 1, glyph: "M-3.8-3-.8 0-3.8 3M1-3 4 0 1 3" },
  waiting: { words: "running, not ticked", tone: "running", bit: 0, glyph: "M-4 0h.1M0 0h.1M4 0h.1" },
  success: { words: "success", tone: "success", bit: 2, glyph: "M-3.8.3-1.2 3 3.8-2.8" },
  failure: { words: "failure", tone: "failure", bit: 4, glyph: "M-3-3 3 3M3-3-3 3" },
  halted: { words: "halted", tone: "halted", bit: 8, glyph: "M-3.3-3.3h6.6v6.6h-6.6Z", solid: true },
  skipped: { words: "skipped", tone: "skipped", bit: 16, glyph: "M-3.2 0a3.2 3.2 0 1 0 6.4 0a3.2 3.2 0 1 0-6.4 0" },
  fault: { words: "fault", tone: "fault", bit: 64, glyph: "M0-4V.6M0 4v.1" },
};

const paths = Object.fromEntries(Object.entries(looks).map(([mark, look]) => [mark, new Path2D(look.glyph)]));

/** @type {Record<string, Mark>} */
const results = { SUCCESS: "success", FAILURE: "failure", SKIPPED: "skipped" };

/** Returns each node's last few marks, in order. @param {Moment} moment */
export function marksOf({ tick, running }) {
  const most = 3;
  /** @type {Map<number, Mark[]>} */
  const marks = new Map();
  /** @param {number} uid @param {Mark} mark */
  function add(uid, mark) {
    const list = marks.get(uid);
    if (!list) return void marks.set(uid, [mark]);
    if (list.at(-1) === "running") list.pop();
    if (list.at(-1) !== mark && list.push(mark) > most) list.shift();
  }
  for (const { uid, event, status } of tick.events ?? []) {
    if (event === "halt") add(uid, "halted");
    else add(uid, results[status ?? ""] ?? (event === "running" ? "running" : "started"));
  }
  for (const { uid } of tick.faults ?? []) if (uid) add(uid, "fault");
  for (const uid of running ?? []) if (!marks.has(uid)) add(uid, "waiting");
  return marks;
}

/** What is routine gives way first in a crowd. @param {string} tone */
export const isRoutine = (tone) => tone === "success" || tone === "skipped";

/** @param {Mark[]} marks */
export const toneOf = (marks) => looks[marks[marks.length - 1]].tone;

/**
 * @param {CanvasRenderingContext2D} pen @param {Mark} mark
 * @param {number} x @param {number} y @param {number} radius @param {string} colour
 */
export function paintGlyph(pen, mark, x, y, radius, colour) {
  pen.save();
  pen.translate(x, y);
  pen.scale(radius / 8, radius / 8);
  pen.fillStyle = pen.strokeStyle = colour;
  pen.lineWidth = 2;
  pen.lineCap = pen.lineJoin = "round";
  if (looks[mark].solid) pen.fill(paths[mark]);
  else pen.stroke(paths[mark]);
  pen.restore();
}

/** Returns a mark as an element. @param {Mark} mark */
export function badge(mark) {
  const space = "http://www.w3.org/2000/svg";
  const { tone, solid, glyph } = looks[mark];
  const svg = document.createElementNS(space, "svg");
  svg.setAttribute("viewBox", "-8 -8 16 16");
  svg.setAttribute("class", `badge ${tone}${solid ? " solid" : ""}`);
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(space, "path")).setAttribute("d", glyph);
  return svg;
}
