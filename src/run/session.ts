import type { Manifest } from '../manifest/types.js';
import type { Relay } from '../relay/client.js';
import { inferFromDeferred, inferStages, type Inferred } from '../schedule/stages/infer.js';
import { Membership } from '../schedule/stages/membership.js';
import { schedule, type Pass, type Schedule } from '../schedule/schedule.js';
import { blockOf, REST, type Work } from '../schedule/work.js';
import { withoutKeys } from '../terraform/address.js';
import { Dependencies, reach } from '../terraform/graph.js';
import { destroys, type Change, type Plan } from '../terraform/plan.js';
import type { Workdir } from '../terraform/workdir.js';
import type { Clock, Host } from './events.js';
import { Ledger } from './ledger.js';
import type { Recorder } from './summary/recorder.js';
import type { Request } from './request.js';
import { Retries, type Judged } from './retry/retries.js';
import { checkAgainst, type Project } from './project/open.js';

/** Ends a run whose failures are already recorded. */
export class Stop extends Error {}

/** Ends a run that was not approved. */
export class Declined extends Error {}

/** An untargeted plan that no apply has made stale. */
export interface Survey {
  file: string;
  plan: Plan;
  /** Applying it would not even change state. */
  idle: boolean;
}

export interface Surroundings {
  host: Host;
  clock: Clock;
  signal: AbortSignal;
  recorder: Recorder;
}

/** What the parts of one run share. */
export class Session {
  readonly host: Host;
  readonly clock: Clock;
  readonly signal: AbortSignal;
  readonly recorder: Recorder;
  readonly workdir: Workdir;
  readonly ledger = new Ledger();
  readonly retries: Retries = new Retries(this);
  /** Empty until `loadGraph`; a run with nothing to do never needs it. */
  graph = new Dependencies([], []);
  membership: Membership;
  inferred = new Map<string, Inferred>();
  parallelism?: number;
  survey?: Survey;
  /** Also once it is stale. */
  latestSurvey?: Survey;
  /** Updates that failed, until a plan shows that they will be sent again. */
  readonly failedUpdates = new Map<string, { change: Change; judged: Judged[] }>();
  /** The "already exists" error of each leftover, in case its recovery is given up. */
  readonly recovering = new Map<string, Judged[]>();
  /** The blocks that a saved plan could not show. Absent when no plan file is applied. */
  unseen?: Set<string>;
  latest?: Schedule;
  passes = 0;
  #loading?: Promise<void>;

  constructor(
    readonly request: Request,
    readonly project: Project,
    readonly manifest: Manifest,
    surroundings: Surroundings,
    readonly relay: Relay,
  ) {
    ({ host: this.host, clock: this.clock, signal: this.signal, recorder: this.recorder } = surroundings);
    this.workdir = project.workdir;
    this.membership = new Membership(manifest);
    this.parallelism = request.parallelism;
    for (const address of request.replaces) this.ledger.owed.add(address);
  }

  /** Starts to read the graph, once. Its error waits for whoever needs the graph. */
  loadGraph(): Promise<void> {
    // A destroy uses no stages, and must not be held up by a manifest that has fallen behind.
    this.#loading ??= checkAgainst(this.project, this.manifest, {
      strict: this.request.mode !== 'destroy',
    }).then((checked) => {
      this.graph = checked.graph;
      this.membership = new Membership(this.manifest, checked.providers);
      this.inferred = inferStages(this.graph, this.#takenNames());
    });
    this.#loading.catch(() => undefined);
    return this.#loading;
  }

  /** Waits for what runs in the background, so that no process outlives its private folder. */
  async settle(): Promise<void> {
    await this.#loading?.catch(() => undefined);
  }

  defer(blocks: Map<string, string>): void {
    this.ledger.deferred = blocks;
    if (blocks.size > 0)
      this.inferred = inferFromDeferred(blocks, this.graph, this.inferred, this.#takenNames());
  }

  /** These flags cannot be combined with targets, or with a second apply. */
  allowsOnePassOnly(): boolean {
    const { otherFlags, applyFlags, onePass = false } = this.request;
    return onePass || [...otherFlags, ...applyFlags].some((flag) => /^--?(exclude|state-out)\b/.test(flag));
  }

  work(): Work {
    const { ledger, request } = this;
    return {
      changes: [...ledger.pending.values()],
      deferred: ledger.deferred,
      graph: this.graph,
      stateGraph: ledger.stateGraph,
      manifest: this.manifest,
      membership: this.membership,
      inferred: this.inferred,
      destroy: request.mode === 'destroy',
      parallelism: this.parallelism,
      held: this.retries.held(),
      failedStages: ledger.failedGates,
      retrying: ledger.retrying,
      contended: ledger.contended,
      relayed: this.relay.covers,
      mayEndUntargeted: !ledger.repeating && this.recorder.failures.length === 0,
      // A whole block would widen the user's targets, or repeat a finished instance's perpetual diff.
      piecemeal: request.targets.length > 0 || new Set([...ledger.done.values()].map(({ block }) => block)),
    };
  }

  schedule(): Schedule {
    return (this.latest = schedule(this.work()));
  }

  stageOf(address: string): string | undefined {
    const placed = this.latest?.placed;
    return (placed?.get(address) ?? placed?.get(withoutKeys(address)))?.stage ?? this.recorder.active[0];
  }

  /**
   * The survey's refresh still holds for a pass, unless it found drift there or a failed write has made state
   * a lie. A destroy needs one too: only a refresh adds the configuration's new or moved dependencies to its order.
   */
  needsRefresh({ changes, targets, isRetry }: Pass): boolean {
    const reached = reach(changes.map(blockOf), this.graph.parents);
    const drifted = [...this.ledger.drifted.values()].some(({ block }) => !targets || reached.has(block));
    return (
      isRetry || drifted || ((this.request.refresh || this.ledger.recordedMoves) && changes.some(destroys))
    );
  }

  slowDown(): void {
    this.parallelism = Math.ceil((this.parallelism ?? 10) / 2);
  }

  #takenNames(): Set<string> {
    return new Set([REST, ...this.manifest.stages.map(({ name }) => name)]);
  }
}
