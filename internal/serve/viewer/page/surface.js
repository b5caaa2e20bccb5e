import { byId } from "./dom.js";
import { on } from "./store.js";

/** A Surface is a canvas, measured in CSS pixels, that repaints at most once a frame. */
export class Surface {
  width = 0;
  height = 0;
  #due = false;
  #painter;

  /** @param {string} id @param {(surface: Surface) => void} painter @param {() => void} [onResize] */
  constructor(id, painter, onResize) {
    this.canvas = /** @type {HTMLCanvasElement} */ (byId(id));
    this.pen = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
    this.#painter = painter;
    new ResizeObserver(() => {
      this.width = this.canvas.clientWidth;
      this.height = this.canvas.clientHeight;
      onResize?.();
      this.paint();
    }).observe(this.canvas);
    on(["theme"], this.invalidate);
  }

  invalidate = () => {
    if (this.#due) return;
    this.#due = true;
    requestAnimationFrame(() => {
      this.#due = false;
      this.paint();
    });
  };

  paint() {
    const { canvas, pen } = this;
    const [width, height] = [this.width, this.height].map((size) => Math.round(size * devicePixelRatio));
    if (!width || !height) return;
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    pen.reset();
    pen.scale(devicePixelRatio, devicePixelRatio);
    this.#painter(this);
  }

  /** Returns where a pointer is, from the canvas's corner. @param {MouseEvent} event */
  point(event) {
    const { left, top } = this.canvas.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top };
  }
}

/**
 * Cuts text to a width in the pen's font.
 * @param {CanvasRenderingContext2D} pen @param {string} text @param {number} room
 */
export function fitText(pen, text, room) {
  const width = pen.measureText(text).width;
  if (width <= room) return text;
  const letters = [...text];
  for (let keep = Math.floor((letters.length * room) / width); keep > 0; keep--) {
    const cut = `${letters.slice(0, keep).join("")}…`;
    if (pen.measureText(cut).width <= room) return cut;
  }
  return "";
}
