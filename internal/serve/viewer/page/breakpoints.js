// A simulation's breakpoints: their list, and the banner that says why the run stopped.

import * as api from "./api.js";
import { button, byId, element, fill, setText } from "./dom.js";
import { select } from "./folding.js";
import { count, visible } from "./format.js";
import { order } from "./session.js";
import { on, store } from "./store.js";

/** @import {Breakpoint} from "./types.js" */

const breakpoints = () => store.status.simulation?.breakpoints ?? [];

/** Finds one on the selected node. @param {Breakpoint["when"]} when */
export const nodeBreakpoint = (when) => breakpoints().find((b) => b.node?.uid === store.selected && b.when === when);

/** @param {Breakpoint["when"]} when */
export function toggleNodeBreakpoint(when) {
  const id = nodeBreakpoint(when)?.id;
  return order(id ? { action: "unbreak", id } : { action: "break", uid: store.selected, when });
}

/** @param {Breakpoint} breakpoint */
function row({ id, node, when, expression, remark }) {
  const words = visible(node ? `${node.name} ${when === "ticked" ? "is ticked" : when}` : `${expression} becomes true`);
  const remove = Object.assign(button("plain", () => order({ action: "unbreak", id }), "Remove"), { ariaLabel: `Remove: ${words}` });
  return element("li", "", element("span", "", words, remark ? element("small", "", `Cannot tell: ${visible(remark)}`) : ""), remove);
}

const field = /** @type {HTMLInputElement} */ (byId("stop-expression"));
byId("new-breakpoint").addEventListener("submit", async (event) => {
  event.preventDefault();
  const mistake = await api.control({ action: "break", expression: field.value }).then(() => "", (error) => error.message);
  setText(byId("expression-mistake"), mistake);
  if (!mistake) field.value = "";
});

/** The run and the tick of the last stop, so that each stop selects its node once. */
let lastStop = "";

on(["status"], () => {
  const { can, tree, last, simulation } = store.status;
  const all = breakpoints();
  byId("breakpoints-button").hidden = !can.play;
  setText(byId("breakpoint-count"), all.length ? count(all.length) : "");
  byId("breakpoint-count").classList.toggle("troubled", all.some((b) => b.remark));
  fill(byId("breakpoint-list"), all, () => all.map(row));

  const hits = store.outage ? [] : (simulation?.hits ?? []);
  byId("stopped").hidden = !hits.length;
  for (const control of byId("stopped").querySelectorAll("button")) control.hidden = !can.play;
  if (!hits.length) return;
  setText(byId("stopped-why"), visible(`Stopped after tick ${count(last)}: ${hits.map((hit) => hit.why).join("; ")}.`));
  if (lastStop !== `${tree} ${last}`) select(hits.find((hit) => hit.uid)?.uid ?? 0);
  lastStop = `${tree} ${last}`;
});
