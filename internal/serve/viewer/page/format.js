// Numbers, names and values as text.

/** @param {number} value @param {number} low @param {number} high */
export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

/** @param {number} n */
export const count = (n) => n.toLocaleString("en-US");

/** @param {number} time in seconds */
export function clock(time) {
  if (time < 60) return `${Number(time.toFixed(3))} s`;
  const hundredths = Math.round(time * 100);
  const two = (/** @type {number} */ n) => String(Math.floor(n)).padStart(2, "0");
  const rest = `${two((hundredths / 6000) % 60)}:${two((hundredths / 100) % 60)}.${two(hundredths % 100)}`;
  return time < 3600 ? rest : `${Math.floor(hundredths / 360000)}:${rest}`;
}

/**
 * Spells out the characters that are invisible or would reorder the text around them.
 * @param {string} text
 */
export const visible = (text) =>
  text.replace(/[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`);

/** @param {unknown} value */
export const valueText = (value) => (value == null ? "unset" : visible(JSON.stringify(value)));

/** @param {string} text @param {number} most */
export const shorten = (text, most) => (text.length > most ? `${text.slice(0, most)}…` : text);

/** @param {import("./types.js").TreeNode} node */
export const nameOf = (node) => visible(shorten(node.name || node.type, 200));

/** Returns the index of the last of some ascending numbers that is at most a limit, or -1. @param {number[]} numbers @param {number} limit */
export function lastAtOrBefore(numbers, limit) {
  let [low, high] = [0, numbers.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (numbers[middle] <= limit) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}
