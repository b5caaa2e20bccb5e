// Paints the followed entry under the timeline, on its axis: a number as a line, and any other change as a mark.

import { drag } from "./dom.js";
import { gaps, paintGaps } from "./gaps.js";
import { barWidth, lanesWidth } from "./paint-timeline.js";
import { changeAt, series } from "./series.js";
import { on, store } from "./store.js";
import { Surface } from "./surface.js";
import { theme } from "./theme.js";
import { scrub, surface as timeline, turnWheel, view } from "./timeline.js";

const margin = 9; // pixels above and below the line

/**
 * @typedef {object} Column the ticks that share a pixel. Its numbers are NaN where there is none.
 * @property {number} low
 * @property {number} high
 * @property {number} first the value in its first tick, unless a gap comes just before
 * @property {number} last
 * @property {boolean} changed to something that is no number
 */

/** Returns a Column for each pixel, in one pass over the changes in sight. */
export function columns() {
  const { ticks, numbers, through } = series;
  const width = Math.ceil(lanesWidth(timeline));
  const perPixel = view.span / lanesWidth(timeline);
  let [change, gap, before] = [changeAt(view.from), 0, Math.floor(view.from) - 1];
  return Array.from({ length: width }, (_, x) => {
    const from = Math.floor(view.from + x * perPixel);
    const to = Math.max(from, Math.floor(view.from + (x + 1) * perPixel) - 1);
    while (gaps[gap]?.[1] < from) gap++;
    const isMissing = gaps[gap]?.[0] <= from;
    while (ticks[change + 1] <= from) change++;
    const first = isMissing || from > through || from < store.status.first ? NaN : (numbers[change] ?? NaN);
    let [low, high] = Number.isNaN(first) ? [Infinity, -Infinity] : [first, first];
    let changed = from > before && ticks[change] === from && Number.isNaN(first);
    // An unchanged value is no change, so a gap that ends here brings back the one from before it.
    if (isMissing && gaps[gap][1] < Math.min(to, through) && ticks[change + 1] !== gaps[gap][1] + 1 && numbers[change] === numbers[change] && change >= 0) {
      low = high = numbers[change];
    }
    while (ticks[change + 1] <= to) {
      const number = numbers[++change];
      if (number < low) low = number;
      if (number > high) high = number;
      changed ||= Number.isNaN(number);
    }
    before = to;
    const hasGap = gaps[gap]?.[0] <= to;
    const last = hasGap || to > through ? NaN : (numbers[change] ?? NaN);
    return /** @type {Column} */ (low > high ? { low: NaN, high: NaN, first, last: NaN, changed } : { low, high, first, last, changed });
  });
}

/** @param {number} number */
const label = (number) => String(Number.isInteger(number) && Math.abs(number) < 1e9 ? number : Number(number.toPrecision(7)).toString());

function paint() {
  const { pen, height } = surface;
  const pitch = lanesWidth(timeline) / view.span;
  const xOf = (/** @type {number} */ tick) => (tick - view.from) * pitch;
  paintGaps(surface, xOf, 0, 0, false);
  pen.fillStyle = theme.ink;
  pen.globalAlpha = pitch < 6 ? 0.8 : 0.09;
  pen.fillRect(xOf(store.cursor + 0.5) - Math.max(pitch, 2) / 2, 0, Math.max(pitch, 2), height);
  pen.globalAlpha = 1;

  const all = columns();
  const drawn = all.filter(({ low }) => !Number.isNaN(low));
  const [least, most] = [Math.min(...drawn.map(({ low }) => low)), Math.max(...drawn.map(({ high }) => high))];
  // Halves cannot overflow when they are subtracted.
  const yOf = (/** @type {number} */ n) => (most > least ? margin + ((most / 2 - n / 2) / (most / 2 - least / 2)) * (height - 2 * margin) : height / 2);
  all.forEach(({ low, high, first, changed }, x) => {
    pen.fillStyle = theme.faint;
    if (changed) pen.fillRect(x, drawn.length ? height - 6 : height / 2 - 8, 2, drawn.length ? 6 : 16);
    if (Number.isNaN(low)) return;
    const joined = Number.isNaN(first) || Number.isNaN(all[x - 1]?.last ?? NaN) ? low : all[x - 1].last;
    const top = Math.round(yOf(Math.max(high, joined)));
    pen.fillStyle = theme.running;
    pen.fillRect(x, top - 1, 1, Math.round(yOf(Math.min(low, joined))) - top + 2);
  });

  pen.font = `11px ${theme.sans}`;
  pen.textAlign = "right";
  pen.fillStyle = theme.faint;
  pen.strokeStyle = theme.panel;
  pen.lineWidth = 3;
  pen.lineJoin = "round";
  const labels = !drawn.length ? [] : most > least ? [[most, 13], [least, height - 5]] : [[most, height / 2 - 5]];
  for (const [number, y] of labels) {
    pen.strokeText(label(number), surface.width - barWidth - 4, y);
    pen.fillText(label(number), surface.width - barWidth - 4, y);
  }
}

/** @type {Surface} */
export const surface = new Surface("plot", paint);

surface.canvas.addEventListener("pointerdown", (down) => down.button || (scrub(down), drag(down, scrub)));
surface.canvas.addEventListener("wheel", turnWheel, { passive: false });
on(["series", "gaps", "axis"], surface.invalidate);
