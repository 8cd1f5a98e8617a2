// Arithmetic on stretches of time, in which an overlap counts once.

export interface Interval {
  start: number;
  end: number;
}

/** The same time, as intervals that are in order and apart. */
function merge(intervals: Interval[]): Interval[] {
  const merged: Interval[] = [];
  for (const { start, end } of intervals.toSorted((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    if (last && start <= last.end) last.end = Math.max(last.end, end);
    else merged.push({ start, end });
  }
  return merged;
}

/** How long at least one of them lasted. */
export function covered(intervals: Interval[]): number {
  return merge(intervals).reduce((sum, { start, end }) => sum + end - start, 0);
}

/** The parts of `whole` that none of the `gaps` touches. */
export function withoutGaps(whole: Interval, gaps: Interval[]): Interval[] {
  const parts: Interval[] = [];
  let start = whole.start;
  for (const gap of merge(gaps)) {
    parts.push({ start, end: Math.min(gap.start, whole.end) });
    start = Math.max(start, gap.end);
  }
  return [...parts, { start, end: whole.end }].filter((part) => part.end > part.start);
}
