// The tree's pane: panning, zooming and clicking.

import { Camera } from "./camera.js";
import { drag, wheelPixels } from "./dom.js";
import { pick, selectedInSight, toggleFold } from "./folding.js";
import { nameOf } from "./format.js";
import { looks } from "./marks.js";
import { startMinimap } from "./minimap.js";
import { foldTag } from "./paint-node.js";
import { paintTree } from "./paint-tree.js";
import { on, store } from "./store.js";
import { Surface } from "./surface.js";

/** @import {Rect} from "./types.js" */

/** @type {import("./placement.js").Card[]} */
export let cards = [];

/** @type {Surface} */
export const surface = new Surface("tree", () => (cards = paintTree(surface, camera)), () => camera.fitted && fit());
export const camera = new Camera(surface, () => store.layout);
const refreshMinimap = startMinimap(surface, camera, moved);

function moved() {
  surface.invalidate();
  refreshMinimap();
}

export const fit = () => (camera.fit(), moved());

/** @param {number} factor */
export const zoom = (factor) => (camera.zoomBy(factor), moved());

/** @param {number} dx @param {number} dy */
export const pan = (dx, dy) => (camera.pan(dx, dy), moved());

/** Finds the node under a pointer, or the tag of a folded one. @param {MouseEvent} event */
function hit(event) {
  const { x, y } = surface.point(event);
  const holds = (/** @type {Rect} */ r) => x >= r.x - 2 && x <= r.x + r.w + 2 && y >= r.y - 2 && y <= r.y + r.h + 2;
  const card = cards.findLast(({ box, rect }) => holds(rect) || (store.folded.has(box.uid) && holds(foldTag(box.uid, rect))));
  if (card) return { uid: card.box.uid, tag: !holds(card.rect) };
  return { uid: store.layout.boxes.find((box) => holds(camera.toScreen(box)))?.uid ?? 0, tag: false };
}

const { canvas } = surface;

canvas.addEventListener("pointerdown", (down) => {
  if (down.button > 1 || !down.isPrimary) return;
  let last = down;
  drag(
    down,
    (move) => {
      if (last === down && Math.hypot(move.clientX - down.clientX, move.clientY - down.clientY) < 4) return;
      pan(move.clientX - last.clientX, move.clientY - last.clientY);
      last = move;
    },
    () => {
      if (last !== down) return;
      const { uid, tag } = hit(down);
      if (tag) toggleFold((lastFolded = uid));
      else pick(uid);
    },
  );
});

// A double click folds, and undoes the selection that its first click made.
let selectedBefore = 0;
canvas.addEventListener("mousedown", (event) => event.detail === 1 && (selectedBefore = store.selected));
canvas.addEventListener("dblclick", (event) => {
  const { uid } = hit(event);
  if (uid && store.outline.node(selectedBefore)) pick(selectedBefore);
  toggleFold((lastFolded = uid));
});

canvas.addEventListener("pointermove", (event) => {
  if (event.buttons) return;
  const { uid } = hit(event);
  const did = store.marks.get(uid)?.map((mark) => looks[mark].words).join(", ");
  canvas.classList.toggle("pointing", uid > 0);
  canvas.title = uid ? nameOf(store.outline.node(uid)) + (did ? `: ${did}` : "") : "";
});

canvas.addEventListener(
  "wheel",
  (event) => {
    event.preventDefault();
    const { dx, dy } = wheelPixels(event);
    const { x, y } = surface.point(event);
    if (Math.abs(dx) > Math.abs(dy)) camera.pan(-dx, 0);
    else camera.zoomBy(Math.exp(-dy * (event.ctrlKey ? 0.01 : 0.0025)), x, y); // a pinch comes with ctrlKey
    moved();
  },
  { passive: false },
);

// After a fold, the node under the pointer, or else the selected one, stays where it was on the screen.
let lastFolded = 0;
let previous = { boxes: store.boxes, direction: "" };
on(["layout"], () => {
  const anchor = lastFolded || [selectedInSight(), ...store.outline.ancestors(store.selected)].find((uid) => previous.boxes.has(uid) && store.boxes.has(uid)) || 1;
  lastFolded = 0;
  const [was, is] = [previous.boxes.get(anchor), store.boxes.get(anchor)];
  if (camera.fitted || !was || !is || previous.direction !== store.layout.direction) {
    camera.fit();
  } else {
    const before = camera.toScreen(was);
    camera.zoomBy(1);
    const after = camera.toScreen(is);
    camera.pan(before.x - after.x, before.y - after.y);
  }
  previous = { boxes: store.boxes, direction: store.layout.direction };
  moved();
});

on(["reveal"], () => {
  const box = store.boxes.get(store.selected);
  if (box) camera.reveal(box);
  moved();
});

on(["moment", "selection", "matches", "status"], moved);
