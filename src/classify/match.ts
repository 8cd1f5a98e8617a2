import { CLASSES } from './classes.js';
import type { Fault } from './parse/faults.js';
import type { ParsedError } from './parse/index.js';
import { REJECTED } from './rules/fallbacks.js';
import { FALLBACKS, SERVICE_TABLES, TERRAFORM } from './rules/index.js';
import type { Rule } from './rules/rule.js';

/** Where two rules match equally well, the one that does not retry wins, then the more specific diagnosis. */
const PRECEDENCE: readonly Rule['class'][] = [
  'ordering',
  'permanent',
  'exists',
  'state-lock',
  'throttling',
  'contention',
  'propagation',
  'server',
  'network',
];
const byPrecedence = (a: Rule, b: Rule) => PRECEDENCE.indexOf(a.class) - PRECEDENCE.indexOf(b.class);

const serviceRules = SERVICE_TABLES.flatMap((table) => table.rules);
const byWording = serviceRules.filter((rule) => rule.codes === undefined).sort(byPrecedence);

const refusals = byWording.filter((rule) => rule.class === 'permanent' && rule.says);

/** For each code its rules, those that also ask for a wording first. */
const byCode = new Map<string, Rule[]>();
for (const rule of serviceRules.toSorted((a, b) => Number(!a.says) - Number(!b.says))) {
  for (const code of rule.codes ?? []) {
    byCode.set(code.toLowerCase(), [...(byCode.get(code.toLowerCase()) ?? []), rule]);
  }
}

export function ruleMatches(rule: Rule, error: ParsedError, whole = rule.inProviderWords): boolean {
  const { codes, codeLike, uncoded, status, phases, says, unless } = rule;
  const text = whole ? error.prose : error.answer;
  return (
    (!codes || error.faults.some(({ code }) => codes.some((c) => c.toLowerCase() === code?.toLowerCase()))) &&
    (!codeLike || codeLike.test(error.code ?? '')) &&
    !rule.unlessCode?.test(error.code ?? '') &&
    (!uncoded || error.code === undefined) &&
    (!status || status.includes(error.status ?? 0)) &&
    (!phases || phases.includes(error.phase)) &&
    (!says || says.test(text)) &&
    !unless?.test(text)
  );
}

export interface Match {
  rule: Rule | undefined;
  /** The level of the error whose code decided. */
  fault?: Fault;
}

/** The rule of the innermost code that has one. Codes side by side, as in a list of details, go by precedence. */
function forCodes(error: ParsedError): Match | undefined {
  let best: { rule: Rule; fault: Fault } | undefined;
  const seen = new Set<string>();
  for (const fault of error.faults) {
    const { code = '', depth } = fault;
    // Only JSON can list several codes at one level. In plain text each code wraps the next.
    if (best !== undefined && (depth < best.fault.depth || depth === 0)) break;
    if (seen.has(code)) continue;
    seen.add(code);
    const rule = byCode.get(code.toLowerCase())?.find((candidate) => ruleMatches(candidate, error));
    if (rule !== undefined && (best === undefined || byPrecedence(rule, best.rule) < 0))
      best = { rule, fault };
  }
  return best && (refusalBeside(best.rule, best.fault, error) ?? best);
}

/** An error with a transient code is still permanent if one of its details has a code such as `InvalidParameter`. */
function refusalBeside(rule: Rule, { depth }: Fault, error: ParsedError): Match | undefined {
  if (depth === 0 || CLASSES[rule.class].retry === undefined) return undefined;
  const fault = error.faults.find(
    ({ code = '', ...other }) =>
      other.depth >= depth && !byCode.has(code.toLowerCase()) && REJECTED.codeLike?.test(code),
  );
  return fault && { rule: REJECTED, fault };
}

/** From the strongest evidence to the weakest: Terraform's own errors, a known code, a known wording, the rest. */
export function match(error: ParsedError): Match {
  const first = (rules: readonly Rule[]) => rules.find((rule) => ruleMatches(rule, error));
  const own = TERRAFORM.rules.find((rule) => ruleMatches(rule, error, true));
  if (own !== undefined) return { rule: own };
  const coded = forCodes(error);
  if (coded?.rule === undefined) return { rule: first(byWording) ?? first(FALLBACKS.rules) };
  // Services also report a quota or a lack of capacity under a code that means "busy".
  const refusal = CLASSES[coded.rule.class].retry && first(refusals);
  return refusal ? { rule: refusal } : coded;
}
