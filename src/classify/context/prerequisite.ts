import type { ParsedError } from '../parse/index.js';
import type { Context, Mentions, RunView, Verdict, RecentWrite } from '../types.js';
import { mentionsIn } from './mentions.js';

/** An error, and the writes of the run that may explain it. */
export interface Evidence extends RunView {
  error: ParsedError;
  said: Mentions;
  action: Context['action'];
  earlier: readonly Verdict[];
}

/** The writes that explain an error. */
export interface ExplainingWrites {
  /** Never empty. */
  writes: RecentWrite[];
  /** The error may well have another cause, so it gets fewer attempts. */
  weak?: boolean;
}

/** Something that a run can have done, and that explains an error which is otherwise permanent. */
export interface Prerequisite {
  /** Completes "Waiting helps only just after the run ...". */
  what: string;
  find(evidence: Evidence): ExplainingWrites | undefined;
}

export const asExplanation = (writes: RecentWrite[], weak = false): ExplainingWrites | undefined =>
  writes.length > 0 ? { writes, weak } : undefined;

export const isMade = ({ action }: RecentWrite): boolean => action !== 'delete';

export function either(first: Prerequisite, second: Prerequisite): Prerequisite {
  return {
    what: `${first.what}, or ${second.what}`,
    find: (evidence) => first.find(evidence) ?? second.find(evidence),
  };
}

/** Undefined outside a run, and where the run has written nothing that could matter. */
export function evidenceOf(error: ParsedError, { run, action, earlier = [] }: Context): Evidence | undefined {
  if (run === undefined) return undefined;
  const said = mentionsIn(error);
  const view = run(said);
  return view.writes.length > 0 ? { ...view, error, action, earlier, said } : undefined;
}
