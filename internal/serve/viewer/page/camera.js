// Maps the layout to the screen.
//
// A large tree is far longer across its leaves than from root to leaf. Zooming out therefore stops shrinking
// the root-to-leaf axis once that fits the screen, and the whole tree shows as a fan in place of a thin line.

import { clamp } from "./format.js";

/** @import {Layout, Rect} from "./types.js" */

const margin = { side: 24, top: 20, bottom: 48 }; // the legend lies in the bottom one
const closest = 3;
const closestFit = 1.4;
const legibleZoom = 0.35;

export class Camera {
  zoom = 1;
  /** The screen's pixels per unit of the layout. */
  scaleX = 1;
  scaleY = 1;
  /** Where the layout's corner is on the screen. */
  x = 0;
  y = 0;
  /** It shows the whole tree, and goes on doing so when the tree or the window changes. */
  fitted = true;

  #screen;
  #layout;

  /** @param {{width: number, height: number}} screen @param {() => Layout} layout */
  constructor(screen, layout) {
    this.#screen = screen;
    this.#layout = layout;
  }

  /** Returns the scales at which the layout would fill each axis. */
  #filling() {
    const { width, height } = this.#layout();
    return {
      x: Math.max(1, this.#screen.width - 2 * margin.side) / Math.max(1, width),
      y: Math.max(1, this.#screen.height - margin.top - margin.bottom) / Math.max(1, height),
    };
  }

  /** @param {number} zoom */
  #setZoom(zoom) {
    const filling = this.#filling();
    const down = this.#layout().direction === "down";
    this.zoom = clamp(zoom, Math.min(filling.x, filling.y, 0.5), closest);
    const along = Math.max(this.zoom, Math.min(down ? filling.y : filling.x, down ? 0.7 : 1.1));
    [this.scaleX, this.scaleY] = down ? [this.zoom, along] : [along, this.zoom];
  }

  fit() {
    const { x, y } = this.#filling();
    const { width, height } = this.#layout();
    this.#setZoom(Math.min(x, y, closestFit));
    this.centre(width / 2, height / 2);
    this.fitted = true;
  }

  /** Puts a point of the layout in the middle of the screen. @param {number} x @param {number} y */
  centre(x, y) {
    this.x = this.#screen.width / 2 - x * this.scaleX;
    this.y = (this.#screen.height + margin.top - margin.bottom) / 2 - y * this.scaleY;
    this.fitted = false;
  }

  /** Moves the picture, but never wholly off the screen. @param {number} dx @param {number} dy */
  pan(dx, dy) {
    const kept = 60;
    const { width, height } = this.#layout();
    this.x = clamp(this.x + dx, kept - width * this.scaleX, this.#screen.width - kept);
    this.y = clamp(this.y + dy, kept - height * this.scaleY, this.#screen.height - kept);
    this.fitted = false;
  }

  /** Zooms about a point of the screen. @param {number} factor */
  zoomBy(factor, x = this.#screen.width / 2, y = this.#screen.height / 2) {
    const fixed = this.toLayout(x, y);
    this.#setZoom(this.zoom * factor);
    this.pan(x - fixed.x * this.scaleX - this.x, y - fixed.y * this.scaleY - this.y);
  }

  /** Moves only if a box is out of sight or too small to read. @param {Rect} box */
  reveal(box) {
    const { x, y, w, h } = this.toScreen(box);
    const legible = this.zoom >= legibleZoom;
    if (legible && x >= 0 && y >= 0 && x + w <= this.#screen.width && y + h <= this.#screen.height - margin.bottom) return;
    if (!legible) this.#setZoom(0.9);
    this.centre(box.x + box.w / 2, box.y + box.h / 2);
  }

  /** @param {Rect} rect @returns {Rect} */
  toScreen({ x, y, w, h }) {
    return { x: this.x + x * this.scaleX, y: this.y + y * this.scaleY, w: w * this.scaleX, h: h * this.scaleY };
  }

  /** @param {number} x @param {number} y */
  toLayout(x, y) {
    return { x: (x - this.x) / this.scaleX, y: (y - this.y) / this.scaleY };
  }
}
