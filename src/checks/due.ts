// Decides when a stage's hooks run, and what their failure holds back.
import { hasHooks, type Stage } from '../manifest/types.js';
import { reach } from '../terraform/graph.js';

/**
 * A change or a deferred block. `owner` is the stage that names it. The owner's hooks run around it even when an
 * earlier stage pulls it in, because a hook may be what makes the change possible, as by opening a firewall.
 */
interface Owned {
  owner?: Stage;
}

/** By stage: how far its hooks have come, or what they failed with. One that is missing has not begun. */
export type HookProgress<Failure> = ReadonlyMap<string, 'begun' | 'ended' | Failure>;

/** The stages with hooks that own any of `items`, in the manifest's order. */
export function hookedOwners(stages: Stage[], items: Iterable<Owned>): Stage[] {
  const hooked = stages.filter(hasHooks);
  if (hooked.length === 0) return [];
  const owners = new Set([...items].map(({ owner }) => owner?.name));
  return hooked.filter(({ name }) => owners.has(name));
}

/** The stage that has to begin before `items` are applied. One without a `before` begins too, so that its `after` runs. */
export function beforeDue(
  stages: Stage[],
  progress: HookProgress<object>,
  items: Owned[],
): Stage | undefined {
  return hookedOwners(stages, items).find(({ name }) => !progress.has(name));
}

/** A stage that has begun, has nothing in `left`, and has no error that is final or still to be retried. */
export function afterDue(
  stages: Stage[],
  progress: HookProgress<object>,
  left: () => Iterable<Owned>,
  hasError: (stage: string) => boolean,
): Stage | undefined {
  const begun = stages.filter(({ name, after }) => after && progress.get(name) === 'begun');
  const unfinished = begun.length > 0 ? hookedOwners(begun, left()) : [];
  return begun.find((stage) => !unfinished.includes(stage) && !hasError(stage.name));
}

/** The stages whose hook failed, and those that need them. After a failed `after`, no change is left to say so. */
export function stoppedByHooks(stages: Stage[], progress: HookProgress<object>): Set<string> {
  const failed = [...progress.keys()].filter((name) => typeof progress.get(name) === 'object');
  return reach(failed, (name) => stages.filter(({ needs }) => needs.includes(name)).map((it) => it.name));
}
