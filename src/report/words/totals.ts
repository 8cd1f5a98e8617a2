// Counts of changes. The totals are Terraform's, word for word: other tools parse them.
import type { Counts, PlanView, Summary } from '../../run/summary/types.js';

const TENSES: [keyof Counts, planned: string, done: string][] = [
  ['import', 'to import', 'imported'],
  ['add', 'to add', 'added'],
  ['change', 'to change', 'changed'],
  ['destroy', 'to destroy', 'destroyed'],
  ['forget', 'to forget', 'forgotten'],
];

function inWords(counts: Counts, tense: 'planned' | 'done', always: (keyof Counts)[] = []): string {
  return TENSES.filter(([key]) => counts[key] > 0 || always.includes(key))
    .map(([key, planned, done]) => `${counts[key]} ${tense === 'done' ? done : planned}`)
    .join(', ');
}

// These two leave out the zeros, so that no tool takes them for Terraform's total.
const planned = (counts: Counts): string => inWords(counts, 'planned');
export const applied = (counts: Counts): string => inWords(counts, 'done');

/** Terraform does not count what it forgets. */
const total = (counts: Counts, tense: 'planned' | 'done') =>
  inWords({ ...counts, forget: 0 }, tense, ['add', 'change', 'destroy']);

const actions = (count: number | undefined, words: string) => (count ? ` Actions: ${count} ${words}.` : '');

export function planTotal({ counts, invocations }: PlanView): string {
  return `Plan: ${total(counts, 'planned')}.${actions(invocations, 'to invoke')}`;
}

export function applyTotal({ mode, counts, invocations }: Summary): string {
  return mode === 'destroy'
    ? `Destroy complete! Resources: ${counts.destroy} destroyed.`
    : `Apply complete! Resources: ${total(counts, 'done')}.${actions(invocations, 'invoked')}`;
}

/** Terraform gives no total for a plan that changes nothing, or only outputs. */
export function hasTotal({ counts, stages, diff, invocations }: PlanView): boolean {
  const onlyReads = diff.includes('will be read during apply');
  return (
    onlyReads ||
    invocations !== undefined ||
    planned(counts) !== '' ||
    stages.some((stage) => stage.changes.length + stage.deferred.length > 0)
  );
}
