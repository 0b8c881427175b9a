// A hash table from a parent and a frame to the child, many times faster than a Map at this size.

export class ChildIndex {
  /**
   * @param {Int32Array} parent
   * @param {Int32Array} frame with room for all nodes that will be added
   */
  constructor(parent, frame) {
    this.parent = parent;
    this.frame = frame;
    this.shift = Math.clz32(2 * parent.length + 1);
    this.slots = new Int32Array(2 ** (32 - this.shift));
  }

  /** @type {(parent: number, frame: number) => number} */
  slotOf(parent, frame) {
    let slot = Math.imul(Math.imul(parent, 0x85ebca6b) ^ frame, 0x9e3779b1) >>> this.shift;
    for (let node; (node = this.slots[slot]); slot = (slot + 1) & (this.slots.length - 1)) {
      if (this.parent[node] === parent && this.frame[node] === frame) break;
    }
    return slot;
  }

  /** @type {(parent: number, frame: number) => number} gives 0, the root, if there is no such child */
  find(parent, frame) {
    return this.slots[this.slotOf(parent, frame)];
  }

  /** @param {number} node */
  add(node) {
    this.slots[this.slotOf(this.parent[node], this.frame[node])] = node;
  }
}
