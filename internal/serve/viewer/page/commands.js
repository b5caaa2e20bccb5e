// Every command, with its keys. The keyboard, the buttons (by data-key) and the help all come from this table.

import { copyLink } from "./address.js";
import { follow, seek, stepBy } from "./cursor.js";
import { byId, element } from "./dom.js";
import { focusEntries, goToChange, goToWrite, leaveEntry } from "./entry.js";
import { editExpression, jump, seekExpression } from "./finder.js";
import { foldIdle, pick, selectedInSight, selectRow, toggleFold, turn, unfoldAll } from "./folding.js";
import { focusGoTo } from "./go-to.js";
import { focusPart } from "./node.js";
import { isPopoverOpen, togglePopover } from "./popover.js";
import { settleLapsed } from "./program.js";
import { focusSearch } from "./search.js";
import { saveScenario } from "./session.js";
import { chooseResult, toggleBreakpoint } from "./steering.js";
import { store } from "./store.js";
import { switchTheme } from "./theme.js";
import { zoomTime } from "./timeline.js";
import { forward, playOrPause, restart } from "./transport.js";
import { fit, pan, zoom } from "./tree.js";

const help = /** @type {HTMLDialogElement} */ (byId("help"));
const stride = 120; // pixels

/** @typedef {[key: string, run: () => unknown]} Binding */

/** @type {Record<string, [words: string, ...Binding[]][]>} */
const commands = {
  Time: [
    ["Play or pause; continue from a breakpoint", ["Space", playOrPause]],
    ["Previous, next tick; step from a breakpoint", ["←", () => stepBy(-1)], ["→", forward]],
    ["Back, forward 100 ticks", ["PageUp", () => seek(store.cursor - 100)], ["PageDown", () => seek(store.cursor + 100)]],
    ["First tick; last tick, and follow", ["Home", () => seek(store.status.first)], ["End", follow]],
    ["Go to a tick or a time", ["g", focusGoTo]],
    ["Zoom the timeline in, out", ["]", () => zoomTime(2)], ["[", () => zoomTime(1 / 2)]],
  ],
  Find: [
    ["Next, previous halt", ["h", () => jump("halt", 1)], ["H", () => jump("halt", -1)]],
    ["Next, previous failure of an action", ["f", () => jump("failure", 1)], ["F", () => jump("failure", -1)]],
    ["Next, previous fault", ["x", () => jump("fault", 1)], ["X", () => jump("fault", -1)]],
    ["Next, previous overrun", ["v", () => jump("overrun", 1)], ["V", () => jump("overrun", -1)]],
    ["Type an expression", ["q", editExpression]],
    ["Next, previous tick where it holds", ["m", () => seekExpression(1)], ["M", () => seekExpression(-1)]],
  ],
  Tree: [
    ["Select the previous, next node", ["↑", () => selectRow(-1)], ["↓", () => selectRow(1)]],
    ["Select none", ["Esc", () => pick(0)]],
    ["Go to the node's ports, its source", ["p", () => focusPart("ports")], ["P", () => focusPart("source")]],
    ["Search", ["/", focusSearch]],
    ["Fold or unfold the node", ["Enter", () => toggleFold(selectedInSight())]],
    ["Fold idle branches; unfold all", ["i", () => foldIdle().then(fit)], ["u", () => unfoldAll().then(fit)]],
    ["Zoom in, out; fit", ["+", () => zoom(1.5)], ["-", () => zoom(1 / 1.5)], ["0", fit]],
    ["Pan", ["w", () => pan(0, stride)], ["a", () => pan(stride, 0)], ["s", () => pan(0, -stride)], ["d", () => pan(-stride, 0)]],
    ["Grow down or to the right", ["o", turn]],
  ],
  Entries: [
    ["Choose an entry to follow; follow none", ["e", focusEntries], ["E", leaveEntry]],
    ["Next, previous change", ["c", () => goToChange(1)], ["C", () => goToChange(-1)]],
    ["Go to the write of this value", ["j", goToWrite]],
  ],
  Steering: [
    ["Make the node succeed, fail, run; a trigger true, false", ["1", () => chooseResult("SUCCESS")], ["2", () => chooseResult("FAILURE")], ["3", () => chooseResult("RUNNING")]],
    ["Give it its own result back", ["4", () => chooseResult("")]],
    ["Breakpoint before, after the node", ["b", () => toggleBreakpoint(false)], ["B", () => toggleBreakpoint(true)]],
    ["Turn on the hooks that a page left; remove them", ["5", () => settleLapsed(true)], ["6", () => settleLapsed(false)]],
    ["List of breakpoints, and one on an expression", ["k", () => togglePopover("breakpoints")]],
    ["List of your edits", ["y", () => togglePopover("edits")]],
    ["Restart the simulation", ["r", restart]],
    ["Save it as a scenario", ["S", saveScenario]],
  ],
  Page: [
    ["Copy a link to this moment", ["l", copyLink]],
    ["Light or dark", ["t", switchTheme]],
    ["This help", ["?", () => help.showModal()]],
  ],
};

const bindings = new Map(Object.values(commands).flat().flatMap(([, ...keys]) => keys));

/** @type {Record<string, string>} */
const keyNames = { " ": "Space", ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", Escape: "Esc", "=": "+" };

/** @param {string} key */
const keyLabel = (key) => (/^[A-Z]$/.test(key) ? `Shift ${key}` : key.length === 1 ? key.toUpperCase() : key);

addEventListener("keydown", (event) => {
  const key = keyNames[event.key] ?? event.key;
  const target = /** @type {HTMLElement} */ (event.target);
  const shortcut = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
  if (shortcut || help.open || (key === "Esc" && isPopoverOpen())) return;
  // A field that was just hidden has the focus until the next frame.
  if (target.matches("input:not([type=range])") && target.checkVisibility()) return void (key === "Esc" && target.blur());
  if (target.matches("button, summary") && (key === "Space" || key === "Enter")) return;
  if (target.matches("[data-scrolls]") && (key === "↑" || key === "↓")) return;
  const run = bindings.get(key);
  if (!run) return;
  event.preventDefault();
  run();
});

// A button that the mouse pressed gives up the focus, so that Space goes on meaning play.
addEventListener("click", (event) => {
  if (event.detail && document.activeElement instanceof HTMLButtonElement && !help.open) document.activeElement.blur();
  if (event.target === help) help.close();
});

for (const button of document.querySelectorAll("button")) {
  const key = button.dataset.key;
  if (!key) continue;
  button.addEventListener("click", () => bindings.get(key)?.());
  button.ariaLabel = button.title;
  button.title += ` (${keyLabel(key)})`;
}

for (const [title, list] of Object.entries(commands)) {
  const rows = list.map(([words, ...keys]) =>
    element("div", "", element("span", "", words), ...keys.map(([key]) => element("kbd", "", keyLabel(key)))),
  );
  byId("keys").append(element("section", "", element("h3", "", title), ...rows));
}
