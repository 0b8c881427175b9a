// A tree that grows node by node. Its hash table from a parent and a frame to the child is many times faster than a
// Map at this size.

export class ChildIndex {
  /** @param {number} room for nodes */
  constructor(room) {
    this.parent = new Int32Array(room);
    this.frame = new Int32Array(room);
    /** How many nodes there are, with the root. */
    this.count = 1;
    this.shift = Math.clz32(2 * room + 1);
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

  /** @type {(parent: number, frame: number) => number} adds the child as the next node if there is none yet */
  obtain(parent, frame) {
    const slot = this.slotOf(parent, frame);
    if (!this.slots[slot]) {
      this.parent[this.count] = parent;
      this.frame[this.count] = frame;
      this.slots[slot] = this.count++;
    }
    return this.slots[slot];
  }
}
