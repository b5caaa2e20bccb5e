// The lists that drop down from the header.

import { byId } from "./dom.js";

/** Opens or closes one, unless its button is hidden. @param {string} id */
export const togglePopover = (id) => byId(`${id}-button`).hidden || byId(id).togglePopover();

for (const popover of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(".dropdown"))) {
  popover.addEventListener("keydown", (event) => event.stopPropagation()); // so that Esc closes it, and the arrows scroll it
  // A field that keeps the focus after it has gone would swallow the next key.
  popover.addEventListener("beforetoggle", () => /** @type {HTMLElement|null} */ (popover.querySelector(":focus"))?.blur());
}
