// A recording that is still being written. The page stays where it is, unless that is the end.

import * as api from "./api.js";
import { follow } from "./cursor.js";
import { button, byId, element, fill } from "./dom.js";
import { on, store } from "./store.js";

/** @typedef {{grows?: boolean, notice?: string, isPast?: boolean, isLog?: boolean}} FileStatus */

/** The last tick of the status before, or -1 before the first. */
let lastSeen = -1;
let dismissed = "";
let leavesPast = false;

const isAtEnd = () => store.cursor >= lastSeen && !store.replaying;

// While the user is not at the end, requests name the run, and the server goes on answering for it after the next has begun.
function holdRun() {
  const { source, file, tree } = store.status;
  const holds = source === "recording" && !leavesPast && (file?.isPast || !isAtEnd());
  api.askAbout(holds ? tree : 0);
}

function leavePast() {
  leavesPast = true;
  holdRun();
}

on(["cursor"], holdRun);

on(["status"], () => {
  const { source, last, tree, file = {} } = store.status;
  if (source !== "recording" || store.outage) return;
  const follows = lastSeen >= 0 && ((leavesPast && !file.isPast) || (last !== lastSeen && isAtEnd()));
  lastSeen = last;
  if (!file.isPast) leavesPast = false;
  if (follows) follow();
  holdRun();

  const key = `${tree} ${file.notice}`;
  const dismiss = () => ((dismissed = key), (byId("file-notice").hidden = true));
  byId("file-notice").hidden = !file.notice || dismissed === key;
  fill(byId("file-notice"), key, () => [
    element("span", "", file.notice ?? ""),
    file.isPast ? button("primary", leavePast, "Show the new run") : button("plain", dismiss, "Close"),
  ]);
});
