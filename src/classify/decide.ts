// From the rule that matches an error's text to a decision, given the run and the earlier attempts.
import { CLASSES, STUCK_AFTER, ATTEMPTS_ON_WEAK_TIE } from './classes.js';
import { findTie, type Tie } from './context/prerequisite.js';
import { holds } from './match.js';
import { blockerIn } from './parse/ids.js';
import type { ParsedError } from './parse/index.js';
import { withLockInfo } from './parse/lock.js';
import { CONTEXTUAL } from './rules/index.js';
import type { Rule } from './rules/rule.js';
import type { Context, Decision } from './types.js';

const UNKNOWN: Decision = {
  class: 'unknown',
  retry: false,
  rule: 'unknown',
  advice: 'No rule knows this error. If running again cures it, add an `errors` entry to the manifest.',
};

const PAST = { create: 'created', update: 'updated', delete: 'deleted' };

export function decide(
  rule: Rule | undefined,
  error: ParsedError,
  cause: string,
  context: Context,
): Decision {
  const explained = rule === undefined || rule.general ? byContext(error, cause, context) : undefined;
  if (explained !== undefined || rule === undefined) return explained ?? UNKNOWN;

  const decision = decisionOf(rule, error);
  if (hasHadItsRetries(rule, cause, context)) {
    return { ...decision, class: 'permanent', retry: false, advice: `The error came back. ${rule.advice}` };
  }
  if (rule.onlyAfter === undefined) {
    return rule.class === 'contention' ? unlessStuck(decision, rule, error, context) : decision;
  }
  const tie = findTie(rule.onlyAfter, error, context);
  if (tie !== undefined) return withTie(decision, tie);
  const advice = `${rule.advice} Waiting helps only just after the run ${rule.onlyAfter.what}.`;
  return { ...decision, class: 'permanent', retry: false, advice };
}

function decisionOf({ id, class: kind, advice, rechecks }: Rule, error: ParsedError): Decision {
  return {
    class: kind,
    retry: rechecks === undefined && CLASSES[kind].retry !== undefined,
    rule: id,
    advice: withLockInfo(advice, error.flat),
    ...(rechecks !== undefined && { attempts: rechecks + 1 }),
  };
}

function byContext(error: ParsedError, cause: string, context: Context): Decision | undefined {
  for (const rule of CONTEXTUAL.rules) {
    const { action = context.action } = rule;
    if (action !== context.action || !holds(rule, error) || hasHadItsRetries(rule, cause, context)) continue;
    if (rule.onlyAfter === undefined) return decisionOf(rule, error);
    const tie = findTie(rule.onlyAfter, error, context);
    if (tie !== undefined) return withTie(decisionOf(rule, error), tie);
  }
  return undefined;
}

function withTie(decision: Decision, { writes, weak }: Tie): Decision {
  // If a write that had already ended explains the error, the next attempt need not wait for a slow one.
  const waitFor = writes.every((it) => it.overlapped) ? [...new Set(writes.map((it) => it.address))] : [];
  const did = writes.slice(-1).map(({ action, address }) => `${PAST[action]} ${address}`);
  return {
    ...decision,
    advice: `This run ${did.join()}, which Azure may not have caught up with. If the error lasts: ${decision.advice}`,
    ...(waitFor.length > 0 && { waitFor }),
    ...(weak && { attempts: ATTEMPTS_ON_WEAK_TIE }),
  };
}

function hasHadItsRetries({ id, retries }: Rule, cause: string, { earlier = [] }: Context): boolean {
  if (retries === undefined) return false;
  const before = earlier.filter((verdict) => verdict.rule === id);
  return before.length >= retries || before.some((verdict) => verdict.cause === cause);
}

function unlessStuck(
  decision: Decision,
  { stuckAfter = STUCK_AFTER }: Rule,
  error: ParsedError,
  context: Context,
): Decision {
  const messages = error.faults.flatMap((fault) => fault.message ?? []);
  const blockedBy = blockerIn(messages.length > 0 ? messages : [error.flat]);
  if (blockedBy === undefined) return decision;
  const sightings = 1 + (context.earlier ?? []).filter((verdict) => verdict.blockedBy === blockedBy).length;
  if (sightings < stuckAfter) return { ...decision, blockedBy };
  const advice = `Operation ${blockedBy} was in the way of ${sightings} attempts and looks stuck. Find it in the Activity Log; wait for it or cancel it, or give its id to Azure support.`;
  return { class: 'permanent', retry: false, rule: 'stuck-operation', advice, blockedBy };
}
