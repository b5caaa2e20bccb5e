// Light and dark. The colours live in theme.css, and the canvases read them from there.

import { announce } from "./store.js";

const names = /** @type {const} */ ([
  "ground", "panel", "raised", "line", "edge", "block", "ink", "faint", "match", "guard", "post",
  "running", "success", "failure", "halted", "skipped", "fault",
  "running-soft", "success-soft", "failure-soft", "halted-soft", "skipped-soft", "fault-soft",
  "sans", "mono",
]);

export const theme = /** @type {Record<typeof names[number], string>} */ ({});

const root = document.documentElement;
const system = matchMedia("(prefers-color-scheme: dark)");
const storageKey = "ticktree theme";
const systemTheme = () => (system.matches ? "dark" : "light");

function apply() {
  root.dataset.theme = localStorage.getItem(storageKey) ?? systemTheme();
  const style = getComputedStyle(root);
  for (const name of names) theme[name] = style.getPropertyValue(`--${name}`).trim();
  announce("theme");
}

/** Switching back to the system's theme follows the system again. */
export function switchTheme() {
  const other = root.dataset.theme === "dark" ? "light" : "dark";
  if (other === systemTheme()) localStorage.removeItem(storageKey);
  else localStorage.setItem(storageKey, other);
  apply();
}

system.addEventListener("change", apply);
apply();
