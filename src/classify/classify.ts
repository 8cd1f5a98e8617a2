import { CLASSES, STUCK_AFTER } from './classes.js';
import { match } from './match.js';
import { causeOf } from './parse/cause.js';
import { blockerIn, existingIdIn, supportIdsIn, waitIn } from './parse/ids.js';
import { parse, type ParsedError } from './parse/index.js';
import { withLockInfo } from './parse/lock.js';
import type { Rule } from './rules/rule.js';
import type { Context, RawError, Verdict } from './types.js';
import { fateOfWrite } from './write.js';

type Decision = Pick<Verdict, 'class' | 'retry' | 'rule' | 'advice' | 'blockedBy'>;

const UNKNOWN: Decision = {
  class: 'unknown',
  retry: false,
  rule: 'unknown',
  advice: 'No rule knows this error. If running again cures it, add an `errors` entry to the manifest.',
};

function byManifest(raw: RawError, error: ParsedError, context: Context): Decision | undefined {
  const texts = [`${raw.summary}\n${raw.detail}`, error.flat];
  // Unlike test(), search() keeps no position between calls.
  const entry = context.userRules?.find((entry) => texts.some((text) => text.search(entry.match) >= 0));
  if (entry === undefined) return undefined;
  const { meaning, retry } = CLASSES[entry.class];
  const advice = `The manifest's \`errors\` entry /${entry.match.source}/ matches. ${meaning}`;
  return { class: entry.class, retry: retry !== undefined, rule: 'manifest', advice };
}

function byRule(rule: Rule, error: ParsedError, context: Context): Decision {
  const decision = {
    class: rule.class,
    retry: rule.retry ?? CLASSES[rule.class].retry !== undefined,
    rule: rule.id,
    advice: withLockInfo(rule.advice, error.flat),
  };
  const { onlyAfter } = rule;
  if (onlyAfter === undefined)
    return rule.class === 'contention' ? unlessStuck(decision, rule, error, context) : decision;

  if ([...(context.writtenTypes ?? [])].some((type) => onlyAfter.includes(type, error))) {
    const advice = `This run wrote ${onlyAfter.what}, which can take minutes to spread. If the error lasts: ${rule.advice}`;
    return { ...decision, advice };
  }
  const advice = `${rule.advice} Waiting helps only just after ${onlyAfter.what} was written.`;
  return { ...decision, class: 'permanent', retry: false, advice };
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

/** The Azure SDKs repeat these statuses until the resource times out; a failed operation they do not repeat. */
const SDK_RESPONSE = /(?:unexpected status|StatusCode=|RESPONSE) ?(?:408|429|50[0234])\b/;
const GAVE_UP = /context deadline exceeded(?! \(Client\.Timeout)|giving up after (?:[2-9]|\d{2,4}) attempt/;

/** Says what kind of error this is, whether a retry can help, and what to do about it. */
export function classify(raw: RawError, context: Context = {}): Verdict {
  const error = parse(raw);
  const { rule, fault } = match(error);
  const decision =
    (rule?.final ? undefined : byManifest(raw, error, context)) ??
    (rule === undefined ? UNKNOWN : byRule(rule, error, context));

  const { address, code, status } = error;
  const waitMs = waitIn(error.flat);
  const existingId =
    decision.class === 'exists' && !error.fromProvisioner ? existingIdIn(error.flat) : undefined;
  return {
    ...decision,
    cause: causeOf(error, fault),
    ids: supportIdsIn(error.flat),
    providerRetried: SDK_RESPONSE.test(error.prose) || GAVE_UP.test(error.prose),
    ...fateOfWrite(error, context.action),
    // From the built-in rule: a manifest may call an error `network` although Azure did report it.
    connectionLost: rule?.class === 'network' && status === undefined,
    ...(address !== undefined && { address }),
    ...(code !== undefined && { code }),
    ...(status !== undefined && { status }),
    ...(waitMs !== undefined && { waitMs }),
    ...(existingId !== undefined && { existingId }),
  };
}
