// Finds a tick or a time in an exported page. It takes the commonest of the forms that the server does.

import { RequestError } from "./api.js";
import { lastAtOrBefore } from "./format.js";

/** @import {Index} from "./bundle.js" */

/** @type {Record<string, number>} */
const units = { h: 3600, m: 60, s: 1, ms: 0.001 };

/** Returns a value for each tick, in order, and the one to look for among them. @param {Index} index @param {string} text @returns {[any[], any]} */
function scaleOf({ numbers, times, clocks }, text) {
  if (/^\d{1,9}$/.test(text)) return [numbers, Number(text)];
  if (/^(\d+(\.\d+)?(h|ms|m|s))+$/.test(text)) {
    const seconds = [...text.matchAll(/([\d.]+)([a-z]+)/g)].reduce((sum, [, amount, unit]) => sum + Number(amount) * units[unit], 0);
    const microseconds = (/** @type {number} */ time) => Math.round(time * 1e6);
    return [times.map(microseconds), microseconds(seconds)];
  }
  const [, date, hour, minute, second = "00", fraction = "", zone] =
    /^(?:(\d{4}-\d\d-\d\d)[ T])?(\d\d?):(\d\d)(?::(\d\d)(?:\.(\d+))?)? ?([+-]\d\d:\d\d)?$/.exec(text) ?? [];
  if (!hour) throw new RequestError(`"${text}" is no tick or time; give a tick's number, 90s from the start, 14:03:22.5 or 2026-01-31 14:03:22`);
  if (!clocks) throw new RequestError("the recording does not say when it was made; give a tick, or a time from the start such as 90s");
  const instants = clocks.map((clock) => Date.parse(clock.replace(" ", "T").replace(" ", "")));
  const time = `${hour.padStart(2, "0")}:${minute}:${second}.${fraction.padEnd(3, "0").slice(0, 3)}${zone ?? clocks[0].slice(-6)}`;
  const day = 24 * 3600 * 1000;
  const sought = Date.parse(`${date ?? clocks[0].slice(0, 10)}T${time}`);
  if (date) return [instants, sought];
  const soonest = sought + Math.ceil((instants[0] - sought) / day) * day;
  if (soonest + day <= instants[instants.length - 1]) throw new RequestError(`${text} is ambiguous in this page; add the date`);
  return [instants, soonest];
}

/** Returns the last tick at or before a moment. @param {Index} index @param {string} text */
export function findTick(index, text) {
  const { numbers, clocks, gaps } = index;
  const [scale, sought] = scaleOf(index, text);
  const at = lastAtOrBefore(scale, sought);
  if (at < 0 || !(sought <= scale.at(-1))) {
    const times = clocks ? `, from ${clocks[0]} to ${clocks.at(-1)}` : "";
    throw new RequestError(`${scale === numbers ? "tick " : ""}${text} is outside this page, which has ticks ${numbers[0]} to ${numbers.at(-1)}${times}`);
  }
  if (scale[at] !== sought && gaps.some(([from]) => from === numbers[at] + 1)) {
    throw new RequestError(`${text} was not recorded: it falls in a gap, and the trace goes on at tick ${numbers[at + 1]}`);
  }
  return numbers[at];
}
