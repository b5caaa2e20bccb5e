// The selected node's controls: a mock's result, an event, breakpoints and forced results.

import { whyReadOnly } from "./access.js";
import { nodeBreakpoint, toggleNodeBreakpoint } from "./breakpoints.js";
import { follow } from "./cursor.js";
import { button, byId, element, fill } from "./dom.js";
import { focusSending, sendingForm, takesEvents } from "./sending.js";
import { order } from "./session.js";
import { on, store } from "./store.js";

/** @param {boolean} after */
function hookOf(after) {
  const hook = store.status.hooks?.find((h) => h.uid === store.selected && Boolean(h.after) === after);
  return { stops: hook?.break ?? false, result: hook?.result === "SUCCESS" || hook?.result === "FAILURE" ? hook.result : "" };
}

/** @param {boolean} after @param {Partial<ReturnType<typeof hookOf>>} change */
function changeHook(after, change) {
  const { stops, result } = { ...hookOf(after), ...change };
  const place = { uid: store.selected, after };
  return order(stops || result ? { action: "hook", ...place, break: stops, ...(result && { result }) } : { action: "unhook", ...place });
}

const isMock = () => Boolean(store.status.can.mock) && store.mocks.has(store.selected);
const isGate = () => Boolean(store.status.can.mock) && store.triggers.has(store.selected);
const canStop = () => Boolean(store.status.can.play) && store.selected > 0;
const canHook = () => Boolean(store.status.can.hooks) && store.selected > 0;

export function toggleBreakpoint(after = false) {
  if (canStop()) return toggleNodeBreakpoint(after ? "ends" : "ticked");
  return canHook() && changeHook(after, { stops: !hookOf(after).stops });
}

/** Sets a mock's result or a gate's trigger, or else forces the node's. @param {string} result "" undoes it */
export function chooseResult(result) {
  if (takesEvents()) return result === "SUCCESS" && focusSending();
  if (isMock() || isGate()) order({ action: "mock", uid: store.selected, status: result });
  else if (canHook() && result !== "RUNNING") changeHook(false, { result });
  else return;
  follow();
}

/** @param {string} id @param {string} title @param {[label: string, pressed: boolean, act: () => void][]} choices */
function group(id, title, choices) {
  const buttons = choices.map(([label, pressed, act]) => Object.assign(button("", act, label), { ariaPressed: String(pressed) }));
  const row = Object.assign(element("div", "choices", ...buttons), { id, role: "group", ariaLabel: title });
  return element("div", "part", element("h3", "", title), row);
}

/** @param {string} id @param {string} title @param {string} chosen @param {string} none the label of no choice @param {string[]} labels */
function results(id, title, chosen, none, labels) {
  return group(id, title, [none, ...labels].map((label) => {
    const result = label === none ? "" : label.toUpperCase();
    return [label, result === chosen, () => chooseResult(result)];
  }));
}

/** @param {string} chosen */
function trigger(chosen) {
  const choices = [["Scenario", ""], ["True", "SUCCESS"], ["False", "FAILURE"]];
  const part = group("trigger", "Trigger", choices.map(([label, result]) => [label, result === chosen, () => chooseResult(result)]));
  part.append(element("p", "hint", `True means that ${store.triggers.get(store.selected)}.`));
  return part;
}

const moments = /** @type {const} */ ([["Is ticked", "ticked"], ["Starts", "starts"], ["Ends", "ends"]]);

/** @returns {Parameters<typeof group>[2]} */
const stops = () => moments.map(([label, when]) => [label, Boolean(nodeBreakpoint(when)), () => toggleNodeBreakpoint(when)]);

on(["selection", "status"], () => {
  const { selected, status, outline } = store;
  const [before, after] = [hookOf(false), hookOf(true)];
  const mocked = status.mocks?.[selected] ?? "";
  const notAfter = status.withheld?.afterHooks;
  fill(byId("steering"), [selected, isMock(), canHook(), mocked, before, after, notAfter, isGate(), takesEvents(), store.events.get(selected), stops(), whyReadOnly()], () => {
    if (whyReadOnly()) return [element("p", "part hint", whyReadOnly())];
    const groups = [];
    if (isGate()) groups.push(trigger(mocked));
    if (takesEvents()) groups.push(sendingForm());
    if (isMock()) {
      const mayRun = outline.node(selected)?.category !== "Condition";
      groups.push(results("mock", "Mock result", mocked, "Scenario", ["Success", "Failure", ...(mayRun ? ["Running"] : [])]));
    } else if (canHook()) {
      groups.push(results("force", "Forced result", before.result, "None", ["Success", "Failure"]));
    }
    if (canHook()) {
      const breakpoints = group("break", "Breakpoint", (notAfter ? [false] : [false, true]).map((isAfter) => {
        return [isAfter ? "After" : "Before", hookOf(isAfter).stops, () => toggleBreakpoint(isAfter)];
      }));
      if (notAfter) breakpoints.append(element("p", "hint", notAfter));
      groups.push(breakpoints);
    }
    if (canStop()) groups.push(group("break", "Stop when it", stops()));
    return groups;
  });
});
