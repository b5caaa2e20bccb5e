// The selected node: what it did and why, its ports and its line in the file.

import * as api from "./api.js";
import { byId, element, fill, setText, toast } from "./dom.js";
import { showExcerpt } from "./excerpt.js";
import { nameOf, visible } from "./format.js";
import { badge, looks } from "./marks.js";
import { newest } from "./newest.js";
import { showPorts } from "./ports.js";
import { on, store } from "./store.js";
import { showAnswer } from "./why.js";

/** @import {Details} from "./types.js" */

/** @type {Details} */
const noDetails = { answer: { lines: [], places: [] }, ports: { attrs: [], calls: [] } };
let detailed = 0;

const loadDetails = newest(async () => {
  const { selected, moment, outline } = store;
  if (!selected) return;
  const details = await api.details(selected, moment?.tick.tick ?? 0);
  if (selected === store.selected && outline === store.outline) showDetails(details);
});

/** @param {Details} details */
function showDetails({ answer, excerpt, ports }) {
  showAnswer(answer);
  showExcerpt(excerpt, store.outline.node(store.selected)?.line);
  showPorts(ports);
}

/** Takes the keyboard to a part of the panel. @param {"ports"|"source"} name */
export function focusPart(name) {
  const part = byId(`${name}-part`);
  if (!store.selected) toast("Select a node first, with ↑ or ↓.");
  else if (part.hidden) toast(`There is nothing to show of this node's ${name}.`);
  else part.focus();
}

/** @param {string} place */
const withoutFolder = (place) => place.replace(/^.*[\\/]/, "");

on(["selection", "moment"], () => {
  const { selected, outline, marks, moment } = store;
  const node = outline.node(selected);
  byId("node").hidden = !node;
  if (!node) return;
  if (detailed !== selected) showDetails(noDetails);
  detailed = selected;

  setText(byId("node-name"), nameOf(node));
  const facts = [node.type !== node.name && node.type, node.subtree, node.category !== node.type && node.category];
  facts.push(node.stand_in && `simulated as ${node.stand_in}`, node.path !== node.name && node.path);
  setText(byId("node-facts"), visible(facts.filter(Boolean).join(" · ")));
  const place = visible(`${node.file ?? ""}${node.line ? `, line ${node.line}` : ""}`);
  setText(byId("place"), place.length > 40 ? withoutFolder(place) : place);
  byId("place").title = place;
  byId("source-part").hidden = !node.file;

  const did = marks.get(selected);
  fill(byId("node-marks"), [did, !moment], () =>
    did?.map((mark) => element("span", `chip ${looks[mark].tone}`, badge(mark), looks[mark].words)) ??
    (moment ? [element("span", "chip", "not ticked")] : []),
  );
  loadDetails();
});
