// What an apply did and in which order, and the order that Terraform's own apply graph demands.
// Nothing here comes from azstage's code.
import { objectsIn } from './state.js';

/** A line of Terraform's `-json` stream. */
export interface Line {
  type: string;
  '@timestamp'?: string;
  hook?: { resource: { addr: string }; action?: string; id_value?: string };
  change?: {
    resource: { addr: string };
    action: string;
    reason?: string;
    previous_resource?: object;
    importing?: object;
  };
  diagnostic?: { severity: string; summary: string; detail: string };
  outputs?: Record<string, { action?: string }>;
}

export const linesOf = (stream: string): Line[] =>
  stream.split('\n').flatMap((line) => (line.startsWith('{') ? [JSON.parse(line)] : []));

export interface Step {
  /** Such as `delete terraform_data.a (deposed 00000001)`. `(new)` marks an object made on day two. */
  name: string;
  action: string;
  address: string;
  /** The id of the object that a delete is for. */
  deletes?: string;
  /** Places in the stream. A step that failed has no end. */
  start: number;
  end?: number;
}

/** The first must end before the second starts. */
export type Constraint = [string, string];

/** `offset` is the place of the first line. */
export function stepsIn(stream: Line[], dayOne: string, offset = 0): Step[] {
  const objects = new Map(objectsIn(dayOne).map(({ instance }) => [instance.attributes.id, instance]));
  const which = (id = '') => {
    if (!objects.has(id)) return id.startsWith('imported') ? '' : ' (new)';
    return objects.get(id)?.deposed ? ` (deposed ${objects.get(id)?.deposed})` : '';
  };
  const steps: Step[] = [];
  const running = new Set<Step>();
  stream.forEach(({ type, hook }, index) => {
    const place = offset + index;
    // The next apply begins. Terraform tells of no end for a deposed object whose delete fails.
    if (type === 'version') running.clear();
    if (!hook?.action || !['create', 'update', 'delete'].includes(hook.action)) return;
    const [action, address] = [hook.action, hook.resource.addr];
    if (type === 'apply_start') {
      const name = `${action} ${address}${action === 'delete' ? which(hook.id_value) : ''}`;
      const step = {
        name,
        action,
        address,
        start: place,
        ...(action === 'delete' && { deletes: hook.id_value }),
      };
      steps.push(step);
      running.add(step);
    } else if (type === 'apply_complete' || type === 'apply_errored') {
      // Of two deletes that overlap at one address, the stream tells of only one end.
      for (const step of running) {
        if (step.action !== action || step.address !== address) continue;
        running.delete(step);
        if (type === 'apply_complete') step.end = place;
      }
    }
  });
  return steps;
}

/** Reads `terraform graph -plan=FILE`: which of these steps wait, directly or not, for which. */
export function constraintsIn(dot: string, steps: Step[]): Constraint[] {
  const waitsFor = new Map<string, string[]>();
  for (const [, from, to] of dot.matchAll(/^\s*(".*") -> (".*")$/gm)) {
    const [node, other] = [from, to].map((quoted) => String(JSON.parse(quoted)).replace('[root] ', ''));
    // Forgetting touches no object, so an order that leads only through it protects none.
    if (/ \(forget( deposed \w+)?\)$/.test(node)) continue;
    waitsFor.set(node, [...(waitsFor.get(node) ?? []), other]);
  }
  const names = new Set(steps.map(({ name }) => name));
  const stepAt = (node: string) => {
    const [, address, key] = /^(.*) \(destroy(?: deposed (\w+))?\)$/.exec(node) ?? [];
    // The old object of a create_before_destroy has a key in the graph, but had none in state.
    const spellings = address
      ? [`delete ${address} (deposed ${key})`, `delete ${address}`]
      : [`create ${node}`, `update ${node}`];
    return spellings.find((name) => names.has(name));
  };
  return [...waitsFor].flatMap(([node, direct]) => {
    const later = stepAt(node);
    const reached = new Set(direct);
    for (const each of reached) for (const next of waitsFor.get(each) ?? []) reached.add(next);
    const earlier = [...reached].flatMap((each) => stepAt(each) ?? []);
    return later ? earlier.map((name): Constraint => [name, later]) : [];
  });
}
