// The server's HTTP interface. URLs are relative, since it may be mounted under a prefix.

import { answer, isBundled } from "./bundle.js";

/** @import {Details, Layout, Moment, Status, Tree} from "./types.js" */

const tokenKey = `ticktree token ${location.pathname}`;

export const token = () => sessionStorage.getItem(tokenKey);

/** @param {string} text */
export const setToken = (text) => sessionStorage.setItem(tokenKey, text);

/** Returns the token of an address, still escaped, as a header needs it. @param {string} address */
export const tokenIn = (address) => /[?&]token=([^&#]*)/.exec(address)?.[1];

// The token leaves the address bar, so that it gets into no bookmark or screenshot.
const address = new URL(location.href);
if (address.searchParams.has("token")) {
  setToken(tokenIn(address.search) ?? "");
  address.searchParams.delete("token");
  history.replaceState(null, "", address);
}

/** A RequestError has a message for the user: the server's own, if it gave one. */
export class RequestError extends Error {}

/** A Silence is the lack of any answer. */
export class Silence extends RequestError {
  message = "The viewer's server does not answer.";
}

function unreachable() {
  return Promise.reject(new Silence());
}

let heldRun = 0;

/** Makes requests be about a run of a recording, even when the next has begun. @param {number} run or 0 for the newest */
export const askAbout = (run) => void (heldRun = run);

/** @param {string} path @param {object} [body] @param {AbortSignal} [signal] */
async function request(path, body, signal) {
  if (isBundled) return answer(path, body);
  const response = await fetch(`api/${path}`, {
    method: body ? "POST" : "GET",
    body: body && JSON.stringify(body),
    cache: "no-store",
    signal,
    headers: {
      ...(token() && { Authorization: `Bearer ${token()}` }),
      ...(heldRun && { "Ticktree-Run": String(heldRun) }),
      ...(body && { "Content-Type": "application/json" }),
    },
  }).catch(unreachable);
  const text = await response.text().catch(unreachable);
  if (!response.ok) throw new RequestError(text.trim() || response.statusText);
  return text;
}

/**
 * Parses JSON, keeping the digits of integers that a double would round, such as times in nanoseconds.
 * @param {string} text
 */
export function parse(text) {
  if (!/[^.\d]\d{16}|^\d{16}/.test(text)) return JSON.parse(text);
  /** @type {(key: string, value: unknown, context?: {source: string}) => unknown} */
  const keepDigits = (_, value, context) =>
    context && Number.isInteger(value) && !Number.isSafeInteger(value) ? /** @type {any} */ (JSON).rawJSON(context.source) : value;
  return JSON.parse(text, keepDigits);
}

/** @param {string} path @param {object} [body] */
const json = async (path, body) => parse(await request(path, body));

/** @type {(after: number) => Promise<Status>} */
const poll = async (after) => {
  const path = after < 0 ? "state" : `state?after=${after}${document.hidden ? "&slowly" : ""}`;
  return parse(await request(path, undefined, AbortSignal.timeout(15_000))); // a lost connection may never say so
};

/** Waits for a version after one, or for none if that is -1. @param {number} after */
export async function status(after) {
  const found = await poll(after);
  return heldRun && found.tree !== heldRun ? poll(-1) : found; // the held run may have ended while the poll waited
}

/** @type {() => Promise<Tree>} */
export const tree = () => json("tree");

/** @type {(folded: number[], direction: string) => Promise<Layout>} */
export const layout = (folded, direction) => json("layout", { folded, direction });

/** @type {(tick: number) => Promise<Moment>} */
export const moment = async (tick) => ({ ...(await json(`tick?n=${tick}`)), asked: tick });

/** @type {(tickOrTime: string) => Promise<{tick: number}>} */
export const find = (tickOrTime) => json(`find?at=${encodeURIComponent(tickOrTime)}`);

/** @type {(query: {from: number, to: number, buckets: number, uids: number[]}) => Promise<{lanes: number[][]}>} */
export const lanes = (query) => json("lanes", query);

/** @type {(from: number, step: number, what: string, uid: number) => Promise<{tick: number, caveat?: string}>} */
export const next = (from, step, what, uid) => json(`next?from=${from}&step=${step}&what=${what}${uid ? `&uid=${uid}` : ""}`);

/** @type {(query: {expression: string, from: number, step: number}, signal: AbortSignal) => Promise<import("./finder.js").Finding>} */
export const search = async (query, signal) => parse(await request("search", query, signal));

/** @type {() => Promise<import("./overview.js").Overview>} */
export const overview = () => json("overview");

/** @type {(uid: number, tick: number) => Promise<Details>} */
export const details = (uid, tick) => json(`node?uid=${uid}&n=${tick}`);

/** @type {(key: string, tick: number) => Promise<import("./entry.js").LastWrite>} */
export const writer = (key, tick) => json(`writer?key=${encodeURIComponent(key)}&n=${tick}`);

/**
 * The numbers are for a plot, so they may be rounded.
 * @type {(key: string, part: string[], after: number) => Promise<{ticks: number[], numbers: (number|null)[], through: number}>}
 */
export const changes = async (key, part, after) =>
  JSON.parse(await request(`changes?${new URLSearchParams([["key", key], ["after", String(after)], ...part.map((name) => ["part", name])])}`));

/** @type {() => Promise<[number, number][]>} */
export const gaps = () => json("gaps");

/** @param {{action: string} & Record<string, unknown>} order */
export const control = (order) => request("control", order);

export const scenario = () => request("scenario");
