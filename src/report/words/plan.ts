// What every view says of a plan.
import type { ChangeView, PlanView } from '../../run/summary/types.js';
import { REST } from '../../plan/work.js';
import { printable } from '../text.js';

export const SYMBOLS: Record<ChangeView['action'] | 'deferred', string> = {
  create: '+',
  update: '~',
  replace: '-/+',
  delete: '-',
  import: '<-',
  move: '->',
  forget: '.',
  deferred: '?',
};

/** The stages of changes that nothing names. */
export const isUnnamed = (stage: string): boolean => stage === REST || stage === 'destroy';

/** Terraform's text before and after the total. It says "No changes." when all the work is deferred. */
export function diffOf({ diff, outputsDiff, hasChanges }: PlanView): [string, string] {
  const misleading = hasChanges && /^\s*No changes\./.test(printable(diff.slice(0, 200)));
  const trim = (text: string) => (printable(text).trim() ? text.replace(/^\n+/, '').trimEnd() : '');
  return [misleading ? '' : trim(diff), trim(outputsDiff)];
}
