import type { Outcome } from '../action.js';
import type { Tools } from '../project/tools.js';
import { at, type RunState } from '../state/run-state.js';

export async function backOff(
  { clock, signal, recorder }: Pick<Tools, 'clock' | 'signal' | 'recorder'>,
  state: RunState,
  addresses: string[],
  until: number,
): Promise<Outcome> {
  const delayMs = Math.max(0, Math.ceil(until - clock.now()));
  recorder.emit({ type: 'wait', delayMs, addresses: addresses.filter(Boolean), stages: [...state.running] });
  const bars = addresses.map((address) => {
    const { stage, errors } = at(state, address).attempts.at(-1) ?? {};
    return {
      kind: 'backoff' as const,
      label: address || 'Terraform',
      stage,
      cause: errors?.[0].verdict.cause,
    };
  });
  await recorder.timed('waitingMs', bars, () => clock.sleep(delayMs, signal));
  signal.throwIfAborted();
  return { kind: 'backed-off', addresses };
}
