import type { ErrorClass } from '../../manifest/types.js';
import type { Prerequisite } from '../context/prerequisite.js';
import type { Phase } from '../parse/phase.js';
import type { Written } from '../types.js';

/** A kind of error. It matches when all the conditions that it has hold. */
export interface Rule {
  id: string;
  class: Exclude<ErrorClass, 'unknown'>;
  /** One of the error's codes is among these, in any case. */
  codes?: readonly string[];
  /** The innermost specific code has this shape. */
  codeLike?: RegExp;
  /** Tried like `codeLike`; rules the error out. */
  unlessCode?: RegExp;
  /** The error has no specific code. */
  uncoded?: true;
  status?: readonly number[];
  /** Tried on the service's answer, with names blanked to `<name>`, `<id>`, `<url>` and `<address>`. Bound each repetition. */
  says?: RegExp;
  /** Tried like `says`; rules the error out. */
  unless?: RegExp;
  /** `says` and `unless` also see what the provider wrote before the answer. */
  inProviderWords?: true;
  phases?: readonly Phase[];
  /** The error is `permanent` unless the run has just done this. */
  onlyAfter?: Prerequisite;
  /** In contextual.ts: the step that failed, which only a run knows. */
  action?: 'create' | 'delete';
  /**
   * For an error that is not retried by its text: only these writes can explain it, and only if it names them.
   * A quota has none. A taken name has `delete`, of whatever held the name, and so has each rule of class `exists`.
   */
  explainedBy?: readonly Written['action'][];
  /** For an error that may be permanent: at most this many retries, and none once the same error has come back. */
  retries?: number;
  /** In contextual.ts: after this many retries the run no longer explains the error, and its text decides. */
  explainsFor?: number;
  /** For contention whose operations are brief: after how many attempts the same one counts as stuck. */
  stuckAfter?: number;
  /** The error is not transient, but a brief race looks the same: so many quick attempts rule that out. */
  rechecks?: number;
  /** A retry could do harm or can never work, so the manifest cannot overrule it. */
  final?: true;
  /** `{Field}` stands for that line of Terraform's "Lock Info". */
  advice: string;
  /** A made-up error that this rule must decide. */
  sample: string;
}

export interface RuleTable {
  title: string;
  rules: readonly Rule[];
}

/** One pattern, in any case, from several ways to say a thing. */
export function anyWording(...wordings: (RegExp | string)[]): RegExp {
  return new RegExp(wordings.map((it) => (typeof it === 'string' ? it : it.source)).join('|'), 'i');
}
