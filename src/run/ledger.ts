import type { History } from './approval/difference.js';
import { blockOf } from '../schedule/work.js';
import { withoutKeys, type Address } from '../terraform/address.js';
import { Dependencies } from '../terraform/graph.js';
import { destroys, writes, type Change, type Plan } from '../terraform/plan.js';
import { hasUnknown } from '../terraform/values.js';
import type { Progress } from './pass/progress.js';

export interface Sorted {
  expected: Change[];
  /** Perpetual diffs that this run has applied, and what they alone would set off. One can be expected too. */
  repeats: Change[];
  fresh: Change[];
}

/** What this run has yet to do and has done, by address. It lives in memory only: state is the resume. */
export class Ledger {
  readonly pending = new Map<string, Change>();
  readonly approved = new Map<string, Change>();
  readonly done = new Map<string, Address>();
  /** Objects that this run has created or updated, even if an old one is still to be deleted. */
  readonly #written = new Set<string>();
  /** Updates that Terraform skipped at apply, as their unknown values turned out unchanged. */
  readonly #skipped = new Set<string>();
  deferred = new Map<string, string>();
  /** Replacements that state does not remember, carried as `-replace` until their new object exists. */
  readonly owed = new Set<string>();
  /** Deferred instances, each with a change that would trigger its replacement. */
  triggers: { dependent: string; trigger: string }[] = [];
  readonly retrying = new Set<string>();
  readonly contended = new Set<string>();
  readonly failedCreates = new Set<string>();
  /** Creates that Azure accepted and that then failed. */
  readonly accepted = new Map<string, Change>();
  /** The ids of the leftovers being recovered. */
  readonly leftovers = new Map<string, string>();
  /** Instances whose refreshed state no apply has saved yet. */
  readonly drifted = new Map<string, Address>();
  /** Stages whose gates have been passed. */
  readonly opened = new Set<string>();
  readonly failedGates = new Set<string>();
  readonly writtenTypes = new Set<string>();
  /** Whether an untargeted plan would repeat a perpetual diff. */
  repeating = false;
  /** Whether a survey has followed the latest apply. */
  resurveyed = false;
  recordedMoves = false;
  /** False after a pass in which the relay left deletes for the next, and nothing else was done. */
  gotOn = true;
  /** Whether an apply has written state. */
  hasApplied = false;
  /** Whether an apply has had data sources to read. */
  hasRead = false;
  /** From the latest survey. */
  unchanged: Address[] = [];
  stateGraph = new Dependencies([], []);

  history(address: string): History {
    return {
      failedCreate: this.failedCreates.has(address),
      leftover: this.leftovers.get(address),
      done: this.done.has(address) || this.#written.has(address),
    };
  }

  sort(changes: Change[], graph: Dependencies): Sorted {
    const isRepeat = (change: Change) => {
      const {
        address: { text },
        action,
        after,
        deposed,
      } = change;
      if (this.undoes(change)) return true;
      if (action !== 'update' && action !== 'replace') return false;
      if (this.pending.has(text)) return this.#written.has(text) && !this.redoesCreate(change);
      return this.done.has(text) && deposed.length === 0 && (hasUnknown(after) || !this.#skipped.has(text));
    };
    const echoes = graph.below(changes.filter(isRepeat).map(blockOf));
    const isEcho = ({ address: { text, block } }: Change) =>
      echoes.has(block) && !this.approved.has(text) && !this.deferred.has(block);
    const sorted: Sorted = { expected: [], repeats: [], fresh: [] };
    for (const change of changes) {
      const known = this.pending.has(change.address.text);
      const repeats = isRepeat(change) || (!known && isEcho(change));
      if (repeats) sorted.repeats.push(change);
      if (known) sorted.expected.push(change);
      else if (!repeats) sorted.fresh.push(change);
    }
    return sorted;
  }

  /** Whether a change takes back one that this run has made, as under "create it unless it exists". */
  undoes({ address: { text }, action }: Change): boolean {
    const made = this.done.has(text) && this.approved.get(text)?.action;
    return (made === 'create' && action === 'delete') || (made === 'delete' && action === 'create');
  }

  /** Whether a change destroys what the schedule did not know it would. */
  turnedDestructive(change: Change): boolean {
    const known = this.pending.get(change.address.text);
    return known !== undefined && !destroys(known) && destroys(this.#forScheduling(change));
  }

  /** Takes changes from the latest plan as the work to do. */
  expect(changes: Change[]): void {
    for (const change of changes) {
      this.done.delete(change.address.text);
      this.pending.set(change.address.text, this.#forScheduling(change));
      if (change.reason === 'replace_by_request') this.owed.add(change.address.text);
    }
  }

  noteSurvey(plan: Plan): void {
    this.unchanged = plan.unchanged;
    const edges = plan.state.flatMap(({ address, dependsOn }) =>
      dependsOn.map((it) => [address.block, it] as const),
    );
    // State goes on naming a moved dependency by its old address.
    const moves = plan.changes.flatMap(({ address, movedFrom }) =>
      movedFrom === undefined ? [] : [[withoutKeys(movedFrom), address.block] as const],
    );
    this.stateGraph = new Dependencies(
      [],
      new Map([...edges, ...moves].map((edge) => [edge.join(' '), edge])).values(),
    );
  }

  finish({ address }: Change): void {
    this.forget(address.text);
    this.done.set(address.text, address);
  }

  forget(address: string): void {
    for (const record of [this.pending, this.retrying, this.contended, this.leftovers])
      record.delete(address);
  }

  /** Books an apply. `clean` says that it reported no error; `whole` that it had no targets. */
  record(changes: Change[], progress: Progress, { clean, whole }: { clean: boolean; whole: boolean }): void {
    // A trigger's replacement is owed only from here on: until now, another run could have done both.
    const applied = new Set(changes.map(({ address }) => address.text));
    for (const { dependent, trigger } of this.triggers) if (applied.has(trigger)) this.owed.add(dependent);
    this.triggers = this.triggers.filter(({ trigger }) => !applied.has(trigger));
    for (const change of changes) {
      const { text, type } = change.address;
      const steps = progress.completed(text);
      if (change.reason === 'replace_by_triggers') this.owed.add(text);
      if (steps.add > 0) this.owed.delete(text);
      if (steps.add + steps.change > 0) {
        this.#written.add(text);
        this.writtenTypes.add(type);
      }
      if (steps.destroy > 0) for (const record of [this.accepted, this.leftovers]) record.delete(text);
      if (progress.unfinished.get(text) === 'create') this.failedCreates.add(text);

      const left = progress.remainder(change);
      const skipped = left?.action === 'update' && hasUnknown(left.after);
      if (clean && skipped) this.#skipped.add(text);
      // A replacement can turn out to be an update, but a deposed object does not go by itself.
      const settled = left?.deposed.length === 0 && progress.isTouched(text);
      if (!left || (clean && (whole || skipped || !writes(left) || settled))) this.finish(change);
      else {
        this.expect([{ ...left, movedFrom: undefined, reason: undefined }]);
        this.retrying.add(text);
      }
    }
  }

  /** Whether a change replaces what this run failed to make. */
  redoesCreate({ address: { text }, action, reason }: Change): boolean {
    const tainted = this.failedCreates.has(text) && reason === 'replace_because_tainted';
    return action === 'replace' && (tainted || this.leftovers.has(text));
  }

  /** Nothing uses an object that this run failed to make, so replacing it needs no order. */
  #forScheduling(change: Change): Change {
    return this.redoesCreate(change) && change.deposed.length === 0
      ? { ...change, action: 'create', createFirst: false, importing: undefined }
      : change;
  }
}
