// What an apply did and in which order, and the order that Terraform's own apply graph demands.
// Nothing here comes from azstage's code.
import { objectsIn } from './state.js';

/** A line of Terraform's `-json` stream. */
export interface Line {
  type: string;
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

/** Each stream begins with a line of this type. */
export const NEXT_APPLY: Line = { type: 'version' };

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

export function stepsIn(stream: Line[], dayOne: string): Step[] {
  const objects = new Map(objectsIn(dayOne).map(({ instance }) => [instance.attributes.id, instance]));
  const which = (id = '') => {
    if (!objects.has(id)) return id.startsWith('imported') ? '' : ' (new)';
    return objects.get(id)?.deposed ? ` (deposed ${objects.get(id)?.deposed})` : '';
  };
  const steps: Step[] = [];
  const running = new Set<Step>();
  stream.forEach(({ type, hook }, place) => {
    // Terraform tells of no end for a deposed object whose delete fails.
    if (type === NEXT_APPLY.type) running.clear();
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

/** An object is known by its id: Terraform may move it to `[0]` before one run deletes it, and not in the other. */
export function namedAsIn(reference: Step[], steps: Step[]): Step[] {
  const names = new Map(reference.map(({ deletes, name }) => [deletes, name]));
  return steps.map((step) => ({ ...step, name: (step.deletes && names.get(step.deletes)) || step.name }));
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

/** Judges the first try at the later step, so a failed attempt that came too soon counts too. */
export function violations(constraints: Constraint[], steps: Step[]): string[] {
  return constraints.flatMap(([earlier, later]) => {
    const end = steps.find((it) => it.name === earlier && it.end !== undefined)?.end;
    const start = steps.find((it) => it.name === later)?.start;
    // A step that never came is for the comparison of states to judge.
    return end === undefined || start === undefined || end < start ? [] : [`${later} before ${earlier}`];
  });
}
