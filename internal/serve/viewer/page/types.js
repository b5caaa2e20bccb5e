// What the server sends. This module has only types, and no browser loads it.

/**
 * @typedef {object} Status
 * @property {string} [life] changes when the server restarts
 * @property {string} [now] by the server's clock
 * @property {Program} [program]
 * @property {string} [treeName]
 * @property {number} version
 * @property {number} tree changes when the tree does, or the run starts over
 * @property {"simulation"|"recording"|"connection"|"instance"} source
 * @property {string} title
 * @property {number} first the oldest tick held, or 0
 * @property {number} last
 * @property {number} [lastGap] the last tick that is missing
 * @property {number} [opensAt] the tick to show first
 * @property {import("./growth.js").FileStatus} [file]
 * @property {boolean} playing
 * @property {boolean} connected
 * @property {string} problem
 * @property {string[]} [notes]
 * @property {{play?: boolean, mock?: boolean, set?: boolean, hooks?: boolean, save?: boolean}} can
 * @property {{transitions?: string, entries?: string, afterHooks?: string}} [withheld] why a connected program is not asked for these
 * @property {Hook[]} [hooks]
 * @property {number} pausedAt the node whose breakpoint holds the tick, or 0
 * @property {Record<number, string>} [mocks] the results that the user chose
 * @property {{edits?: Edit[], breakpoints?: Breakpoint[], hits?: {uid: number, why: string}[]}} [simulation]
 * @property {boolean} [needsToken] with it, the page could steer
 */

/**
 * @typedef {object} Program what a live one is doing besides its ticks
 * @property {Activity} activity
 * @property {{waiting?: string[], refused?: string}} edits
 * @property {Record<string, unknown>} [held] the entries at a breakpoint
 * @property {boolean} [pausedAfter] that breakpoint is after its node
 * @property {number} [lapsed] how many hooks are off because their page went away
 */

/** @typedef {{state?: "waiting"|"stopped"|"hung"|"silent"|"unanswered", node?: number, words?: string, since?: string, until?: string}} Activity */

/** @typedef {{tick: number, key?: string, value?: string, event?: boolean, node?: {uid: number, name: string}, trigger?: boolean, result?: string, remark?: string}} Edit */
/** @typedef {{id: number, node?: {uid: number, name: string}, when?: "ticked"|"starts"|"ends", expression?: string, remark?: string}} Breakpoint */
/** @typedef {{first: number, lines: string[]|null}} Excerpt */

/** @typedef {{uid: number, after: boolean, break: boolean, result?: string}} Hook */

/**
 * @typedef {object} TreeNode
 * @property {number} uid
 * @property {number} parent
 * @property {string} type
 * @property {string} name
 * @property {string} path
 * @property {string} [category]
 * @property {string} [subtree]
 * @property {string} [stand_in]
 * @property {Record<string, string>} [attrs]
 * @property {string} [file]
 * @property {number} [line]
 * @property {number} [spec] its place in the header's specs, from 1
 */

/** @typedef {{trigger?: {means: string}, ports?: {name: string, role?: string}[]}} Spec */
/** @typedef {{header: {tree?: string, target?: string, specs?: Spec[], nodes?: TreeNode[]}, mocks?: number[]}} Tree */

/** @typedef {{x: number, y: number, w: number, h: number}} Rect */
/** @typedef {{role: "name"|"type"|"guard"|"port"|"post", text: string}} Line */
/** @typedef {Rect & {uid: number, parent: number, kind: string, lines: Line[], fork?: number, frame?: Rect}} Box */
/** @typedef {{direction: string, width: number, height: number, boxes: Box[]}} Layout */

/**
 * @typedef {object} Tick
 * @property {boolean} [cleanups_only] the root was not ticked, so the status is not its result
 * @property {number} tick
 * @property {number} time
 * @property {string} status
 * @property {{uid: number, event: string, status?: string, reason?: string}[]} [events]
 * @property {Record<string, unknown>} [set]
 * @property {{uid: number, message: string}[]} [faults]
 * @property {number} [lost]
 */

/** @typedef {{asked: number, tick: Tick, at?: string, lastHalt?: boolean, running?: number[], board?: Record<string, unknown>}} Moment the tick asked for, or the nearest */
/** @typedef {{text: string, uid?: number, tick?: number}} Span part of a sentence, which may name a node or a tick */
/** @typedef {{uid: number, name: string, file: string, line: number}} Place */
/** @typedef {{lines: Span[][], places: Place[]}} Answer */
/** @typedef {{answer: Answer, excerpt?: Excerpt, ports: import("./ports.js").Ports}} Details */

export {};
