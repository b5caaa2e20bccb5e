// What the page says about its source: the title, problems, notes and a breakpoint that holds the tick.

import { whyReadOnly } from "./access.js";
import { isBundled } from "./bundle.js";
import { button, byId, element, fill, setText } from "./dom.js";
import { nameOf, visible } from "./format.js";
import { programState } from "./program.js";
import { on, store } from "./store.js";
import { forward, resume } from "./transport.js";

const sources = { simulation: "Simulation", recording: isBundled ? "Exported recording" : "Recording", connection: "Connected", instance: "Live instance" };

on(["status"], () => {
  const { status, outage, outline } = store;
  const title = visible(status.title);
  const offline = outage !== "" || (status.source === "connection" && !status.connected);
  const readOnly = whyReadOnly() !== "";
  const sampled = status.withheld?.transitions ? ", sampled" : "";
  const growing = status.file?.grows ? ", growing" : "";
  document.title = title ? `${title} · Ticktree` : "Ticktree";
  setText(byId("title"), title);
  byId("title").title = title;
  const idle = outage || status.connected ? programState() : undefined;
  const source = idle?.state === "waiting" ? `${sources[status.source]}, waiting` : (idle?.label ?? sources[status.source]);
  setText(byId("source"), offline && !idle ? "Disconnected" : source + sampled + growing + (readOnly ? ", read-only" : ""));
  byId("source").dataset.state = idle?.state ?? (offline ? "offline" : status.source);
  setText(byId("target"), store.target && `Target: ${visible(store.target)}`);
  byId("save").hidden = !status.can.save;

  const problem = outage && idle ? "" : outage || status.problem;
  setText(byId("problem"), problem);
  byId("problem").hidden = !problem;
  byId("empty").hidden = outline.size > 0 || problem !== "";

  const { transitions, entries } = status.withheld ?? {};
  const notes = [...(status.notes ?? []), transitions ?? "", entries ?? ""].filter(Boolean);
  fill(byId("note-list"), notes, () => notes.map((note) => element("li", "", note)));
  setText(byId("note-count"), String(notes.length));
  byId("notes").hidden = !notes.length;

  const node = outline.node(status.pausedAt);
  byId("paused").hidden = !node;
  fill(byId("paused"), [node?.path, status.can.hooks, status.source, status.program?.pausedAfter], () => {
    if (!node) return [];
    const choices = [
      button("primary", () => resume(""), "Continue"),
      button("plain", forward, "Step"),
      button("plain", () => resume("SUCCESS"), "Succeed"),
      button("plain", () => resume("FAILURE"), "Fail"),
    ];
    const caveat = status.source === "connection" ? "" : element("small", "", "in a tick not shown yet");
    return [element("span", "", status.program?.pausedAfter ? "Stopped after " : "Stopped before ", element("b", "", nameOf(node)), caveat), ...(status.can.hooks ? choices : [])];
  });
});
