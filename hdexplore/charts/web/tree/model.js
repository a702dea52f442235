// Which groups are open, and so which are shown, with long chains folded.

const SHORTEST_FOLD = 6;

// The fields of a node, with what holds where the server leaves one out. Objects of one shape
// are also several times quicker to copy.
const BLANK = {
  id: null,
  parent: null,
  size: 0,
  r2: 1,
  p: undefined,
  heir: null,
  names: null,
  noun: null,
  label: null,
  truth: 0,
  leaf: false,
  finding: false,
  vague: false,
  wrong: false,
  fold: 0,
  status: null,
  children: null,
};

export class TreeModel {
  nodes = new Map();
  open = new Set();
  unfolded = new Set();
  /** The id of the leaf that the user looked for. It is never folded away. */
  found = null;

  /** Take the nodes that the server sent: parents first, and siblings from left to right. */
  load({ nodes: records, alpha, found, noun }) {
    this.nodes = new Map();
    for (const record of records) {
      const status = record.p === undefined ? "untested" : record.p <= alpha ? "rejected" : "kept";
      const node = Object.assign({ ...BLANK }, record, { status, noun, children: [] });
      this.nodes.set(node.id, node);
      this.nodes.get(node.parent)?.children.push(node);
    }
    this.root = this.nodes.get(records[0].id);
    this.found = found?.id ?? null;
    if (found) {
      // A leaf of identical columns may have more names than its label has room for.
      const leaf = this.nodes.get(found.id);
      leaf.names = [found.name, ...leaf.names.filter((name) => name !== found.name)];
    }
  }

  /** Show exactly the rejected nodes and their children. */
  reset() {
    const rejected = [...this.nodes.values()].filter((node) => node.status === "rejected");
    this.open = new Set(rejected.map((node) => node.id));
    this.unfolded.clear();
  }

  reveal(id) {
    for (let node = this.nodes.get(id); node !== this.root; node = this.nodes.get(node.parent)) {
      this.open.add(node.parent);
    }
  }

  toggle(item) {
    if (item.leaf) return;
    if (item.fold) {
      this.unfolded.add(item.above.id);
    } else if (this.open.delete(item.id)) {
      this.unfolded.delete(item.id);
    } else {
      // A chain opens to its end, which would otherwise take a click for each variable.
      const chain = this.#chainFrom(this.nodes.get(item.id), () => true);
      for (const node of chain.length < SHORTEST_FOLD ? [item] : chain) this.open.add(node.id);
    }
  }

  /** What is shown, in reading order. An item has `above` and `below` in place of node links. */
  items() {
    const items = [];
    const pending = [{ node: this.root, above: null }];
    while (pending.length) {
      const { node, above, inChain } = pending.pop();
      const item = Object.assign({ ...node }, { above, below: [], level: (above?.level ?? 0) + 1 });
      item.afterFold = Boolean(above?.below[0]?.fold);
      item.found = node.id === this.found;
      above?.below.push(item);
      items.push(item);
      if (!this.open.has(node.id)) continue;
      item.waiting = !node.leaf && node.children.length === 0;
      const spread = inChain || this.unfolded.has(node.id);
      const chain = spread ? [] : this.#chainFrom(node, (link) => this.#foldable(link));
      const folded = chain.length >= SHORTEST_FOLD;
      const children = folded ? [this.#fold(chain), this.#heir(chain.at(-1))] : node.children;
      for (const child of children.toReversed()) {
        pending.push({ node: child, above: item, inChain: spread && child.id === node.heir });
      }
    }
    return items;
  }

  #heir(node) {
    return this.nodes.get(node.heir);
  }

  #shed(node) {
    return node.children.filter((child) => child.id !== node.heir);
  }

  #chainFrom(start, accept) {
    const chain = [];
    for (let node = start; this.#heir(node) && accept(node); node = this.#heir(node)) {
      if (node.status !== start.status || node.finding) break;
      if (node.label && node !== start) break;
      chain.push(node);
    }
    return chain;
  }

  #foldable(node) {
    const plain = ({ id, status, label }) =>
      status !== "rejected" && !label && !this.open.has(id) && id !== this.found;
    return this.open.has(node.id) && this.#shed(node).every(plain);
  }

  /** One stand-in for everything that a chain sheds. `fold` is its number of steps. */
  #fold(chain) {
    const shed = chain.flatMap((node) => this.#shed(node));
    const total = (field) => shed.reduce((sum, node) => sum + node[field], 0);
    return {
      ...BLANK,
      id: `fold-${chain[0].id}`,
      fold: chain.length,
      noun: chain[0].noun,
      size: total("size"),
      truth: total("truth"),
      status: shed[0].status,
    };
  }
}
