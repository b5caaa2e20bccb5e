// Keeps the store in step with the server, and sends it the user's orders.

import * as api from "./api.js";
import { catchUp } from "./cursor.js";
import { element, toast } from "./dom.js";
import { arrange, select } from "./folding.js";
import { Outline } from "./outline.js";
import { announce, store } from "./store.js";

/** @import {Status} from "./types.js" */

const pollGap = 30; // ms; a tree that ticks faster than this is shown at this pace
const retryGap = 1000;
const patience = 4000; // for a poll, which the server answers within a second
let answeredAt = 0;

/** Polls for ever. The polls are also the heartbeat that keeps breakpoints in force. */
export async function watch() {
  for (;;) {
    const watchdog = setTimeout(() => loseTouch(new api.Silence()), patience);
    try {
      const token = api.token();
      const status = await api.status(store.outage ? -1 : store.status.version).finally(() => clearTimeout(watchdog));
      answeredAt = Date.now();
      if (token === api.token()) await accept(status); // or else the tab has taken control meanwhile
    } catch (error) {
      loseTouch(/** @type {Error} */ (error));
    }
    // In the background a timer may be a minute late, so there the server sets the pace.
    if (store.outage || !document.hidden) await new Promise((resolve) => setTimeout(resolve, store.outage ? retryGap : pollGap));
  }
}

/** Without a heartbeat no hook acts, and no tick waits. @param {Error} error */
function loseTouch(error) {
  store.outage = error.message;
  store.silentSince = error instanceof api.Silence ? answeredAt : 0;
  store.status = { ...store.status, pausedAt: 0, hooks: [] };
  announce("status");
}

/** @param {Status} status */
async function accept(status) {
  const before = store.status;
  const wasOut = store.outage !== "";
  const newRun = status.tree !== before.tree || status.life !== before.life;
  if (!newRun && !wasOut && status.version === before.version) return;
  if (newRun) await loadTree();
  store.status = status;
  store.outage = "";
  if (newRun) announce("run");
  announce("status");
  catchUp(newRun);
  if (status.pausedAt && status.pausedAt !== before.pausedAt) select(status.pausedAt);
}

/** A reloaded tree keeps the folds and the selection of those nodes that it still has. */
async function loadTree() {
  const { header, mocks } = await api.tree();
  const nodes = header?.nodes ?? [];
  const old = store.outline;
  store.mocks = new Set(mocks);
  store.target = header?.target ?? "";
  [store.triggers, store.events] = [new Map(), new Map()];
  for (const { uid, spec = 0, attrs = {} } of nodes) {
    const { trigger, ports = [] } = header.specs?.[spec - 1] ?? {};
    const event = ports.find(({ role }) => role === "event");
    if (trigger?.means) store.triggers.set(uid, trigger.means);
    if (event) store.events.set(uid, attrs[event.name] ?? "");
  }
  if (JSON.stringify(nodes) === JSON.stringify(old.nodes)) return arrange();

  const byPath = new Map(nodes.map((node) => [node.path, node.uid]));
  const renumber = (/** @type {number} */ uid) => byPath.get(old.node(uid)?.path) ?? 0;
  const outline = new Outline(nodes);
  Object.assign(store, {
    outline,
    folded: new Set([...store.folded].map(renumber).filter((uid) => uid && outline.descendants(uid))),
    selected: renumber(store.selected),
    layout: { ...store.layout, boxes: [] },
    boxes: new Map(),
    rows: [],
    moment: null,
    marks: new Map(),
  });
  announce("tree", "moment", "selection");
  await arrange();
}

/** Resolves to whether the server took the order. @param {Parameters<typeof api.control>[0]} request */
export function order(request) {
  return api.control(request).then(
    () => true,
    (error) => (toast(error.message), false),
  );
}

export async function saveScenario() {
  if (!store.status.can.save) return;
  try {
    const text = await api.scenario();
    const link = element("a", "");
    link.href = URL.createObjectURL(new Blob([text], { type: "application/yaml" }));
    link.download = "scenario.yaml";
    link.click();
    URL.revokeObjectURL(link.href);
    if (/^# /m.test(text)) toast("Saved. Comments at the end of the file say what it could not keep.");
  } catch (error) {
    toast(/** @type {Error} */ (error).message);
  }
}
