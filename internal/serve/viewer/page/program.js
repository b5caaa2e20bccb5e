// What the page says of a live program: why it makes no ticks, what waits for it, and what a new tree has cost.

import { button, byId, element, fill, setText } from "./dom.js";
import { count, nameOf, shorten, visible } from "./format.js";
import { order } from "./session.js";
import { on, store } from "./store.js";

/** @import {Activity, Status} from "./types.js" */

const labels = { waiting: "Waiting", stopped: "Stopped", hung: "Hung", silent: "No ticks", unanswered: "Not answering" };

const isProgram = () => store.status.source === "instance" || store.status.source === "connection";

/** Returns why no ticks come, or undefined. Its times are by the clock of whoever found out. @returns {Activity|undefined} */
function activity() {
  if (!store.outage) return store.status.program?.activity;
  if (!store.silentSince || !isProgram()) return undefined;
  const who = store.status.source === "instance" ? "The program" : "bt view";
  const since = new Date(store.silentSince).toISOString();
  return { state: "unanswered", since, words: `${who} last answered at {since}. It is frozen, gone or out of reach.` };
}

/** Returns the state of a program that makes no ticks, and its name. */
export function programState() {
  const state = activity()?.state;
  if (state === "silent" && store.status.source === "connection") return undefined; // which is how a long action looks
  return state && { state, label: labels[state] };
}

/** @param {number} ms */
function span(ms) {
  const seconds = Math.max(0, Math.round(ms / 1000));
  if (seconds < 120) return `${seconds} s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 120 ? `${minutes} min` : `${count(Math.floor(minutes / 60))} h ${minutes % 60} min`;
}

/** The server's clock less the page's. */
let skew = 0;

/** @param {string} time @param {(ms: number) => string} relative */
function when(time, relative) {
  const at = new Date(time);
  const ahead = at.getTime() - Date.now() - (store.outage ? 0 : skew);
  const day = at.toDateString() === new Date().toDateString() ? "" : `${at.toLocaleDateString("sv")} `;
  return `${day}${at.toLocaleTimeString("en-GB")} (${relative(ahead)})`;
}

function showActivity() {
  const { state, node = 0, words = "", since = "", until = "" } = activity() ?? {};
  const box = byId("activity");
  box.hidden = !state;
  if (!state) return;
  const hungIn = store.outline.node(node);
  const isConnected = state === "silent" && store.status.source === "connection";
  box.dataset.state = state;
  setText(byId("activity-name"), isConnected ? "No change." : `${labels[state]}${hungIn ? ` in ${nameOf(hungIn)}` : ""}.`);
  setText(byId("activity-words"), words
    .replace("{since}", () => when(since, (ms) => `${span(-ms)} ago`))
    .replace("{until}", () => when(until, (ms) => `in ${span(ms)}`)));
}

function showEdits() {
  const { waiting = [], refused = "" } = (!store.outage && store.status.program?.edits) || {};
  const stuck = waiting.length > 0 && Boolean(activity()?.state);
  const names = visible(shorten(waiting.join(", "), 200));
  setText(byId("waiting-edits"), stuck ? `Not written until there is a tick: ${names}.` : visible(refused));
  byId("waiting-edits").hidden = !stuck && !refused;
}

/** Turns on the hooks that were left behind, or removes them. @param {boolean} turnOn */
export const settleLapsed = (turnOn) => store.status.program?.lapsed && order({ action: turnOn ? "rehook" : "unhook-lapsed" });

function showLapsed() {
  const lapsed = (!store.outage && store.status.can.hooks && store.status.program?.lapsed) || 0;
  byId("lapsed").hidden = !lapsed;
  fill(byId("lapsed"), lapsed, () => [
    element("span", "", lapsed === 1 ? "A breakpoint or forced result is off, because its page went away." :
      `${count(lapsed)} breakpoints or forced results are off, because their page went away.`),
    button("plain", () => settleLapsed(true), "Turn on"),
    button("plain", () => settleLapsed(false), "Remove"),
  ]);
}

/** The last status of a run that had a tree. @type {Status|undefined} */
let known;

/** @param {Status} before @param {Status} now */
function tellOfLoss(before, now) {
  const restarted = before.life !== now.life;
  const what = !restarted ? (now.source === "instance" ? "The program has swapped or reloaded its tree." : "The program has restarted, or changed its tree.") :
    now.source === "instance" ? "The program has restarted." : "bt view has restarted.";
  const lost = [
    before.last ? `The history up to tick ${count(before.last)} is gone.` : "",
    before.can.hooks ? "Any breakpoints and forced results are gone." : "",
    before.can.hooks && !now.can.hooks ? "This page no longer has control: open the address that the program gives now." : "",
  ];
  const box = byId("lost");
  const name = now.treeName ? `It runs ${visible(now.treeName)}.` : "";
  box.replaceChildren(element("span", "", [what, name, ...lost].filter(Boolean).join(" ")), button("plain", () => (box.hidden = true), "Dismiss"));
  box.hidden = false;
}

on(["status"], () => {
  const { status, outage, outline } = store;
  if (!outage && status.now) skew = Date.parse(status.now) - Date.now();
  if (isProgram() && outline.size > 0) {
    if (known && (known.life !== status.life || known.tree !== status.tree)) tellOfLoss(known, status);
    known = status;
  }
  showActivity();
  showEdits();
  showLapsed();
});
setInterval(showActivity, 1000);
