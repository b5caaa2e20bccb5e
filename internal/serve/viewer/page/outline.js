/** @import {TreeNode} from "./types.js" */

/** An Outline is the shape of a tree. UIDs are in pre-order, so a node's descendants follow it. */
export class Outline {
  /** @param {TreeNode[]} nodes */
  constructor(nodes) {
    this.nodes = nodes;
    this.size = nodes.length;
    this.parent = new Int32Array(this.size + 1);
    this.depth = new Int32Array(this.size + 1);
    /** The first UID after a node's descendants. */
    this.end = new Int32Array(this.size + 1).fill(this.size + 1);
    let open = 0;
    for (let uid = 1; uid <= this.size; uid++) {
      for (; open > 1 && open !== nodes[uid - 1].parent; open = this.parent[open]) this.end[open] = uid;
      this.parent[uid] = open;
      this.depth[uid] = open ? this.depth[open] + 1 : 0;
      open = uid;
    }
  }

  /** @param {number} uid */
  node(uid) {
    return this.nodes[uid - 1];
  }

  /** @param {number} uid */
  descendants(uid) {
    return this.end[uid] - uid - 1;
  }

  /** Lists a node's ancestors, nearest first. @param {number} uid */
  ancestors(uid) {
    const list = [];
    for (let up = this.parent[uid]; up; up = this.parent[up]) list.push(up);
    return list;
  }

  /** Lists the nodes that no folded node hides. @param {Set<number>} folded */
  rows(folded) {
    const rows = [];
    for (let uid = 1; uid <= this.size; uid = folded.has(uid) ? this.end[uid] : uid + 1) rows.push(uid);
    return rows;
  }
}
