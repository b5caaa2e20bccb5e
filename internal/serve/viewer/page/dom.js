// Helpers for the document. Whatever comes from a tree goes in as text, never as markup.

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...(Node|string)} children
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/** @param {string} className @param {() => void} onClick @param {...(Node|string)} children */
export function button(className, onClick, ...children) {
  const made = element("button", className, ...children);
  made.type = "button";
  made.addEventListener("click", onClick);
  return made;
}

/**
 * Leaves equal text alone, so that a selection in it outlasts live ticks.
 * @param {HTMLElement} target @param {string} text
 */
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

/** @type {WeakMap<HTMLElement, string>} */
const shown = new WeakMap();

/**
 * Rebuilds an element's children only if their data changed, so that clicks and focus outlast live ticks.
 * @param {HTMLElement} target @param {unknown} data @param {() => (Node|string)[]} build
 */
export function fill(target, data, build) {
  const signature = JSON.stringify(data);
  if (shown.get(target) === signature) return;
  shown.set(target, signature);
  const focused = [...target.querySelectorAll("button")].findIndex((b) => b === document.activeElement);
  target.replaceChildren(...build());
  target.querySelectorAll("button")[focused]?.focus();
}

let toastTimer = 0;

/** @param {string} message */
export function toast(message) {
  const box = byId("toast");
  box.textContent = message;
  box.hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (box.hidden = true), 4000);
}

/**
 * Reports a drag that began with a pointerdown event, until the pointer is released.
 * @param {PointerEvent} down @param {(move: PointerEvent) => void} onMove @param {() => void} [onEnd]
 */
export function drag(down, onMove, onEnd) {
  const target = /** @type {HTMLElement} */ (down.currentTarget);
  const ended = new AbortController();
  const options = { signal: ended.signal };
  target.setPointerCapture(down.pointerId);
  target.addEventListener("pointermove", (move) => move.pointerId === down.pointerId && onMove(move), options);
  for (const type of ["pointerup", "pointercancel"]) {
    target.addEventListener(type, () => (ended.abort(), onEnd?.()), options);
  }
}

/** Returns a wheel event's motion in pixels. @param {WheelEvent} event */
export function wheelPixels(event) {
  const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 24;
  return { dx: event.deltaX * unit, dy: event.deltaY * unit };
}
