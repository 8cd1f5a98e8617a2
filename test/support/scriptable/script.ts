// What a test tells the scriptable provider to do, and what it can read back.
import { setTimeout } from 'node:timers/promises';
import { anotherOperation } from '../azure/errors.js';
import type { AzureError } from '../azure/call.js';
import type { ProviderProcess } from './processes.js';

export type Action = 'create' | 'update' | 'delete' | 'read';
export type Values = Record<string, unknown>;

export interface Call {
  action: Action;
  name: string;
  parent?: string;
  /** As written, or for a delete or a read as they were. A dynamic attribute is a pair of its type and value. */
  values: Values;
  account: string;
  pid: number;
  /** From `performance.now()`. A call that is still running has no end. */
  start: number;
  end?: number;
  error?: string;
  collided?: boolean;
  /** It succeeded, or took effect in spite of its error. */
  landed?: boolean;
}

export interface Refusal {
  text: string;
  detail?: string;
  /** The object is returned along with the error, so Terraform marks a create as tainted. */
  state?: boolean;
  /** The service has carried the write out all the same. */
  landed?: boolean;
}

/** Which calls a fault strikes: by default the first write of any object. */
export interface Match {
  name?: string;
  action?: Action;
  account?: string;
  times?: number;
}

type Effect = (call: Call, process: ProviderProcess) => Promise<Refusal | void> | Refusal | void;

/** A refusal in azurerm's words. */
export const refusalOf = ({ code, message }: AzureError, status = '409 Conflict') =>
  `performing CreateOrUpdate: unexpected status ${parseInt(status)} (${status}) with error: ${code}: ${message}`;

const busy = () => refusalOf(anotherOperation());

export class Script {
  /** Every read and write, in the order in which they started. */
  readonly calls: Call[] = [];
  /** How long each write takes. */
  writeMs = 0;
  #faults: { match: Match; left: number; effect: Effect }[] = [];
  #collision?: () => string;
  readonly #cancels = new Map<Call, (refusal: Refusal) => void>();

  /** Faults that match the same call take turns, in the order in which they were added. */
  on(match: Match, effect: Effect) {
    this.#faults.push({ match, left: match.times ?? 1, effect });
  }

  /** Without `text`, the error is Azure's `AnotherOperationInProgress`. */
  refuse({ text, detail, state, ...match }: Match & Partial<Refusal> = {}) {
    this.on(match, () => ({ text: text ?? busy(), detail, state }));
  }

  /** The write takes effect, and the provider hears nothing of that. */
  loseAnswer(match: Match = {}) {
    const text = 'performing CreateOrUpdate: HTTP response was nil; connection may have been reset';
    this.on(match, () => ({ text, landed: true }));
  }

  /** From now on, refuses a write that starts while another with the same `parent` is running. */
  collide(text?: string) {
    this.#collision = () => text ?? busy();
  }

  /** Keeps calls running until `release`, which may make them fail. `reached` settles when the first arrives. */
  hang(match: Match = {}) {
    let arrive: (call: Call) => void;
    let release!: (refusal?: Refusal) => void;
    const reached = new Promise<Call>((resolve) => (arrive = resolve));
    const released = new Promise<Refusal | undefined>((resolve) => (release = resolve));
    this.on(match, (call) => {
      arrive(call);
      return released;
    });
    return { reached, release };
  }

  /** Ends the process in the middle of a call, as a Go program does. */
  panic(match: Match = {}, text = 'runtime error: invalid memory address or nil pointer dereference') {
    this.on(match, (_, process) => {
      process.stderr(`panic: ${text}\n\ngoroutine 1 [running]:\nmain.apply()\n\tscriptable/main.go:1 +0x1`);
      process.exit(2);
      return new Promise(() => {});
    });
  }

  /** Forgets the faults and the calls so far. */
  reset() {
    this.#faults = [];
    this.#collision = undefined;
    this.calls.length = 0;
  }

  writes = (name?: string) =>
    this.calls.filter((call) => call.action !== 'read' && (name === undefined || call.name === name));

  /** Pairs of writes to one `parent` that ran at the same time, refused ones included. */
  overlaps() {
    const writes = this.writes().filter(({ parent }) => parent !== undefined);
    return writes.flatMap((first, index) =>
      writes
        .slice(index + 1)
        .filter(({ parent, start }) => parent === first.parent && start < (first.end ?? Infinity))
        .map((second) => [first, second]),
    );
  }

  protected async perform(process: ProviderProcess, action: Action, values: Values) {
    const [name, parent] = [String(values.name ?? ''), (values.parent ?? undefined) as string | undefined];
    const { account, pid } = process;
    const call: Call = { action, name, parent, values, account, pid, start: performance.now() };
    const collides =
      this.#collision &&
      action !== 'read' &&
      parent !== undefined &&
      [...this.#cancels.keys()].some((other) => other.action !== 'read' && other.parent === parent);
    this.calls.push(call);
    const refusal: Refusal | undefined = collides
      ? { text: this.#collision!() }
      : await new Promise<Refusal | undefined>((resolve, reject) => {
          this.#cancels.set(call, resolve);
          this.#work(call, process).then(resolve, reject);
        });
    this.#cancels.delete(call);
    const landed = !refusal || Boolean(refusal.landed ?? refusal.state);
    Object.assign(call, { end: performance.now(), error: refusal?.text, collided: collides, landed });
    return refusal;
  }

  /** As in a real provider, Terraform's Stop ends the calls that are running, and so does the process's end. */
  protected cancel({ pid }: ProviderProcess, text: string) {
    for (const [call, cancel] of this.#cancels) if (call.pid === pid) cancel({ text });
  }

  async #work(call: Call, process: ProviderProcess) {
    const fault = this.#faults.find(
      ({ match: { name = call.name, account = call.account, action }, left }) =>
        left > 0 &&
        name === call.name &&
        account === call.account &&
        (action ? action === call.action : call.action !== 'read'),
    );
    if (fault) fault.left--;
    const refusal = await fault?.effect(call, process);
    if (call.action !== 'read' && this.writeMs > 0) await setTimeout(this.writeMs);
    return refusal ?? undefined;
  }
}
