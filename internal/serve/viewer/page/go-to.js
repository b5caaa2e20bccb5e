// The box in which to type a tick or a time.

import * as api from "./api.js";
import { seek } from "./cursor.js";
import { byId, toast } from "./dom.js";

const box = /** @type {HTMLInputElement} */ (byId("go-to"));

export function focusGoTo() {
  box.focus();
  box.select();
}

/** Takes ticks and times as the page itself spells them, too: "Tick 1,200", "4.5 s" and "01:30.25". @param {string} text */
const respell = (text) =>
  text
    .trim()
    .replace(/^(tick\s*|#)(?=\d)/i, "")
    .replace(/^\d{1,3}(,\d{3})+$/, (digits) => digits.replaceAll(",", ""))
    .replace(/^([\d.]+)\s+(ms|s|m|h)$/, "$1$2")
    .replace(/^(\d\d):(\d\d\.\d\d)$/, "$1m$2s");

box.addEventListener("input", () => (box.ariaInvalid = null));
box.addEventListener("keydown", async (event) => {
  if (event.key !== "Enter" || !box.value.trim()) return;
  try {
    await seek((await api.find(respell(box.value))).tick);
    box.value = "";
    box.blur(); // so that the arrows go on from there
  } catch (error) {
    box.ariaInvalid = "true";
    toast(/** @type {Error} */ (error).message);
  }
});
