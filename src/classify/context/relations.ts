import { reach, type Dependencies } from '../../terraform/graph.js';

function remembered<T>(work: (block: string) => T): (block: string) => T {
  const known = new Map<string, T>();
  return (block) => known.get(block) ?? (known.set(block, work(block)).get(block) as T);
}

/** A block's place in the dependency graph. Each answer is worked out once, however many of its instances fail. */
export class Relations {
  static readonly #known = new WeakMap<Dependencies, Relations>();

  /** The managed resources that the block depends on, the nearest first. */
  readonly above = remembered((block) => new Set(this.graph.managedAmong(this.graph.above([block]))));
  /** The managed resources that depend on the block, the nearest first. */
  readonly below = remembered((block) => new Set(this.graph.managedAmong(this.graph.below([block]))));
  /** The managed resources that the block refers to with no other one in between. */
  readonly used = remembered((block) => this.graph.nearestManaged(block));
  /** The opposite of `used`. */
  readonly users = remembered((block) => {
    const { blocks, children } = this.graph;
    const onward = (node: string) => (blocks.get(node)?.managed ? [] : children(node));
    return this.graph.managedAmong(reach(children(block), onward));
  });

  private constructor(private readonly graph: Dependencies) {}

  static of(graph: Dependencies): Relations {
    const relations = Relations.#known.get(graph) ?? new Relations(graph);
    Relations.#known.set(graph, relations);
    return relations;
  }
}
