import type { Stage } from '../manifest/types.js';
import { addressOf } from '../terraform/address.js';
import type { Change } from '../terraform/plan.js';
import { replacementsLast } from './deferral/replacements.js';
import { groupItems } from './stages/groups.js';
import { heldBack } from './stages/hold.js';
import { Lanes, type Conflict } from '../lanes/lanes.js';
import { place, pullWarnings, type Placed } from './stages/place.js';
import { softPhases } from './stages/soft-order.js';
import { withWaitingDeletes } from './stages/reverse.js';
import { Targets } from './targeting/targets.js';
import { DestroyGroups } from './targeting/destroy-groups.js';
import { byTurn, TURNS } from './targeting/retry-order.js';
import { smallest, type Item, type Work } from './work.js';

export interface Pass {
  changes: Change[];
  /** Absent when it holds all that is left, and so is planned as the user's command was. */
  targets?: string[];
  /** The stages' and the user's limit. Lanes are judged again on the pass's actual plan. */
  parallelism?: number;
  /** Those that the relay cannot prevent. */
  conflicts: Conflict[];
  /** It holds only what an earlier pass left unfinished. */
  isRetry: boolean;
  reasons: string[];
}

/** Stages that run together: first their gates, then their passes, then a plan of their deferred blocks. */
export interface Step {
  items: Placed[];
  gated: Stage[];
  /** Worked out when asked for, because that throws if the targets cannot fit on a command line. */
  readonly passes: Pass[];
}

export interface Schedule {
  steps: Step[];
  /** Every change and deferred block, also those held back, by address. */
  placed: Map<string, Placed>;
  heldBack: Set<Placed>;
  warnings: string[];
}

/** Decides which changes are applied in which pass. */
export function schedule(work: Work): Schedule {
  const items: Item[] = [
    ...work.changes.map((change) => ({ address: change.address, change })),
    ...[...work.deferred.keys()].map((block) => ({ address: addressOf(block) })),
  ];
  const destroyGroups = new DestroyGroups(work);
  const grouping = groupItems(items, work, destroyGroups);
  const steps = place(grouping, work, destroyGroups);
  const placed = steps.flat();
  const held = withWaitingDeletes(work, (held) => heldBack(placed, { ...work, held }, destroyGroups));
  const runnable = steps
    .map((step) => step.filter((item) => !held.has(item)))
    .filter((step) => step.length > 0);
  const tools = { work, destroyGroups, lanes: new Lanes(work), targets: new Targets(work, destroyGroups) };
  const canEnd = work.mayEndUntargeted && work.deferred.size + work.held.size + held.size === 0;
  return {
    steps: runnable.map((step, i) => ({
      items: step,
      gated: [...new Set(step.map(({ group }) => group))].flatMap(({ gated }) => gated),
      get passes() {
        return passesOf(step, canEnd && i === runnable.length - 1, tools);
      },
    })),
    placed: new Map(placed.map((item) => [item.address.text, item])),
    heldBack: held,
    warnings: [...grouping.notes, ...pullWarnings(placed)],
  };
}

function passesOf(
  step: Placed[],
  isLast: boolean,
  tools: { work: Work; destroyGroups: DestroyGroups; lanes: Lanes; targets: Targets },
): Pass[] {
  const { work, destroyGroups, lanes, targets } = tools;
  const changes = step.flatMap(({ change }) => change ?? []);
  const limits = new Set(step.flatMap(({ group, owner }) => [group.parallelism, owner?.parallelism]));
  const parallelism = smallest([work.parallelism, ...limits]);
  const pass = (some: Change[], reasons: string[], untargeted: boolean): Pass => ({
    changes: some,
    targets: untargeted ? undefined : targets.of(some),
    parallelism,
    conflicts: lanes.unrelayed(some),
    isRetry: some.some(({ address }) => work.retrying.has(address.text)),
    reasons,
  });
  // Targeting a destroy pulls in dependents, so it cannot be split.
  if (work.destroy) return [pass(changes, [], isLast)];

  const turns = byTurn(changes, work);
  const parts = TURNS.flatMap((turn) =>
    softPhases(turns.get(turn) ?? [], work.graph, destroyGroups)
      .flatMap((phase) => (turn === 'new' ? replacementsLast(phase, work, destroyGroups) : phase))
      .map(({ changes: some, reasons }) => ({
        some,
        reasons,
        isRetry: turn !== 'new',
      })),
  );
  return parts.flatMap(({ some, isRetry, reasons }, i) => {
    if (isLast && !isRetry && i === parts.length - 1) return [pass(some, reasons, true)];
    const tooLong = ['the targets do not fit on one command line'];
    return targets.fit(some).map((part, j) => pass(part, j === 0 ? reasons : tooLong, false));
  });
}
