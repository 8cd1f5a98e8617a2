import { parseAddress, withoutKeys, type Address } from './address.js';

/** Everything that `next` leads to from `seeds`, the seeds included. Nodes in `seen` are not entered. */
export function reach<T>(seeds: Iterable<T>, next: (node: T) => Iterable<T>, seen = new Set<T>()): Set<T> {
  const found = new Set<T>();
  const add = (node: T) => {
    if (!seen.has(node)) found.add(node);
    seen.add(node);
  };
  for (const seed of seeds) add(seed);
  // A set's iterator also visits what is added meanwhile.
  for (const node of found) for (const other of next(node)) add(other);
  return found;
}

export interface ProviderNode {
  node: string;
  /** The last part of its source, and its alias: `databricks.workspace`. */
  name: string;
  inRoot: boolean;
}

/**
 * Terraform's dependency graph. A resource's node is its block; locals, variables, outputs, modules and
 * providers have nodes too. It is transitively reduced, so only reachability means anything.
 */
export class Dependencies {
  // Plain lists: a schedule walks this graph many times, and graphlib builds a new array at each step.
  readonly #links = new Map<string, { parents: string[]; children: string[] }>();
  readonly blocks = new Map<string, Address>();
  readonly providers: ProviderNode[] = [];

  /** Each edge is a node and one that it depends on. */
  constructor(blocks: Iterable<string>, edges: Iterable<readonly [string, string]>) {
    for (const block of blocks) {
      const address = parseAddress(block);
      if (address) this.blocks.set(block, address);
      this.#add(block);
    }
    for (const [node, dependency] of edges) {
      if (node === dependency) continue;
      this.#add(node).parents.push(dependency);
      this.#add(dependency).children.push(node);
    }
    for (const node of this.nodes().filter((it) => it.includes('provider['))) {
      const [, module, type, alias = ''] = /^(.*)provider\["[^"]*\/([^"/]+)"\](\.[\w-]+)?$/.exec(node) ?? [];
      if (type) this.providers.push({ node, name: type + alias, inRoot: module === '' });
    }
  }

  has(node: string): boolean {
    return this.#links.has(node);
  }

  nodes(): string[] {
    return [...this.#links.keys()];
  }

  readonly parents = (node: string): readonly string[] => this.#links.get(node)?.parents ?? [];
  readonly children = (node: string): readonly string[] => this.#links.get(node)?.children ?? [];

  /** What the nodes depend on; a seed only if another depends on it. */
  above(nodes: Iterable<string>): Set<string> {
    return reach([...nodes].flatMap(this.parents), this.parents);
  }

  /** What depends on the nodes; a seed only if it depends on another. */
  below(nodes: Iterable<string>): Set<string> {
    return reach([...nodes].flatMap(this.children), this.children);
  }

  managedAmong(nodes: Iterable<string>): string[] {
    return [...nodes].filter((node) => this.blocks.get(node)?.managed);
  }

  /** The managed resources that a node reaches without passing through another. */
  nearestManaged(node: string): string[] {
    const onward = (other: string) => (this.blocks.get(other)?.managed ? [] : this.parents(other));
    return this.managedAmong(reach(this.parents(node), onward));
  }

  /**
   * Adds those of these resources that the graph lacks, each inside its module. `terraform graph` follows no `moved`
   * block, so it has a resource that has left a moved module only under its old address.
   */
  including(resources: Address[]): Dependencies {
    const missing = resources.filter(({ block }) => !this.has(block));
    const added = [
      ...new Map(missing.map(({ block, module }) => [block, withoutKeys(module).slice(0, -1)])),
    ].filter(([, module]) => this.has(module));
    if (added.length === 0) return this;
    return new Dependencies(
      [...this.blocks.keys(), ...added.map(([block]) => block)],
      [
        ...this.nodes().flatMap((node) => this.parents(node).map((it) => [node, it] as const)),
        ...added,
        ...added.map(([block, module]) => [`${module} (close)`, block] as const),
      ],
    );
  }

  #add(node: string): { parents: string[]; children: string[] } {
    const links = this.#links.get(node) ?? { parents: [], children: [] };
    this.#links.set(node, links);
    return links;
  }
}

const QUOTED = String.raw`"\[root\] ((?:[^"\\]|\\.)*)"`;
const EDGE = new RegExp(`^\\s*${QUOTED} -> ${QUOTED}`, 'gm');
const BOX = new RegExp(`^\\s*${QUOTED} \\[.*shape = "box"`, 'gm');

function nodeName(quoted: string): string {
  const name = quoted.replace(/\\(.)/g, '$1');
  const instance = /^(.*) \((?:orphan|deposed \w+)\)$/.exec(name)?.[1];
  return instance === undefined ? name.replace(/ \(expand\)$/, '') : withoutKeys(instance);
}

/** Reads the DOT text of `graph -type=plan`. */
export function parseGraph(dot: string): Dependencies {
  return new Dependencies(
    [...dot.matchAll(BOX)].map(([, node = '']) => nodeName(node)),
    [...dot.matchAll(EDGE)].map(([, node = '', dependency = '']) => [nodeName(node), nodeName(dependency)]),
  );
}
