// Turns the relay's notices during one plan or apply into events, notes and bars of the timeline.
import type { Listener, Notice } from '../../relay/types.js';
import type { Recorder } from '../summary/recorder.js';
import type { Span } from '../summary/types.js';

const LEARNED = 'Resources of no known lane collided. This in the manifest would keep them apart:';

export function listenerFor(
  recorder: Pick<Recorder, 'emit' | 'note' | 'elapsed' | 'timeline' | 'secrets'>,
  stageOf: (address: string) => string | undefined,
  onError: Listener['onError'],
  alsoTell: Listener['onNotice'],
): Listener {
  const holds = new Map<string, { span: Span; since: number }>();
  const onNotice = (notice: Notice) => {
    alsoTell(notice);
    if (notice.type === 'delete-failed') return;
    if (notice.type === 'learned') return recorder.note('info', LEARNED, notice.entry);
    const [{ address }, now] = [notice, recorder.elapsed()];
    const { span: last, since = now } = holds.get(address) ?? {};
    if (last) last.end = now;
    holds.delete(address);
    if (notice.type === 'released') return recorder.emit({ type: 'released', address, heldMs: now - since });
    const { kind, waitsFor: cause } = notice;
    const span = { kind, label: address, stage: stageOf(address), start: now, end: now, ok: true, cause };
    holds.set(address, { span, since });
    recorder.timeline.push(span);
    recorder.emit(notice);
  };
  return {
    onNotice,
    onError(call, signal) {
      recorder.secrets.add(call.secrets);
      return onError(call, signal);
    },
  };
}
