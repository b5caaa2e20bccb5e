// Keeps the tick, the node and the followed entry in the page's address, as in #tick=120&node=Dock&entry=pose&part=x.
//
// One gesture makes one place in the browser's history, however many ticks it passes, and so does a row of single steps.
// The fragment never reaches a server, so it works under any prefix, and in a file.

import * as api from "./api.js";
import { isBundled } from "./bundle.js";
import { follow, isLive, seek } from "./cursor.js";
import { button, byId, element, toast } from "./dom.js";
import { followEntry, leaveEntry } from "./entry.js";
import { pick, select } from "./folding.js";
import { shorten, visible } from "./format.js";
import { on, store } from "./store.js";

const writeGap = 400; // ms; browsers refuse to change an address much more often
const stepKeys = ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown", "PageUp", "PageDown"];

let isObeying = true; // the address leads, and the page follows
let isNewGesture = false;
let lastGesture = "";
let written = "";
let timer = 0;

/** A path outlasts most edits of a tree. A UID stands in for one that is not a name for just one node. @param {number} uid */
function addressOfNode(uid) {
  const { path } = store.outline.node(uid);
  return path && !/^\d+$/.test(path) && store.outline.nodes.filter((node) => node.path === path).length === 1 ? path : String(uid);
}

/** @param {boolean} pinned names the tick even while the page follows new ones */
function fragment(pinned) {
  const { cursor, following, selected, entry, status } = store;
  const fields = new URLSearchParams();
  if (cursor && (pinned || !following)) {
    if (isLive()) fields.set("run", String(status.tree));
    fields.set("tick", String(cursor));
  }
  if (store.outline.node(selected)) fields.set("node", addressOfNode(selected));
  if (entry) fields.set("entry", entry.key);
  for (const name of entry?.part ?? []) fields.append("part", name);
  return String(fields).replaceAll("%2F", "/").replaceAll("%3A", ":");
}

/** @param {string} hash */
function linkTo(hash) {
  const link = Object.assign(new URL(location.href), { hash });
  link.searchParams.delete("token");
  return link.href;
}

function write() {
  clearTimeout(timer);
  timer = 0;
  if (isObeying || fragment(false) === written) return;
  written = fragment(false);
  if (isNewGesture) history.pushState(null, "", linkTo(written));
  else history.replaceState(null, "", linkTo(written));
  isNewGesture = false;
  timer = setTimeout(write, writeGap);
}

/** @param {string} steps names a gesture whose repeats count as one, or is "" */
function beginGesture(steps) {
  if (steps && steps === lastGesture) return;
  write();
  [isNewGesture, lastGesture] = [true, steps];
}

addEventListener("keydown", ({ key, repeat }) => repeat || beginGesture(stepKeys.includes(key) ? "keys" : ""), true);
addEventListener("pointerdown", ({ target }) => beginGesture(target instanceof Element && target.closest("#back, #forward") ? "buttons" : ""), true);
on(["cursor", "selection", "entry"], () => (timer ||= setTimeout(write)));

const notice = Object.assign(element("div", ""), { id: "gone", role: "alert", hidden: true });
byId("banners").append(notice);

/** Resolves to what is wrong, or "". @param {URLSearchParams} fields */
async function showTick(fields) {
  const [tick, run] = [fields.get("tick"), fields.get("run")];
  if (!tick && isLive()) await follow();
  if (!tick) return "";
  if (run && isLive() && run !== String(store.status.tree)) return `Tick ${tick} was in another run, and that has ended.`;
  try {
    await seek((await api.find(tick)).tick);
    return "";
  } catch (error) {
    return `The address has a tick that cannot be shown: ${/** @type {Error} */ (error).message}.`;
  }
}

/** Resolves to what is wrong, or "". @param {string|null} name */
async function showNode(name) {
  const { outline } = store;
  const node = name && (/^\d+$/.test(name) ? outline.node(Number(name)) : outline.nodes.find(({ path }) => path === name));
  if (node) await select(node.uid);
  else pick(0);
  return name && !node ? `The address has the node ${name}, and this tree has none such.` : "";
}

let visits = 0;

async function obey() {
  const [mine, fields] = [++visits, new URLSearchParams(location.hash.slice(1))];
  isObeying = true;
  const key = fields.get("entry");
  if (key === null) leaveEntry();
  else if (JSON.stringify([key, fields.getAll("part")]) !== JSON.stringify([store.entry?.key, store.entry?.part])) followEntry(key, fields.getAll("part"));
  const problems = (await Promise.all([showTick(fields), showNode(fields.get("node"))])).filter(Boolean);
  if (mine !== visits) return;
  notice.replaceChildren(element("span", "", visible(shorten(problems.join(" "), 600))), button("plain", () => (notice.hidden = true), "Close"));
  notice.hidden = !problems.length;
  [isObeying, isNewGesture, lastGesture] = [false, false, ""];
  // An address that could not be shown stays until the user moves on, so that it can be mended or tried again.
  written = problems.length ? fragment(false) : "?";
  write();
}

on(["cursor"], () => visits === 0 && store.outline.size && ((visits = 1), queueMicrotask(obey)));
addEventListener("popstate", () => visits && obey());

export async function copyLink() {
  const { hostname } = location;
  const isLocal = /^(localhost|127\.[\d.]+|\[::1\])$/.test(hostname);
  try {
    await navigator.clipboard.writeText(linkTo(fragment(true)));
    const served = isLocal ? "It has no token, and its address is this machine's own." : "It has no token, so send that apart if it is needed.";
    toast(`A link to this moment is copied. ${isBundled ? "Its part from the # on works with any copy of this file." : served}`);
  } catch {
    seek(store.cursor); // a page that is not served over HTTPS or loopback has no clipboard
    toast("Copy the link from the address bar. It names this moment, and has no token.");
  }
}
