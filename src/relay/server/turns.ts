// Lets each call wait for its turn. `Traffic` decides, and this tells it what Terraform has printed and when it has stalled.
import { StartedSteps } from '../decide/addresses.js';
import { LaneRules } from '../../lanes/rules.js';
import { Order } from '../decide/order.js';
import { Traffic, type Call, type Turn } from '../decide/traffic.js';
import type { Expected, Job, Notice } from '../types.js';
import { OutputReader } from './output.js';

const POLL_MS = 20;
/** How long Terraform may do nothing at all before held deletes stop waiting for it. */
const STALL_MS = 5_000;

/** Shared by all applies, so that a lane learned in one pass holds in the next. */
const lanes = new LaneRules();

export class Turns {
  readonly expected: ReadonlyMap<string, Expected>;
  readonly steps: StartedSteps;
  readonly traffic: Traffic;
  readonly output: OutputReader;
  /** Calls other than reads and writes that are in flight. While a provider signs in, Terraform is quiet but not stalled. */
  busy = 0;
  readonly #order: Order;
  #poll?: NodeJS.Timeout;
  #activeAt = 0;

  constructor(
    job: Job,
    stdout: string,
    private readonly tell: (notice: Notice) => void,
  ) {
    const order = (this.#order = new Order(job.order));
    this.expected = new Map(job.changes.map((change) => [change.address, change]));
    this.steps = new StartedSteps(this.expected);
    this.traffic = new Traffic(job, lanes, order, tell);
    this.output = new OutputReader(stdout, (message) => {
      this.steps.see(message);
      order.see(message);
    });
  }

  /** Reads what Terraform has printed since the last time. */
  catchUp(): void {
    if (!this.output.read()) return;
    this.#activeAt = performance.now();
    this.traffic.provisioning = this.steps.provisioning;
    this.traffic.advance();
  }

  wait(call: Call): Promise<Turn> {
    const turn = new Promise<Turn>((resolve) => this.traffic.enter(call, resolve));
    if (this.traffic.held > 0) this.#poll ??= setInterval(() => this.#tick(), POLL_MS);
    return turn;
  }

  /** A delete has its last answer. `addresses` are those that it may have been for. */
  deleteEnded([address, ...others]: string[], ok: boolean): void {
    if (address === undefined) return;
    this.steps.answered(address);
    if (!ok) this.tell({ type: 'delete-failed', address });
    if (others.length === 0) this.#order.ended('provider', address, ok);
    this.traffic.advance();
  }

  close(): void {
    this.output.close();
    this.traffic.stop();
  }

  #tick(): void {
    this.catchUp();
    if (this.busy > 0) this.#activeAt = performance.now();
    if (performance.now() - this.#activeAt > STALL_MS) this.traffic.breakStall(this.steps.working);
    if (this.traffic.held > 0) return;
    clearInterval(this.#poll);
    this.#poll = undefined;
  }
}
