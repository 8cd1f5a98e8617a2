// What the timeline says beyond the summary's own fields.
import type { Summary } from '../../run/summary/types.js';
import { groupBy } from '../../schedule/work.js';

export interface Recovery {
  label: string;
  /** Failed attempts. */
  setbacks: number;
  causes: string[];
}

/** What failed at first and succeeded in the end. */
export function recoveries({ result, timeline, failures }: Summary): Recovery[] {
  const failed = new Set(failures.map((failure) => failure.address));
  return [...groupBy(timeline, (span) => span.label)].flatMap(([label, spans]) => {
    const setbacks = spans.filter((span) => span.kind === 'backoff').length;
    const last = spans.at(-1);
    const gotThrough = result === 'succeeded' || (last?.kind === 'resource' && last.ok && !failed.has(label));
    const causes = [...new Set(spans.flatMap((span) => span.cause ?? []))];
    return setbacks > 0 && gotThrough ? [{ label, setbacks, causes }] : [];
  });
}
