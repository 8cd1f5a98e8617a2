// Tells the user why a change is not in the pass of its stage, or why a plan is refused.
import { Refusal } from '../refusal.js';
import type { Tie, TieKind } from '../ties.js';
import { REST, type Item, type Work } from '../work.js';
import { hasGates, type Batch } from './batch.js';
import { whyNotPostponed } from './old-objects.js';
import type { BlockedChain, Place, Placement } from './place.js';
import type { Sequence } from './sequence.js';

const VERBS: Record<string, string> = { create: 'created', update: 'updated', replace: 'replaced' };
const verbOf = ({ change, old }: Item) => (change ? (!old && VERBS[change.action]) || 'deleted' : 'planned');
const nameOf = ({ address, old }: Item) => (old ? `the old object of ${address.text}` : address.text);

/** A clause that says why `later` cannot go before `earlier`. */
function tieText({ kind, earlier, later, value }: Tie): string {
  const [first, then] = [nameOf(earlier), nameOf(later)];
  switch (kind) {
    case 'reference':
      return `${then} depends on ${first}`;
    case 'delete-order':
    case 'delete-first':
      return `${first} must be deleted before ${then} is ${verbOf(later)}`;
    case 'create-before-destroy':
      return `${first} must be ${verbOf(earlier)} before ${then} is deleted`;
    case 'same-address':
      return `one apply makes the new object of ${later.address.text} and deletes the old one`;
    case 'shared-value':
      return `${then} and ${first} use ${value}, which is new in each apply`;
    case 'perpetual-diff':
      return `${then} and ${first} both depend on a replacement that every plan repeats, because of the timestamp() or uuid() in ${value}`;
  }
}

export function whyOutside(item: Item, { pulled, waitsFor }: Place): string | undefined {
  if (waitsFor && !item.change) return `It depends on ${waitsFor.address.text}, which comes later.`;
  if (waitsFor)
    return `Its ${item.old ? 'old object is deleted' : 'delete comes'} after ${waitsFor.address.text}.`;
  const text = pulled && tieText(pulled.tie);
  return text && `${/^(the|one) /.test(text) ? text.charAt(0).toUpperCase() + text.slice(1) : text}.`;
}

/** A clause that names the gate, check or `--until` between the two batches. */
function checkpointOf(
  late: Batch,
  early: Batch,
  { turnOf, stopsAt = Infinity, earliest, turns }: Sequence,
): string {
  if (late.stage === early.stage) return `is in a later batch of stage ${late.stage.name}`;
  if (hasGates(late)) return `waits for the gate of stage ${late.stage.name}`;
  const turn = earliest.get(late) ?? 0;
  const start = `is in stage ${late.stage.name}, which`;
  if (turn === stopsAt && (turnOf.get(early) ?? 0) < stopsAt) return `${start} --until leaves out`;
  const gated = turns[turn]?.find(hasGates);
  if (gated) return `${start} waits for the gate of stage ${gated.stage.name}`;
  const checked = turns[turn - 1]?.find((it) => it.verifies || it.runsAfter || it.count) ?? early;
  if (checked.stage === late.stage) return `is in a later batch of stage ${late.stage.name}`;
  const what = checked.verifies ? 'verify' : checked.runsAfter ? 'after hook' : 'rollout';
  return `${start} waits for the ${what} of stage ${checked.stage.name}`;
}

/** A refusal can have several causes in a row. The message starts with the first of these kinds that it has. */
const TELLING: TieKind[] = ['shared-value', 'perpetual-diff', 'create-before-destroy', 'delete-order'];

export function refusalOf(
  chain: BlockedChain,
  work: Work,
  { batchOf }: Placement,
  sequence: Sequence,
): Refusal {
  const [first, last] = [chain[0].later, (chain.at(-1) ?? chain[0]).earlier];
  const [early, late] = [batchOf.get(first), batchOf.get(last)];
  const tie = TELLING.flatMap((kind) => chain.filter((it) => it.kind === kind))[0] ?? chain[0];
  const checkpoint = early && late ? checkpointOf(late, early, sequence) : 'is behind a checkpoint';
  const start = chain.indexOf(tie);
  const clauses = chain.slice(start, start + 3).filter(({ kind }) => kind !== 'same-address');
  const cause = `${clauses.map(tieText).join(', and ')}, but ${last.address.text} ${checkpoint}`;
  const refuse = (kind: Refusal['kind'], advice: string) => {
    const addresses = [tie.later, tie.earlier, first, last].map(({ address }) => address.text);
    return new Refusal(kind, [...new Set(addresses)], cause, advice);
  };

  const stage = late?.stage.name ?? REST;
  const inRollout = early?.stage === late?.stage;
  const oneStage = inRollout ? 'Put both in one batch' : 'Put both in one stage';
  const ignore = `set "ignore_delete_order: true" on stage ${stage}`;
  if (tie.kind === 'shared-value')
    return refuse(tie.kind, `${oneStage}. Or store the value in a Key Vault, and read it from there.`);
  if (tie.kind === 'perpetual-diff')
    return refuse(tie.kind, `${oneStage}, or use a value that changes only when you mean it to.`);
  if (tie.kind === 'create-before-destroy') {
    const why = whyNotPostponed(work, tie.later);
    const kept = why ? `The old object cannot wait, because ${why}. ` : '';
    return refuse(
      tie.kind,
      `${kept}${oneStage}, or ${ignore} to delete the old object while it is still in use.`,
    );
  }
  // A dependent of several batches, such as a load balancer that is replaced whenever one of its machines is.
  const shared = chain.map(({ earlier }) => earlier).find((it) => it !== last);
  if (inRollout && shared && (tie.kind === 'reference' || chain.at(-1)?.kind === 'reference')) {
    const orIgnore = tie.kind === 'delete-order' ? `, ${ignore}` : '';
    const advice = `${shared.address.text} ties the batches together. Give it the keys of the rollout${orIgnore}, or apply this change in one batch.`;
    return refuse('ties-batches', advice);
  }
  if (tie.kind === 'delete-order') {
    const allowed = `if ${tie.later.address.text} can be ${verbOf(tie.later)} while ${tie.earlier.address.text} exists`;
    return refuse(tie.kind, `${oneStage}, or ${ignore} ${allowed}.`);
  }
  const reorder = inRollout
    ? 'change the "order" of the rollout'
    : `move ${last.address.text} to an earlier stage`;
  return refuse('depends-on-later', `${oneStage}, or ${reorder}.`);
}
