// The processes that a run has started, as Linux lists them.
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';

function statusOf(pid: number) {
  try {
    const text = readFileSync(`/proc/${pid}/status`, 'utf8');
    return (field: string) => new RegExp(`^${field}:\\s*(\\S+)`, 'm').exec(text)?.[1];
  } catch {
    // It has ended.
    return undefined;
  }
}

/** A process that has ended does not count, even if nothing has collected its exit code. */
export const isRunning = (pid: number) => (statusOf(pid)?.('State') ?? 'Z') !== 'Z';

/** A process and all that descend from it. */
export function familyOf(ancestor: number): number[] {
  const all = readdirSync('/proc').map(Number).filter(Boolean);
  const parents = new Map(all.map((pid) => [pid, Number(statusOf(pid)?.('PPid'))]));
  const family = [ancestor];
  for (const member of family) family.push(...all.filter((pid) => parents.get(pid) === member));
  return family;
}

/** Settles once `holds` is true. The time limit only turns a hang into a failure that says what was awaited. */
export async function until(holds: () => unknown) {
  const deadline = Date.now() + 60_000;
  while (!holds()) {
    if (Date.now() > deadline) throw new Error(`This never became true: ${holds}`);
    await setTimeout(20);
  }
}
