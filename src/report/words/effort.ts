// What azstage did for a run that Terraform would not have done, and what that cost.
import type { Span, Summary } from '../../run/summary/types.js';
import { groupBy } from '../../collections.js';
import { plural, time } from './basic.js';
import { covered, withoutGaps } from './intervals.js';
import { retried } from './retries.js';

const HOLD_KINDS = ['lane', 'order', 'throttling'] as const;
const CHECK_KINDS = ['gate', 'verify', 'bake'] as const;
const WAIT_KINDS = ['backoff', ...HOLD_KINDS, ...CHECK_KINDS] as const;

const isOneOf = (kinds: readonly string[], { kind }: Span) => kinds.includes(kind);
export const isWait = (span: Span): boolean => isOneOf(WAIT_KINDS, span);

export interface WaitTotal {
  /** How many resources or checks waited. */
  count: number;
  /** How long at least one of them did. */
  ms: number;
}

export interface Effort {
  /** Failed attempts of what succeeded in the end. */
  errorsRecovered: number;
  waits: {
    backoff: WaitTotal;
    lane: WaitTotal;
    order: WaitTotal;
    throttling: WaitTotal;
    gate: WaitTotal;
    /** This and `bake` are absent in reports of release 0.1.0. */
    verify?: WaitTotal;
    bake?: WaitTotal;
  };
  plans: number;
  /** These four do not overlap, and add up to the run's duration. */
  planningMs: number;
  applyingMs: number;
  onlyWaitingMs: number;
  otherMs: number;
}

export function effortOf(summary: Summary): Effort {
  const { timeline, durationMs } = summary;
  const ofKind = (kind: Span['kind']) => timeline.filter((span) => span.kind === kind);
  const who = (span: Span) => (isOneOf(CHECK_KINDS, span) ? `${span.stage} ${span.label}` : span.label);
  const total = (kind: Span['kind']) => ({
    count: new Set(ofKind(kind).map(who)).size,
    ms: covered(ofKind(kind)),
  });
  const waiting = timeline.filter(isWait);
  const waitsOf = groupBy(waiting, ({ label }) => label);
  const plans = ofKind('plan');
  const working = [
    ...plans,
    ...ofKind('resource').flatMap((it) => withoutGaps(it, waitsOf.get(it.label) ?? [])),
  ];
  const [planningMs, workingMs, busyMs] = [
    covered(plans),
    covered(working),
    covered([...working, ...waiting]),
  ];
  return {
    errorsRecovered: retried(summary).flatMap((it) => (it.recovered ? it.attempts : [])).length,
    waits: Object.fromEntries(WAIT_KINDS.map((kind) => [kind, total(kind)])) as Effort['waits'],
    plans: plans.length,
    planningMs,
    applyingMs: workingMs - planningMs,
    onlyWaitingMs: busyMs - workingMs,
    otherMs: Math.max(0, durationMs - busyMs),
  };
}

function whereTimeWent({ plans, planningMs, applyingMs, onlyWaitingMs, otherMs }: Effort): string {
  const parts: [number, string][] = [
    [applyingMs, 'applying'],
    [planningMs, `making ${plural(plans, 'plan')}`],
    [onlyWaitingMs, 'only waiting'],
    [otherMs, 'on other work, such as starting Terraform'],
  ];
  return `Spent ${parts.flatMap(([ms, what]) => (ms >= 50 ? `${time(ms)} ${what}` : [])).join(', ')}.`;
}

/** A sentence for each thing that it did. None for a run that Terraform would have made just so. */
export function effortSentences(summary: Summary): string[] {
  const effort = effortOf(summary);
  const { errorsRecovered, plans } = effort;
  const { backoff, lane, order, throttling, gate, verify, bake } = effort.waits;
  const inVain = (summary.retries?.length ?? 0) - errorsRecovered;
  const retrying = [
    errorsRecovered > 0 && `got through ${plural(errorsRecovered, 'error')} by retrying`,
    inVain > 0 && `retried ${plural(inVain, 'error')} without success`,
  ]
    .filter(Boolean)
    .join(' and ')
    .replace(/^./, (letter) => letter.toUpperCase());
  const deeds = [
    retrying && `${retrying}, with ${time(backoff.ms)} of backoff.`,
    lane.count > 0 &&
      `Made ${plural(lane.count, 'change')} take turns with others in a lane, with ${time(lane.ms)} of waiting.`,
    order.count > 0 &&
      `Held ${plural(order.count, 'delete')} for ${time(order.ms)}, so that later stages were destroyed first.`,
    throttling.count > 0 &&
      `Held ${plural(throttling.count, 'change')} for ${time(throttling.ms)} after throttling.`,
    gate.count > 0 && `Waited ${time(gate.ms)} at ${plural(gate.count, 'gate')}.`,
    verify?.count && `Ran verify for ${time(verify.ms)}.`,
    bake?.count && `Baked for ${time(bake.ms)}.`,
  ].filter((deed) => typeof deed === 'string' && deed !== '') as string[];
  const plannedAgain = summary.command === 'apply' && plans > 1;
  return deeds.length > 0 || plannedAgain ? [...deeds, whereTimeWent(effort)] : [];
}

export interface HeldWrite {
  address: string;
  ms: number;
  /** Each completes the words "waited for". */
  causes: string[];
}

/** The writes that the relay held back, longest first. Backoff is told with the retries. */
export function heldWrites({ timeline }: Summary): HeldWrite[] {
  const holds = timeline.filter((span) => isOneOf(HOLD_KINDS, span));
  return [...groupBy(holds, ({ label }) => label)]
    .map(([address, spans]) => ({
      address,
      ms: covered(spans),
      causes: [...new Set(spans.map(({ cause, kind }) => cause ?? kind))],
    }))
    .sort((a, b) => b.ms - a.ms);
}
