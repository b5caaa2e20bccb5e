// The blackboard after the tick. Rows are kept by key, so that one being edited outlasts live ticks.

import { parse } from "./api.js";
import { follow } from "./cursor.js";
import { byId, element, setText, toast } from "./dom.js";
import { count, shorten, valueText, visible } from "./format.js";
import { order } from "./session.js";
import { on, store } from "./store.js";

const mostRows = 200;
const list = byId("entries");
const filter = /** @type {HTMLInputElement} */ (byId("filter"));
const form = /** @type {HTMLFormElement} */ (byId("new-entry"));

/** @type {Map<string, {row: HTMLElement, field: HTMLInputElement}>} */
const rows = new Map();

/** At a breakpoint, the entries as they are in the middle of the tick. */
const heldEntries = () => (store.status.pausedAt && store.cursor >= store.status.last ? store.status.program?.held : undefined);

/** Text that is not JSON is a string. @param {string} key @param {string} text */
async function write(key, text) {
  let value = text;
  try {
    value = parse(text);
  } catch {}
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
  const name = Object.assign(element("span", "key", visible(key)), { title: key });
  const made = { row: element("div", "row", name, field), field };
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
    const { row, field } = rows.get(key) ?? newRow(key);
    if (!row.isConnected) above ? above.after(row) : list.prepend(row);
    above = row;
    row.classList.toggle("changed", written.has(key));
    field.readOnly = !store.status.can.set;
    const text = board.get(key) == null ? "" : valueText(board.get(key));
    if (field.value !== text && (field !== document.activeElement || field.readOnly)) {
      field.value = text;
      field.title = shorten(text, 1000);
    }
  }

  filter.hidden = all.length < 8 && !wanted;
  setText(byId("held"), heldEntries() ? "As it is at the breakpoint." : "");
  form.hidden = !store.status.can.set;
  const hidden = matching.length - keys.size;
  const none = store.status.withheld?.entries ?? "No entries.";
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
on(["moment", "run", "status"], show);
