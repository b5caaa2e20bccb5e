// The lists that drop down from the header.

import { byId } from "./dom.js";

/** Opens or closes one, unless its button is hidden. @param {string} id */
export const togglePopover = (id) => byId(`${id}-button`).hidden || byId(id).togglePopover();

export const isPopoverOpen = () => document.querySelector(".dropdown:popover-open") !== null;

for (const popover of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(".dropdown"))) {
  popover.addEventListener("keydown", (event) => event.stopPropagation()); // so that the arrows scroll it
  // What keeps the focus after it has gone would swallow the next key.
  popover.addEventListener("beforetoggle", () => {
    const focused = document.activeElement;
    if (focused instanceof HTMLElement && popover.contains(focused)) focused.blur();
  });
}
