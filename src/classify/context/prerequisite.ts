import type { ParsedError } from '../parse/index.js';
import type { Context, RunView, Write } from '../types.js';
import { type Mentions, mentionsIn } from './mentions.js';

export interface Evidence extends RunView {
  error: ParsedError;
  said: Mentions;
  action: Context['action'];
}

export interface Tie {
  /** Never empty. */
  writes: Write[];
  /** Only a dependency links them to the error, which may well be about something else. */
  weak?: boolean;
}

/** Something that a run can have done, and that explains an error which is otherwise permanent. */
export interface Prerequisite {
  /** Completes "Waiting helps only just after the run ...". */
  what: string;
  find(evidence: Evidence): Tie | undefined;
}

export const tieTo = (writes: Write[], weak = false): Tie | undefined =>
  writes.length > 0 ? { writes, weak } : undefined;

export const isMade = ({ action }: Write): boolean => action !== 'delete';

export function either(first: Prerequisite, second: Prerequisite): Prerequisite {
  return {
    what: `${first.what}, or ${second.what}`,
    find: (evidence) => first.find(evidence) ?? second.find(evidence),
  };
}

export function findTie(wanted: Prerequisite, error: ParsedError, { run, action }: Context): Tie | undefined {
  const view = run?.();
  if (view === undefined || view.writes.length === 0) return undefined;
  return wanted.find({ ...view, error, action, said: mentionsIn(error) });
}
