import { EventEmitter } from 'node:events';
import type { Step } from '../../classify/context/run.js';
import { writes, type Change, type Invocation } from '../../terraform/plan.js';
import type { Message } from '../../terraform/stream.js';
import { countsOf, NO_COUNTS } from '../summary/counts.js';
import type { Counts } from '../summary/types.js';

const COUNTED = { create: 'add', update: 'change', delete: 'destroy' } as const;

/** What one apply's event stream shows to have happened. Its exit code proves nothing. */
export class ApplyLog {
  /** Each create, update and delete, oldest first. A replacement is two steps. */
  readonly steps: Step[] = [];
  /** The step that failed, or never ended, at each address. */
  readonly unfinished = new Map<string, Step>();
  /** Emits `change` when a step ends. */
  readonly events = new EventEmitter().setMaxListeners(0);
  /** How long the last failed call took, by the relay. A step also spans lanes and earlier attempts. */
  readonly failedCallMs = new Map<string, number>();
  readonly #latest = new Map<string, Step>();
  readonly #completed = new Map<string, Counts>();
  readonly #invoked = new Set<string>();
  readonly #changes: Map<string, Change>;

  constructor(changes: Change[]) {
    this.#changes = new Map(changes.map((change) => [change.address.text, change]));
  }

  see({ type, hook }: Message, now: number): void {
    const [address, action] = [hook?.resource?.addr, hook?.action];
    if (type === 'action_complete' && typeof action === 'object') {
      this.#invoked.add(`${action.addr} ${hook?.lifecycle?.resource.addr}`);
    }
    const change = this.#changes.get(address ?? '');
    if (
      address === undefined ||
      !change ||
      (action !== 'create' && action !== 'update' && action !== 'delete')
    )
      return;
    if (type === 'apply_start') {
      const step: Step = { change, action, startedAt: now };
      this.steps.push(step);
      this.#latest.set(`${action} ${address}`, step);
      this.unfinished.set(address, step);
    }
    if (type !== 'apply_complete' && type !== 'apply_errored') return;
    const ok = type === 'apply_complete';
    Object.assign(this.#latest.get(`${action} ${address}`) ?? {}, { endedAt: now, ok, id: hook?.id_value });
    this.events.emit('change');
    if (ok) this.#complete(address, action);
  }

  /** For an apply that ran to its end without errors. Of steps that overlap at one address, Terraform tells one end. */
  completeAll(now: number): void {
    for (const step of this.steps.filter(({ ok }) => ok === undefined)) {
      Object.assign(step, { endedAt: now, ok: true });
      this.#complete(step.change.address.text, step.action);
    }
  }

  #complete(address: string, action: Step['action']): void {
    if (this.unfinished.get(address)?.action === action) this.unfinished.delete(address);
    const [counts, field] = [this.completed(address), COUNTED[action]];
    this.#completed.set(address, { ...counts, [field]: counts[field] + 1 });
  }

  completed(address: string): Counts {
    return this.#completed.get(address) ?? NO_COUNTS;
  }

  isTouched(address: string): boolean {
    return this.#completed.has(address);
  }

  /** Whether an action did not complete, though its trigger did and so will not be planned again. */
  hasMissed({ address, trigger }: Invocation): boolean {
    if (this.#invoked.has(`${address} ${trigger}`)) return false;
    return trigger === undefined || this.completed(trigger).add + this.completed(trigger).change > 0;
  }

  /** What is left of a change. One that only edits state has no steps to show, and is left whole. */
  remainder(change: Change): Change | undefined {
    if (!writes(change)) return change;
    const [needed, done] = [countsOf(change), this.completed(change.address.text)];
    const written = done.add >= needed.add && done.change >= needed.change;
    const deleted = done.destroy >= needed.destroy;
    if (written && deleted) return undefined;
    if (deleted)
      return { ...change, action: change.action === 'replace' ? 'create' : change.action, deposed: [] };
    if (!written || (change.action === 'delete' && done.destroy === 0)) return change;
    // The current object goes first, so what is left is deposed, perhaps under a key that only the next plan tells.
    const deposed = change.deposed.length > 0 ? change.deposed : ['?'];
    return { ...change, action: 'no-op', createFirst: false, deposed };
  }
}
