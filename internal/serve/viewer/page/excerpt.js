// The lines of a file around a node's own.

import { byId, element, fill } from "./dom.js";

/** @import {Excerpt} from "./types.js" */

/** @param {Excerpt|undefined} excerpt @param {number|undefined} own the number of the node's line */
export function showExcerpt(excerpt, own) {
  const lines = (excerpt?.lines ?? []).map((line) => line.replaceAll("\t", "  ").trimEnd());
  const indent = Math.min(...lines.filter(Boolean).map((line) => line.search(/\S/)));
  byId("line").hidden = !lines.length;
  fill(byId("line"), [excerpt, own], () =>
    lines.map((line, i) => {
      const number = (excerpt?.first ?? 0) + i;
      return element(number === own ? "mark" : "span", "", element("span", "faint", String(number)), element("span", "", line.slice(indent)));
    }),
  );
}
