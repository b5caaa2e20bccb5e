// The whole tree in small, shown while part of it is off the screen.

import { drag } from "./dom.js";
import { paintBlocks } from "./paint-tree.js";
import { store } from "./store.js";
import { Surface } from "./surface.js";
import { theme } from "./theme.js";

/** @import {Rect} from "./types.js" */

const inset = 6;

/**
 * Returns a function to call when the camera or the marks have changed.
 * @param {Surface} screen @param {import("./camera.js").Camera} camera @param {() => void} onMove
 */
export function startMinimap(screen, camera, onMove) {
  const map = new Surface("minimap", paint);
  const scales = () => [(map.width - 2 * inset) / store.layout.width, (map.height - 2 * inset) / store.layout.height];

  // The blocks are kept as a picture, since panning does not change them.
  const picture = document.createElement("canvas");
  /** @type {unknown[]} */
  let pictured = [];

  function paint() {
    const { pen } = map;
    const [sx, sy] = scales();
    const place = (/** @type {Rect} */ r) => ({ x: inset + r.x * sx, y: inset + r.y * sy, w: r.w * sx, h: r.h * sy });
    const subject = [store.layout, store.marks, theme.edge, map.canvas.width];
    if (subject.some((part, i) => part !== pictured[i])) {
      pictured = subject;
      Object.assign(picture, { width: map.canvas.width, height: map.canvas.height });
      const brush = /** @type {CanvasRenderingContext2D} */ (picture.getContext("2d"));
      brush.scale(devicePixelRatio, devicePixelRatio);
      paintBlocks(brush, store.layout.boxes, place);
    }
    pen.drawImage(picture, 0, 0, map.width, map.height);
    const { x, y, w, h } = place({ ...camera.toLayout(0, 0), w: screen.width / camera.scaleX, h: screen.height / camera.scaleY });
    pen.strokeStyle = theme.ink;
    pen.strokeRect(x, y, Math.max(w, 2), Math.max(h, 2));
  }

  /** @param {PointerEvent} event */
  function goTo(event) {
    const { x, y } = map.point(event);
    const [sx, sy] = scales();
    camera.centre((x - inset) / sx, (y - inset) / sy);
    camera.pan(0, 0);
    onMove();
  }
  map.canvas.addEventListener("pointerdown", (down) => (goTo(down), drag(down, goTo)));

  return () => {
    const { x, y, w, h } = camera.toScreen({ x: 0, y: 0, w: store.layout.width, h: store.layout.height });
    map.canvas.hidden = !store.layout.boxes.length || (x >= 0 && y >= 0 && x + w <= screen.width && y + h <= screen.height);
    map.invalidate();
  };
}
