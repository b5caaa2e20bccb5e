// Why the page cannot steer, and how it takes control.
//
// The token stays with the tab that was opened with it. Another tab of the same page may ask for it.

import * as api from "./api.js";
import { byId, setText } from "./dom.js";
import { announce, on, store } from "./store.js";

const answerTime = 1500; // ms

/** Returns "" if the page can steer, or has nothing to steer. */
export function whyReadOnly() {
  const { source, can, needsToken } = store.status;
  if (needsToken) return "Read-only: this tab was opened without the token. Use “Take control” above the tree.";
  if (Object.values(can).includes(true)) return "";
  if (source === "connection") return "Read-only: start bt view with --control to set breakpoints and force results.";
  if (source === "instance") return "Read-only: the program must pass monitor.AllowControl() to allow changes.";
  return "";
}

const tabs = new BroadcastChannel(`ticktree control ${location.pathname}`);
const form = byId("token-form");
const field = /** @type {HTMLInputElement} */ (byId("token"));
let isAsking = false; // a busy tab may answer after the form has come up
let timer = 0;

/** Resolves to whether the token gives control. @param {string} token */
async function tryToken(token) {
  api.setToken(token);
  const status = await api.status(-1).catch(() => null);
  if (!status || status.needsToken) {
    api.setToken("");
    return false;
  }
  store.status = { ...store.status, can: status.can, needsToken: false };
  announce("status");
  return true;
}

tabs.addEventListener("message", ({ data }) => {
  if (data.asks && !store.status.needsToken && api.token()) tabs.postMessage({ token: api.token() });
  if (!data.token || !isAsking) return;
  clearTimeout(timer);
  isAsking = false;
  tryToken(data.token).then((taken) => taken || askForToken("The other tab's token is no longer valid."));
});

/** @param {string} why */
function askForToken(why) {
  setText(byId("token-hint"), `${why} Paste the address that was printed, which ends in ?token=…`);
  form.hidden = false;
  field.focus();
}

byId("take-control").addEventListener("click", () => {
  clearTimeout(timer);
  isAsking = true;
  timer = setTimeout(askForToken, answerTime, "No other tab has control.");
  tabs.postMessage({ asks: true });
});

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const text = field.value.trim();
  const token = api.tokenIn(text) ?? encodeURIComponent(text);
  if (await tryToken(token)) field.value = "";
  else askForToken("That is not the token.");
});

on(["status"], () => {
  const locked = Boolean(store.status.needsToken) && !store.outage;
  byId("locked").hidden = !locked;
  if (!locked) form.hidden = true;
  setText(byId("board-locked"), whyReadOnly());
});
