import { isDeepStrictEqual } from 'node:util';
import type { Pass } from '../../schedule/schedule.js';
import { companionBlocks } from '../../schedule/targeting/destroy-groups.js';
import { blockOf, groupBy } from '../../schedule/work.js';
import { excludedMoves, isCycle, unplannedTrigger } from '../../terraform/known-diagnostics.js';
import type { Change, Plan } from '../../terraform/plan.js';
import { hasUnknown } from '../../terraform/values.js';
import { inspect, plan } from '../project/commands.js';
import { knownPlan } from './known-plan.js';
import type { Sorted } from '../ledger.js';
import { recordMoves } from './refresh-only.js';
import type { Session } from '../session.js';
import { withoutProtectedTaints } from '../retry/tainted.js';

export interface Prepared {
  file: string;
  plan: Plan;
}

/** Plans a pass, and plans it again until its targets hold all that Terraform needs. Undefined if that failed. */
export async function planPass(
  session: Session,
  pass: Pass,
  wanted: string[],
): Promise<{ prepared: Prepared; sorted: Sorted } | 'cycle' | undefined> {
  const { ledger, graph, request, retries } = session;
  const addresses = pass.changes.map(({ address }) => address.text);
  const replaces = addresses.filter((address) => ledger.owed.has(address) || ledger.leftovers.has(address));
  const imports = [...ledger.leftovers]
    .filter(([it]) => addresses.includes(it))
    .map(([address, id]) => ({ address, id }));
  const targets = new Set([...wanted, ...companions(session, pass)]);
  const widen = (more: string[]) => {
    const { size } = targets;
    for (const target of more) targets.add(target);
    return targets.size > size;
  };
  let refresh = session.needsRefresh(pass);

  for (;;) {
    const label = `Planning pass ${session.passes + 1}`;
    const { file, errors } = await plan(session, {
      label,
      refresh,
      targets: [...targets],
      replaces,
      imports,
    });
    const moves = errors.flatMap(excludedMoves);
    if (moves.length > 0) return void (await recordMoves(session, moves));
    // Targeting one instance leaves out its siblings, but replace_triggered_by looks for theirs in the plan.
    if (widen(errors.flatMap(unplannedTrigger))) continue;
    // Replacing the remains of a create adds a delete to Terraform's graph, which can close a cycle there.
    if (errors.some(isCycle) && failedCreatesIn(session, pass).length > 0) return 'cycle';
    if (errors.length > 0 || file === undefined) {
      if (file !== undefined) await inspect(session, file).catch(() => undefined);
      for (const [target, judged] of retries.judge(withoutProtectedTaints(session, errors)))
        retries.fail(target, judged);
      return undefined;
    }
    const parsed = (refresh ? undefined : knownPlan(session, file)) ?? (await inspect(session, file));
    const sorted = ledger.sort(parsed.changes, graph);
    if (!refresh && request.refresh && !stillShows(pass.changes, sorted.expected)) {
      refresh = true;
      continue;
    }
    // What was built on a perpetual diff's old value must follow it to the new one. The diff is named as well,
    // since a targeted apply can drop what it only depends on.
    const below = graph.below(sorted.repeats.map(blockOf));
    const followers = [...ledger.done.values()].filter(({ block }) => below.has(block));
    const named = [...sorted.repeats.map(({ address }) => address), ...followers];
    if (!widen(named.map(({ text }) => text))) return { prepared: { file, plan: parsed }, sorted };
  }
}

/** None if the pass holds nothing else. */
export function failedCreatesIn({ ledger }: Session, { changes }: Pass): Change[] {
  const failed = changes.filter(({ address }) => ledger.failedCreates.has(address.text));
  return failed.length < changes.length ? failed : [];
}

/** An update that only an unknown value called for may rightly have gone. */
function stillShows(wanted: Change[], actual: Change[]): boolean {
  const planned = new Map(actual.map(({ address, action, deposed }) => [address.text, { action, deposed }]));
  return wanted.every(({ address, action, deposed, after }) => {
    const now = planned.get(address.text);
    return now ? isDeepStrictEqual(now, { action, deposed }) : action === 'update' && hasUnknown(after);
  });
}

function companions(session: Session, pass: Pass): string[] {
  const { ledger, request } = session;
  // Where only an old object is left to delete, a perpetual diff can still call for another replacement.
  const changes = pass.changes
    .filter((it) => !ledger.redoesCreate(it))
    .map((it) =>
      ledger.retrying.has(it.address.text) && it.deposed.length > 0 ? { ...it, createFirst: true } : it,
    );
  const work = session.work();
  const busy = new Set(work.changes.map(blockOf));
  const unchanged = groupBy(ledger.unchanged, ({ block }) => block);
  return companionBlocks(work, changes)
    .filter((block) => !busy.has(block))
    .flatMap(
      (block) => unchanged.get(block)?.map(({ text }) => text) ?? (request.targets.length > 0 ? [] : [block]),
    );
}
