// The log's lines about waiting. Hundreds of writes can wait at once, so only a few are followed by name,
// and a bake repeats its checks for minutes, so they get a line only now and then.
import type { Hold } from '../../run/summary/types.js';
import { type EventOf, type ProgressEvent, progressLine, resourceLine, stillWaiting } from '../progress.js';
import type { Style } from '../style.js';
import { oneLine } from '../text.js';
import { Waits } from '../waits.js';
import { names, plural, seconds, time } from '../words/basic.js';
import { keyNames } from '../words/rollout.js';

const NAMED_AT_ONCE = 10;
/** As often as Terraform says "Still creating...". */
const COUNT_EVERY_MS = 10_000;
const BAKING_EVERY_MS = 30_000;

/** The usual reason for a pass of its own, which the engine leaves unsaid because the plan's list shows it. */
function followsReason({ stages, batch }: EventOf<'pass-start'>, before?: EventOf<'pass-start'>): string[] {
  if (!before || (batch && batch.number > 1)) return [];
  const earlier = before.stages.filter((stage) => !stages.includes(stage));
  return earlier.length > 0 ? [`it comes after ${names(earlier)}`] : [];
}

/** Returns a function that gives each event its line, if it has one. */
export function createNarrator(style: Style): (event: ProgressEvent, now: number) => string | undefined {
  const waits = new Waits();
  const named = new Map<string, Hold['kind']>();
  const unnamed = new Set<string>();
  let countedAt = -Infinity;
  let lastActivity: string | undefined;
  let lastPass: EventOf<'pass-start'> | undefined;
  let bake: { keys: string[]; until: number; toldAt: number } | undefined;

  function held(event: EventOf<'held'>, now: number): string | undefined {
    const { address, kind } = event;
    // In a lane, what a write waits for changes at every turn.
    if (named.get(address) === kind || unnamed.has(address)) return undefined;
    if (named.has(address) || named.size < NAMED_AT_ONCE) {
      named.set(address, kind);
      return progressLine(event, style);
    }
    unnamed.add(address);
    if (now - countedAt < COUNT_EVERY_MS) return undefined;
    countedAt = now;
    return 'More changes are waiting. Each is named when its turn comes.';
  }

  function resource(event: EventOf<'resource'>, now: number): string | undefined {
    const { address, phase, elapsedMs } = event;
    const wait = phase === 'progress' ? waits.of(address, now) : undefined;
    if (!wait) return resourceLine(event, waits.waitedMs(address, now));
    if (!unnamed.has(address)) return stillWaiting(address, wait.waitsFor, elapsedMs);
    if (now - countedAt < COUNT_EVERY_MS) return undefined;
    countedAt = now;
    return `Still waiting: ${plural(unnamed.size, 'more change')}, such as ${oneLine(address)} for ${oneLine(wait.waitsFor)}`;
  }

  function check(event: EventOf<'gate'>, now: number): string | undefined {
    if (!bake || event.phase === 'failed') return progressLine(event, style);
    if (now - bake.toldAt < BAKING_EVERY_MS) return undefined;
    bake.toldAt = now;
    return `Still baking ${keyNames(bake.keys)}... [${seconds(Math.max(0, bake.until - now))} left]`;
  }

  const forget = (address: string) => named.delete(address) || unnamed.delete(address);

  return (event, now) => {
    const before = event.type === 'released' ? waits.of(event.address, now) : undefined;
    waits.record(event, now);
    switch (event.type) {
      case 'activity': {
        // A pass is planned twice after a transient error, or when its first plan changes what it should hold.
        const text = event.text === lastActivity ? `${event.text} again` : event.text;
        lastActivity = event.text;
        return progressLine({ ...event, text }, style);
      }
      case 'pass-start': {
        const reasons = event.reasons.length > 0 ? event.reasons : followsReason(event, lastPass);
        lastPass = event;
        return progressLine({ ...event, reasons }, style);
      }
      case 'bake':
        bake = event.phase === 'start' ? { ...event, until: now + event.durationMs, toldAt: now } : undefined;
        return progressLine(event, style);
      case 'gate':
        return check(event, now);
      case 'held':
        return held(event, now);
      case 'released':
        forget(event.address);
        return before && before.kind !== 'backoff'
          ? `${oneLine(event.address)}: Starting after ${time(event.heldMs)} of waiting for ${oneLine(before.waitsFor)}`
          : progressLine(event, style);
      case 'resource':
        if (event.phase !== 'progress') forget(event.address);
        return resource(event, now);
      case 'pass-end':
        lastActivity = undefined;
        named.clear();
        unnamed.clear();
        return undefined;
      default:
        return progressLine(event, style);
    }
  };
}
