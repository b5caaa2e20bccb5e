// Steps to an event, or to a tick at which an expression holds.

import * as api from "./api.js";
import { isBundled } from "./bundle.js";
import { seek } from "./cursor.js";
import { byId, setText, toast } from "./dom.js";
import { count, nameOf, visible } from "./format.js";
import { on, store } from "./store.js";

/** @typedef {{tick: number, goesOn: number, lost: number, unknown: number, firstUnknown: number, reason: string, caveat?: string}} Finding */

/** @param {number} step */
const laterOrEarlier = (step) => (step > 0 ? "later" : "earlier");

/**
 * Goes to the next or previous event of a kind: of the selected node, if there is one.
 * @param {"halt"|"failure"|"fault"|"overrun"} what @param {1|-1} step
 */
export async function jump(what, step) {
  const { cursor, selected, outline } = store;
  if (!cursor) return;
  const anyones = what === "failure" ? " of an action" : "";
  const whose = selected ? ` ${what === "overrun" ? "in a tick of" : "of"} ${nameOf(outline.node(selected))}` : anyones;
  try {
    const { tick, caveat = "" } = await api.next(cursor, step, what, selected);
    if (tick) await seek(tick);
    else toast(`No ${laterOrEarlier(step)} ${what}${whose} was recorded. ${visible(caveat)}`);
  } catch (error) {
    toast(/** @type {Error} */ (error).message);
  }
}

const panel = /** @type {HTMLDetailsElement} */ (byId("finder"));
const field = /** @type {HTMLInputElement} */ (byId("expression"));

/** @type {AbortController|null} */
let searching = null;
let lastSought = "";

/** @param {string} text */
function report(text, isMistake = false) {
  setText(byId("finding"), text.split("\n").map(visible).join("\n"));
  byId("finding").classList.toggle("mistake", isMistake);
  byId("cancel-search").hidden = !searching;
  if (text) byId("outcome").scrollIntoView({ block: "nearest" });
}

/** @param {string} why */
function cancel(why) {
  searching?.abort();
  searching = null;
  report(why);
}

export function editExpression() {
  panel.open = true;
  field.focus();
  field.select();
}

/** A new expression is tried on this tick too. @param {1|-1} step */
export async function seekExpression(step) {
  const expression = field.value.trim();
  if (!expression || !store.cursor) return editExpression();
  panel.open = true;
  cancel("");
  const { signal } = (searching = new AbortController());
  const from = store.cursor + (expression === lastSought ? step : 0);
  try {
    const found = await searchFrom(from, expression, step, signal);
    searching = null;
    lastSought = expression;
    report(describe(found, step));
    if (found.tick) await seek(found.tick);
  } catch (error) {
    if (signal.aborted) return;
    searching = null;
    report(/** @type {Error} */ (error).message, true);
  }
}

/**
 * The server searches for a short while at a time. This adds up its answers.
 * @param {number} from @param {string} expression @param {number} step @param {AbortSignal} signal
 */
async function searchFrom(from, expression, step, signal) {
  let found = await api.search({ expression, from, step }, signal);
  while (found.goesOn) {
    signal.throwIfAborted(); // an answer may have been on its way
    report(`Searching, at tick ${count(found.goesOn)}…`);
    const more = await api.search({ expression, from: found.goesOn, step }, signal);
    const { firstUnknown, reason } = found.unknown ? found : more;
    found = { ...more, firstUnknown, reason, lost: found.lost + more.lost, unknown: found.unknown + more.unknown };
  }
  signal.throwIfAborted();
  return found;
}

/** @param {number} n */
const ticks = (n) => `${count(n)} ${n === 1 ? "tick" : "ticks"}`;

/** @param {Finding} found @param {number} step */
function describe({ tick, lost, unknown, firstUnknown, reason, caveat }, step) {
  const none = `It ${lost || unknown || caveat ? "is not seen to hold in any" : "holds in no"} ${laterOrEarlier(step)} tick.`;
  return [
    tick ? `It holds in tick ${count(tick)}.` : none,
    unknown && `The recording cannot say for ${ticks(unknown)} on the way. For tick ${count(firstUnknown)}, ${reason}.`,
    lost && `The recording lacks ${ticks(lost)} on the way.`,
    caveat,
  ].filter(Boolean).join(" ");
}

if (isBundled) Object.assign(field, { readOnly: true, placeholder: "Expressions need bt view" });
field.addEventListener("keydown", (event) => event.key === "Enter" && seekExpression(event.shiftKey ? -1 : 1));
field.addEventListener("input", () => cancel(""));
byId("cancel-search").addEventListener("click", () => cancel("The search was cancelled."));
addEventListener(
  "keydown",
  (event) => {
    if (event.key !== "Escape" || !searching) return;
    event.stopPropagation(); // it would close the selected node too
    cancel("The search was cancelled.");
  },
  { capture: true },
);
on(["run"], () => cancel(""));
