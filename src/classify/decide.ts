// From the rule that matches an error's text to a ruling, given the run and the earlier attempts.
import { CLASSES, STUCK_AFTER, ATTEMPTS_IF_WEAKLY_EXPLAINED } from './classes.js';
import { updatesToFollow } from './context/planned-updates.js';
import { evidenceOf, type ExplainingWrites } from './context/prerequisite.js';
import { ruleMatches } from './match.js';
import { blockerIn } from './parse/ids.js';
import type { ParsedError } from './parse/index.js';
import { withLockInfo } from './parse/lock.js';
import {
  BESIDE_SIBLING,
  BY_COMPLAINT,
  BY_NAME,
  FAILED_WITHOUT_REASON,
  TIMED_OUT,
  USED_UNTIL_UPDATE,
} from './rules/contextual.js';
import { FALLBACKS, TERRAFORM } from './rules/index.js';
import type { Rule } from './rules/rule.js';
import type { Context, Ruling } from './types.js';

const UNKNOWN: Ruling = {
  class: 'unknown',
  retry: false,
  rule: 'unknown',
  advice: 'No rule knows this error. If running again cures it, add an `errors` entry to the manifest.',
};

const PAST = { create: 'created', update: 'updated', delete: 'deleted' };

export function decide(rule: Rule | undefined, error: ParsedError, cause: string, context: Context): Ruling {
  const ruling = rule === undefined ? UNKNOWN : rulingOf(rule, error);
  if (rule !== undefined && hasHadItsRetries(rule, cause, context)) {
    return { ...ruling, class: 'permanent', retry: false, advice: `The error came back. ${rule.advice}` };
  }
  if (rule !== undefined && CLASSES[rule.class].retry !== undefined && rule.onlyAfter === undefined) {
    return rule.class === 'contention' ? unlessStuck(ruling, rule, error, context) : ruling;
  }
  // Terraform's own errors come from no service, so nothing has to catch up.
  if (rule !== undefined && TERRAFORM.rules.includes(rule)) return ruling;

  const explained = byPlan(rule, error, context) ?? byRun(rule, error, cause, context);
  if (explained !== undefined || rule?.onlyAfter === undefined) return explained ?? ruling;
  const advice = `${rule.advice} Waiting helps only just after the run ${rule.onlyAfter.what}.`;
  return { ...ruling, class: 'permanent', retry: false, advice };
}

function rulingOf({ id, class: kind, advice, rechecks }: Rule, error: ParsedError): Ruling {
  return {
    class: kind,
    retry: rechecks === undefined && CLASSES[kind].retry !== undefined,
    rule: id,
    advice: withLockInfo(advice, error.flat),
    ...(rechecks !== undefined && { attempts: rechecks + 1 }),
  };
}

/** The rules that may overrule the one which matches the error's text, in the order in which they are tried. */
function rulesAfter(rule: Rule | undefined): Rule[] {
  if (rule?.onlyAfter !== undefined) return [rule, ...BY_NAME];
  if (rule?.explainedBy !== undefined || rule?.class === 'exists') return [TIMED_OUT, ...BY_NAME];
  return [TIMED_OUT, FAILED_WITHOUT_REASON, ...BY_COMPLAINT, ...BY_NAME, BESIDE_SIBLING];
}

function byPlan(own: Rule | undefined, error: ParsedError, context: Context): Ruling | undefined {
  const afterUpdates = own?.explainedBy?.includes('update') === false ? [] : updatesToFollow(error, context);
  if (afterUpdates.length === 0) return undefined;
  return { ...rulingOf(USED_UNTIL_UPDATE, error), retry: true, afterUpdates };
}

function byRun(
  own: Rule | undefined,
  error: ParsedError,
  cause: string,
  context: Context,
): Ruling | undefined {
  const actions = own?.explainedBy ?? (own?.class === 'exists' ? ['delete'] : undefined);
  const found = actions?.length === 0 ? undefined : evidenceOf(error, context);
  const evidence = found && {
    ...found,
    writes: found.writes.filter(({ action }) => actions?.includes(action) ?? true),
  };
  for (const rule of rulesAfter(own)) {
    const { action = context.action, onlyAfter } = rule;
    const applies = rule === own || (action === context.action && ruleMatches(rule, error));
    if (!applies || hasHadItsRetries(rule, cause, context)) continue;
    if (onlyAfter === undefined) return rulingOf(rule, error);
    const explaining = evidence && onlyAfter.find(evidence);
    // If the error lasts, a service's rule knows better what to do than a general one.
    const { advice } = own === undefined || FALLBACKS.rules.includes(own) ? rule : own;
    if (explaining !== undefined) return withExplanation({ ...rulingOf(rule, error), advice }, explaining);
  }
  return undefined;
}

function withExplanation(ruling: Ruling, { writes, weak }: ExplainingWrites): Ruling {
  // If a write that had already ended explains the error, the next attempt need not wait for a slow one.
  const waitFor = writes.every((it) => it.overlapped) ? [...new Set(writes.map((it) => it.address))] : [];
  const did = writes.slice(-1).map(({ action, address }) => `${PAST[action]} ${address}`);
  return {
    ...ruling,
    advice: `This run ${did.join()}, which Azure may not have caught up with. If the error lasts: ${ruling.advice}`,
    ...(waitFor.length > 0 && { waitFor }),
    ...(weak && { attempts: ATTEMPTS_IF_WEAKLY_EXPLAINED }),
  };
}

function hasHadItsRetries(
  { id, retries, explainsFor = Infinity }: Rule,
  cause: string,
  { earlier = [] }: Context,
): boolean {
  const before = earlier.filter((verdict) => verdict.rule === id);
  if (retries === undefined) return before.length >= explainsFor;
  return before.length >= retries || before.some((verdict) => verdict.cause === cause);
}

function unlessStuck(
  ruling: Ruling,
  { stuckAfter = STUCK_AFTER }: Rule,
  error: ParsedError,
  context: Context,
): Ruling {
  const messages = error.faults.flatMap((fault) => fault.message ?? []);
  const blockedBy = blockerIn(messages.length > 0 ? messages : [error.flat]);
  if (blockedBy === undefined) return ruling;
  const sightings = 1 + (context.earlier ?? []).filter((verdict) => verdict.blockedBy === blockedBy).length;
  if (sightings < stuckAfter) return { ...ruling, blockedBy };
  const advice = `Operation ${blockedBy} was in the way of ${sightings} attempts and looks stuck. Find it in the Activity Log; wait for it or cancel it, or give its id to Azure support.`;
  return { class: 'permanent', retry: false, rule: 'stuck-operation', advice, blockedBy };
}
