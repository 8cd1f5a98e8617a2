// Repeats a check: until it passes, for a gate or a `verify`, or for as long as it passes, for a bake.
import type { Gate } from '../manifest/types.js';
import type { Probe } from './probe.js';

export interface Polling {
  now(): number;
  sleep(ms: number, signal: AbortSignal): Promise<void>;
}

export interface Check extends Pick<Gate, 'successes' | 'timeoutMs' | 'intervalMs'> {
  probe: (timeoutMs: number) => Promise<Probe>;
}

/** `tell` gets each result but the last. */
export async function untilPassed(
  { successes, timeoutMs, intervalMs, probe }: Check,
  clock: Polling,
  signal: AbortSignal,
  tell: (detail: string) => void,
): Promise<Probe> {
  const deadline = clock.now() + timeoutMs;
  for (let streak = 0; ;) {
    const { ok, detail } = await probe(Math.ceil(Math.max(deadline - clock.now(), intervalMs, 1000)));
    signal.throwIfAborted();
    streak = ok ? streak + 1 : 0;
    const counted = ok && successes > 1 ? `${detail} (${streak} of ${successes})` : detail;
    // A streak may finish late, or a short timeout would leave no room for all of it.
    const left = ok ? Infinity : deadline - clock.now();
    if (streak >= successes || left <= 0) return { ok, detail: counted };
    tell(counted);
    await clock.sleep(Math.min(intervalMs, left), signal);
    signal.throwIfAborted();
  }
}

/** Runs each check at its interval, and once more at the end. Resolves to the first that fails, and `tell` gets the others. */
export async function whilePassing<T extends Check>(
  checks: T[],
  durationMs: number,
  clock: Polling,
  signal: AbortSignal,
  tell?: (check: T, detail: string) => void,
): Promise<{ check: T; detail: string } | undefined> {
  const end = clock.now() + durationMs;
  const due = new Map(checks.map((check) => [check, Math.min(clock.now() + check.intervalMs, end)]));
  if (checks.length === 0) await clock.sleep(durationMs, signal);
  while (due.size > 0) {
    const [check, time] = [...due].reduce((a, b) => (b[1] < a[1] ? b : a));
    await clock.sleep(Math.max(0, time - clock.now()), signal);
    signal.throwIfAborted();
    const { ok, detail } = await check.probe(Math.max(check.timeoutMs, 1000));
    signal.throwIfAborted();
    if (!ok) return { check, detail };
    tell?.(check, detail);
    if (time >= end) due.delete(check);
    else due.set(check, Math.min(Math.max(clock.now(), time) + check.intervalMs, end));
  }
  signal.throwIfAborted();
  return undefined;
}
