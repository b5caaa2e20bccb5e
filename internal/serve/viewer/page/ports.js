// The selected node's ports and scripts, with what their entries held when it ran and what it wrote.

import { visit } from "./cursor.js";
import { button, byId, element, fill, setText } from "./dom.js";
import { followEntry } from "./entry.js";
import { count, visible } from "./format.js";
import { store } from "./store.js";
import { showValue } from "./value.js";

/** @typedef {{value: unknown, known: boolean}} Held */
/** @typedef {{attr: string, key: string, entry: string, found?: Held, wrote?: Held, maybe?: boolean}} Access */
/** @typedef {{tick: number, event: string, status?: string, entries: Access[]}} Call */
/** @typedef {{attrs: {name: string, text: string}[], calls: Call[], omitted?: number, unknown?: string}} Ports */

/** @type {Record<string, string>} */
const deeds = { start: "started", running: "ran on", halt: "was halted", guard: "was decided by a guard", fault: "faulted" };

/** @type {Call[]} */
let shown = [];

/** @param {Ports} ports */
export function showPorts({ attrs, calls, omitted = 0, unknown = "" }) {
  const met = calls.filter((call) => call.entries.length);
  const isLast = (/** @type {Call} */ call) => call === met.at(-1);
  const said = (/** @type {Call} */ call) => JSON.stringify(call.entries);
  // A start adds nothing if the node still finds the same.
  shown = met.filter((call) => isLast(call) || call.tick === met.at(-1)?.tick || said(call) !== said(met[met.length - 1]));
  const mayNameEntries = attrs.some(({ text }) => text.includes("{")) || unknown.includes("sampled");
  const hint = omitted && met.length ? `It ran ${count(omitted + calls.length)} times in that tick, and these are the last.` : mayNameEntries ? unknown : "";

  const shape = shown.map(({ event, entries }) => [event, entries.map((e) => [e.attr, e.entry, e.maybe, e.found?.known, e.wrote?.known, showsFound(e)])]);
  fill(byId("ports"), [store.selected, attrs, shape, hint], () => [
    ...(hint ? [element("p", "hint", hint)] : []),
    ...(shown.length ? shown.toReversed().flatMap((_, i) => callRows(shown.length - 1 - i, attrs, i === 0)) : attrs.map((attr) => attrRow(attr, []))),
  ]);
  byId("ports-part").hidden = !attrs.length && !shown.length;
  for (const update of updates) update();
}

/** What changes with each live tick is set in place, so that a link outlasts a click. @type {(() => void)[]} */
let updates = [];

/** An entry that was not set before a node wrote it is an output, and there is nothing to say of its past. @param {Access} access */
const showsFound = ({ found, wrote, maybe }) => found !== undefined && !(wrote && !maybe && found.known && found.value == null);

/** @param {number} index of the call @param {Ports["attrs"]} attrs @param {boolean} isNewest it lists the literals too */
function callRows(index, attrs, isNewest) {
  if (isNewest) updates = [];
  const { event, entries } = shown[index];
  const tick = Object.assign(button("link", () => visit(shown[index].tick)), { title: "Go to this tick" });
  updates.push(() => setText(tick, shown[index] ? `tick ${count(shown[index].tick)}` : ""));
  const rows = [...attrs, { name: "", text: "" }].flatMap((attr) => {
    const own = entries.flatMap((access, i) => (access.attr === attr.name ? [accessOf(index, i, attr.text)] : []));
    return own.length || (isNewest && attr.name) ? [attrRow(attr, own)] : [];
  });
  return [element("p", "hint", `When it ${deeds[event]} at `, tick), ...rows];
}

/** @param {Ports["attrs"][0]} attr @param {HTMLElement[]} accesses */
function attrRow({ name, text }, accesses) {
  const isOnlyKey = accesses.length === 1 && accesses[0].matches(".only");
  const written = isOnlyKey || !text ? [] : [element("span", "", visible(text.trim().replace(/\s*\n\s*/g, " ")))];
  return element("div", "row", element("span", "key", visible(name || "with no port")), ...written, ...accesses);
}

/** @param {number} index of the call @param {number} place among its entries @param {string} text of the attribute */
function accessOf(index, place, text) {
  const access = shown[index].entries[place];
  const isOnlyKey = /^\s*\{[^{}]*\}\s*$/.test(text);
  const name = button("link", () => followEntry(access.entry), visible(isOnlyKey ? text.trim() : access.key));
  name.title = `Follow ${visible(access.entry)}`;
  const made = element("span", isOnlyKey ? "access only" : "access", name);
  /** @param {string} words @param {"found"|"wrote"} side */
  const add = (words, side) => {
    const value = access[side]?.known ? element("b", "") : element("i", "faint", side === "wrote" ? "a value that is not known" : "not known");
    if (access[side]?.known) updates.push(() => shown[index] && showValue(value, shown[index].entries[place][side]?.value));
    else value.title = "Another write followed in the same tick, or ticks are missing. The blackboard shows the end of the tick.";
    made.append(element("span", "faint", words), value);
  };
  if (showsFound(access)) add(" = ", "found");
  if (access.maybe) made.append(element("i", "faint", " may have been written"));
  else if (access.wrote) add(" wrote ", "wrote");
  else if (!access.found) made.append(element("span", "faint", " not written"));
  return made;
}
