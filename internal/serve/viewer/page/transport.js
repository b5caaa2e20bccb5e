// Play, pause and step, which mean the nearest thing for each source, and the bar that shows them.

import { whyReadOnly } from "./access.js";
import { follow, isLive, replay, seek, stepBy } from "./cursor.js";
import { byId, fill, setText, toast } from "./dom.js";
import { clock, count } from "./format.js";
import { badge } from "./marks.js";
import { order } from "./session.js";
import { on, store } from "./store.js";

function isMoving() {
  if (store.status.pausedAt && store.status.can.hooks) return false;
  if (store.status.can.play) return store.status.playing;
  if (store.status.source === "simulation") return store.status.playing && store.following;
  return isLive() ? store.following : store.replaying;
}

/** Only a simulation stops. A live program goes on, and the picture holds still. */
export function playOrPause() {
  const { can, playing, pausedAt } = store.status;
  if (pausedAt && can.hooks) return resume("");
  if (!can.play && store.status.source === "simulation" && !playing) return toast(whyReadOnly());
  if (!can.play) return isMoving() ? seek(store.cursor) : isLive() ? follow() : replay();
  if (!playing) follow();
  return order({ action: playing ? "pause" : "play" });
}

/** At its last tick, a simulation makes another, and so does a program that waits at a breakpoint. */
export function forward() {
  if (store.status.pausedAt && store.status.can.hooks && store.cursor >= store.status.last) {
    follow();
    return order({ action: "resume-once" });
  }
  if (!store.status.can.play || store.cursor < store.status.last) return stepBy(1);
  follow();
  return order({ action: "step" });
}

export const restart = () => store.status.can.play && order({ action: "restart" });

/** Lets a tick go on from a breakpoint. @param {string} result for the node, or "" for its own */
export function resume(result) {
  follow();
  return order({ action: "resume", ...(result && { result }) });
}

const slider = /** @type {HTMLInputElement} */ (byId("scrub"));
slider.addEventListener("input", () => seek(slider.valueAsNumber));

on(["status", "cursor"], () => {
  const { first, last, can } = store.status;
  const play = byId("play");
  play.classList.toggle("moving", isMoving());
  play.ariaLabel = isMoving() ? "Pause" : "Play";
  byId("restart").hidden = !can.play;
  byId("follow").hidden = !isLive();
  byId("follow").ariaPressed = String(store.following);
  Object.assign(slider, { min: first, max: last, value: store.cursor, disabled: !last });
  setText(byId("last"), last ? `of ${count(last)}` : "");
});

on(["moment"], () => {
  const tick = store.moment?.tick;
  const { at = "", lastHalt = false } = store.moment ?? {};
  setText(byId("tick"), !tick ? "No ticks yet" : lastHalt ? `Halt after tick ${count(tick.tick - 1)}` : `Tick ${count(tick.tick)}`);
  setText(byId("time"), tick ? clock(tick.time) : "");
  setText(byId("wall-clock"), (byId("time").title = at));
  const status = lastHalt ? "" : tick?.cleanups_only ? "Cleanups only" : (tick?.status ?? "");
  const mark = /** @type {const} */ (["running", "success", "failure", "skipped"]).find((name) => name === status.toLowerCase());
  fill(byId("result"), status, () => (mark ? [badge(mark), status] : [status]));
});
