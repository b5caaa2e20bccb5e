// The blackboard after the tick. Rows are kept by key, so that one being edited outlasts live ticks.

import { follow } from "./cursor.js";
import { button, byId, element, setText, toast } from "./dom.js";
import { followEntry } from "./entry.js";
import { count, shorten, valueText, visible } from "./format.js";
import { order } from "./session.js";
import { on, store } from "./store.js";
import { isStructure, readValue, showValue } from "./value.js";

const mostRows = 200;
const longestInField = 12;
const list = byId("entries");
const filter = /** @type {HTMLInputElement} */ (byId("filter"));
const form = /** @type {HTMLFormElement} */ (byId("new-entry"));

/** @type {Map<string, {row: HTMLElement, field: HTMLInputElement, whole: HTMLElement}>} */
const rows = new Map();

/** At a breakpoint, the entries as they are in the middle of the tick. */
const heldEntries = () => (store.status.pausedAt && store.cursor >= store.status.last ? store.status.program?.held : undefined);

/** @param {string} key @param {string} text */
async function write(key, text) {
  const value = readValue(text);
  if (!(await order({ action: "set", key, value }))) return false;
  const [name, shown] = [visible(key), shorten(valueText(value), 60)];
  toast(store.status.pausedAt && store.status.source === "instance" ? `${name} is ${shown} now.` : `${name} will be ${shown} from the next tick.`);
  follow();
  return true;
}

/** @param {string} key */
function newRow(key) {
  const field = Object.assign(element("input", "value"), { ariaLabel: key, spellcheck: false, placeholder: "unset" });
  field.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && !field.readOnly) write(key, field.value).then((taken) => taken && field.blur());
  });
  field.addEventListener("blur", show);
  const name = Object.assign(button("key link", () => followEntry(key), visible(key)), { title: "Follow this entry" });
  const whole = element("div", "");
  const made = { row: element("div", "row", name, field, whole), field, whole };
  rows.set(key, made);
  return made;
}

function show() {
  const board = new Map(Object.entries(heldEntries() ?? store.moment?.board ?? {}));
  const written = new Set(Object.keys(heldEntries() ? {} : (store.moment?.tick.set ?? {})));
  const all = [...new Set([...board.keys(), ...written])];
  const wanted = filter.value.trim().toLowerCase();
  const matching = all.filter((key) => key.toLowerCase().includes(wanted)).sort();
  const keys = new Set(matching.slice(0, mostRows));

  for (const [key, { row, field }] of rows) {
    if (keys.has(key) || field === document.activeElement) continue;
    rows.delete(key);
    row.remove();
  }
  /** @type {HTMLElement|undefined} */
  let above;
  for (const key of keys) {
    const { row, field, whole } = rows.get(key) ?? newRow(key);
    if (!row.isConnected) above ? above.after(row) : list.prepend(row);
    above = row;
    row.classList.toggle("changed", written.has(key));
    field.readOnly = !store.status.can.set;
    const text = board.get(key) == null ? "" : valueText(board.get(key));
    if (field.value !== text && (field !== document.activeElement || field.readOnly)) {
      field.value = text;
    }
    // A row stays long once it has been, so that the board holds still while ticks go by.
    if (text.length > longestInField || isStructure(board.get(key))) row.classList.add("long");
    whole.hidden = !row.matches(".long");
    if (!whole.hidden) showValue(whole, board.get(key), (part) => followEntry(key, part));
    row.classList.toggle("followed", key === store.entry?.key);
  }

  filter.hidden = all.length < 8 && !wanted;
  setText(byId("held"), heldEntries() ? "As it is at the breakpoint." : "");
  form.hidden = !store.status.can.set;
  const hidden = matching.length - keys.size;
  const none = store.status.withheld?.entries ?? (store.status.file?.isLog ? "Only statuses were recorded." : "No entries.");
  const hint = hidden ? `and ${count(hidden)} more: filter to see them` : wanted ? "No entry matches." : none;
  setText(byId("board-hint"), hidden || !keys.size ? hint : "");
  setText(byId("written"), written.size ? `${count(written.size)} written` : "");
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const fields = new FormData(form);
  if (await write(String(fields.get("key")).trim(), String(fields.get("value")))) form.reset();
});
filter.addEventListener("input", show);
on(["moment", "run", "status", "entry"], show);
