// The list of what the user has changed in a simulation.

import { follow } from "./cursor.js";
import { byId, element, fill, setText, toast } from "./dom.js";
import { count, visible } from "./format.js";
import { order } from "./session.js";
import { on, store } from "./store.js";

/** @import {Edit} from "./types.js" */

const edits = () => store.status.simulation?.edits ?? [];

/** @param {Edit} edit */
function describe({ key, value, event, node, trigger, result }) {
  if (event) return `The event ${key} is sent${value === "null" ? "" : ` with ${value}`}`;
  if (!node) return `${key} = ${value}`;
  if (!result) return `${node.name} follows the scenario again`;
  return trigger ? `The trigger of ${node.name} is ${result === "SUCCESS"}` : `${node.name} returns ${result}`;
}

/** @param {Edit} edit */
function row(edit) {
  const when = element("span", "faint", `Tick ${count(edit.tick)}${edit.tick > store.status.last ? ", to come" : ""}`);
  const remark = edit.remark ? element("small", "", `No effect: ${visible(edit.remark)}`) : "";
  return element("li", "", element("span", "", visible(describe(edit)), remark), when);
}

on(["status"], () => {
  const { last, can } = store.status;
  const all = edits();
  byId("edits-button").hidden = !all.length;
  if (!all.length) byId("edits").hidePopover();
  setText(byId("edit-count"), count(all.length));
  byId("edit-count").classList.toggle("troubled", all.some((edit) => edit.remark));
  fill(byId("edit-list"), [all, all.findIndex((edit) => edit.tick > last)], () => all.map(row));
  byId("hasten").hidden = !can.play || !all.some((edit) => edit.tick > last + 1);
  byId("forget").hidden = !can.play;
});

on(["run"], () => {
  if (!edits().some((edit) => edit.tick >= store.status.last)) return;
  const trouble = edits().some((edit) => edit.remark) ? " Some have no effect." : "";
  toast(`Your edits are kept, and are made at their ticks.${trouble} Press Y to see them.`);
});

byId("hasten").addEventListener("click", () => order({ action: "hasten" }).then(follow));
byId("forget").addEventListener("click", () => order({ action: "forget" }));
