import { EventEmitter } from 'node:events';
import type { JournalEntry } from '../../classify/context/run.js';
import { writes, type Change, type Invocation } from '../../terraform/plan.js';
import type { Message } from '../../terraform/stream.js';
import { tally, countsOf } from '../summary/counts.js';
import type { Counts } from '../summary/types.js';

/**
 * The steps of one apply, as Terraform's event stream tells them. The exit code cannot stand in for this: under
 * `-target`, an apply can succeed and still leave a planned change out.
 */
export class ApplyLog {
  /** Each create, update and delete that Terraform has started, oldest first. A replacement is two steps. */
  readonly steps: JournalEntry[] = [];
  /** The step that failed, or has not ended, at each address. */
  readonly unfinished = new Map<string, JournalEntry>();
  /** Emits `change` when a step ends. */
  readonly events = new EventEmitter().setMaxListeners(0);
  /** How long the last failed provider call took. Its step is longer: that includes lanes and earlier attempts. */
  readonly failedCallMs = new Map<string, number>();
  readonly #stepsAt = new Map<string, JournalEntry[]>();
  readonly #invoked = new Set<string>();
  readonly #changes: Map<string, Change>;

  constructor(changes: Change[]) {
    this.#changes = new Map(changes.map((change) => [change.address.text, change]));
  }

  see({ type, hook }: Message, now: number): void {
    const [address = '', action] = [hook?.resource?.addr, hook?.action];
    if (type === 'action_complete' && typeof action === 'object') {
      this.#invoked.add(`${action.addr} ${hook?.lifecycle?.resource.addr}`);
    }
    const change = this.#changes.get(address);
    if (!change || (action !== 'create' && action !== 'update' && action !== 'delete')) return;
    if (type === 'apply_start') {
      const step: JournalEntry = { change, action, startedAt: now };
      this.steps.push(step);
      this.#stepsAt.set(address, [...this.stepsAt(address), step]);
      this.unfinished.set(address, step);
    }
    if (type !== 'apply_complete' && type !== 'apply_errored') return;
    const step = this.stepsAt(address).findLast((it) => it.action === action && it.endedAt === undefined);
    if (step) this.#end(step, { endedAt: now, ok: type === 'apply_complete', id: hook?.id_value });
    this.events.emit('change');
  }

  /**
   * For an apply that ended without errors. When an object and its deposed copy are deleted at the same time,
   * Terraform prints only one `apply_complete` for their address.
   */
  completeAll(now: number): void {
    for (const step of this.steps) if (step.ok === undefined) this.#end(step, { endedAt: now, ok: true });
  }

  #end(step: JournalEntry, end: Pick<JournalEntry, 'endedAt' | 'ok' | 'id'>): void {
    Object.assign(step, end);
    const { text } = step.change.address;
    if (end.ok && this.unfinished.get(text)?.action === step.action) this.unfinished.delete(text);
  }

  stepsAt(address: string): readonly JournalEntry[] {
    return this.#stepsAt.get(address) ?? [];
  }

  completed(address: string): Counts {
    return tally(this.stepsAt(address).filter(({ ok }) => ok));
  }

  isTouched(address: string): boolean {
    return this.stepsAt(address).some(({ ok }) => ok);
  }

  /** Whether an action did not complete although the change that triggers it did. No later plan will hold it. */
  hasMissed({ address, trigger }: Invocation): boolean {
    if (this.#invoked.has(`${address} ${trigger}`)) return false;
    return trigger === undefined || this.completed(trigger).add + this.completed(trigger).change > 0;
  }

  /** The part of a change that the apply did not do. A move or an import has no steps, so all of it is returned. */
  remainder(change: Change): Change | undefined {
    if (!writes(change)) return change;
    const [needed, done] = [countsOf(change), this.completed(change.address.text)];
    const written = done.add >= needed.add && done.change >= needed.change;
    const deleted = done.destroy >= needed.destroy;
    if (written && deleted) return undefined;
    if (deleted)
      return { ...change, action: change.action === 'replace' ? 'create' : change.action, deposed: [] };
    if (!written || (change.action === 'delete' && done.destroy === 0)) return change;
    // Only a deposed object is still to be deleted. If this apply deposed it, only the next plan tells its key.
    const deposed = change.deposed.length > 0 ? change.deposed : ['?'];
    return { ...change, action: 'no-op', createFirst: false, deposed };
  }
}
