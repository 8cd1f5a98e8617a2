// What is going on now, from the events so far. Times are on the caller's clock.
import type { ChangeView, PlanView } from '../../run/summary/types.js';
import type { EventOf, ProgressEvent } from '../progress.js';
import { Waits } from '../waits.js';
import { batchTitle, keyNames } from '../words/rollout.js';

export interface StageState {
  state: 'waiting' | 'running' | 'done' | 'failed';
  /** When it started, less the time of its earlier turns. */
  since: number;
  elapsedMs: number;
  changes: Set<string>;
  finished: Set<string>;
}

export type UnderWay = { stage?: string; label: string } & (
  | { kind: 'resource'; action: string; since: number }
  | { kind: 'retry'; attempt: number; due: number }
  | { kind: 'check' | 'batch'; since: number }
  | { kind: 'bake'; due: number }
);

/** Terraform's stream has no message for a move, an import or a forget, so those are never seen to finish. */
const ANNOUNCED = new Set<ChangeView['action']>(['create', 'update', 'replace', 'delete']);

export class Board {
  readonly stages = new Map<string, StageState>();
  readonly work = new Map<string, UnderWay>();
  readonly waits = new Waits();
  activity?: { text: string; since: number };
  /** A retry event need not name its stage. */
  readonly #stageOf = new Map<string, string>();
  /** Any other delete is half of a replacement. */
  readonly #deletes = new Set<string>();

  expect({ stages, passes }: PlanView): void {
    this.activity = undefined;
    this.#drop((work) => work.stage === undefined);
    // A later plan may have other names for the work that is left.
    for (const [name, { state }] of this.stages) if (state === 'waiting') this.stages.delete(name);
    // A stage that is only verified has a pass, but no changes.
    for (const name of passes.flatMap((pass) => pass.stages)) this.#stage(name);
    for (const { name, changes } of stages) {
      const stage = this.#stage(name);
      for (const { address, action } of changes) {
        if (ANNOUNCED.has(action)) stage.changes.add(address);
        if (action === 'delete') this.#deletes.add(address);
      }
    }
  }

  isBaking(stage: string): boolean {
    return this.work.has(`bake of ${stage}`);
  }

  record(event: ProgressEvent, now: number): void {
    this.waits.record(event, now);
    this.activity = event.type === 'activity' ? { text: event.text, since: now } : undefined;
    switch (event.type) {
      case 'stage-start': {
        const stage = this.#stage(event.stage);
        if (stage.state !== 'running') stage.since = now - stage.elapsedMs;
        stage.state = 'running';
        return;
      }
      case 'stage-end': {
        const stage = this.#stage(event.stage);
        if (stage.state === 'running') stage.elapsedMs = now - stage.since;
        stage.state = event.ok ? 'done' : 'failed';
        return this.#drop((work) => work.stage === event.stage);
      }
      case 'pass-start':
        // Terraform takes a while to start its providers.
        this.activity = { text: `Starting pass ${event.number}`, since: now };
        return this.#drop((work) => work.kind === 'retry' && work.stage === undefined);
      case 'pass-end':
        return this.#drop((work) => work.kind === 'resource' || (work.kind === 'retry' && work.due <= now));
      case 'resource':
        return this.#resource(event, now);
      case 'retry': {
        // To Terraform a write that is repeated in place is still under way, and `waits` knows better.
        if (event.inPlace && event.address) return;
        const { address: label = 'Terraform', attempt, delayMs } = event;
        const stage = event.stage ?? this.#stageOf.get(label);
        this.work.set(label, { kind: 'retry', stage, label, attempt: attempt + 1, due: now + delayMs });
        return;
      }
      case 'hook':
        if (event.phase === 'start') this.activity = { text: `Running ${event.hook}`, since: now };
        return;
      case 'gate':
        return this.#check(event, now);
      case 'batch': {
        const { stage, batch } = event;
        const work = { kind: 'batch', stage, label: batchTitle(batch), since: now } as const;
        return this.#show(`batch of ${stage}`, event.phase === 'start' && work);
      }
      case 'bake': {
        const { stage, keys, durationMs } = event;
        const work = {
          kind: 'bake',
          stage,
          label: `baking ${keyNames(keys)}`,
          due: now + durationMs,
        } as const;
        this.#drop((it) => it.kind === 'check' && it.stage === stage);
        return this.#show(`bake of ${stage}`, event.phase === 'start' && work);
      }
      default:
        return;
    }
  }

  #resource({ phase, address, action, stage: name, elapsedMs }: EventOf<'resource'>, now: number): void {
    this.#stageOf.set(address, name);
    if (phase === 'start' || phase === 'progress') {
      const since = now - elapsedMs;
      if (phase === 'start' || !this.work.has(address)) {
        this.work.set(address, { kind: 'resource', stage: name, label: address, action, since });
      }
      return;
    }
    this.work.delete(address);
    if (phase === 'errored' || action === 'read') return;
    if (action === 'delete' && !this.#deletes.has(address)) return;
    const stage = this.#stage(name);
    stage.changes.add(address);
    stage.finished.add(address);
  }

  #check({ phase, stage, check = 'gate', gate, key, detail }: EventOf<'gate'>, now: number): void {
    const id = JSON.stringify([stage, check, gate, key]);
    const label = `${check}${key === undefined ? '' : ` ${keyNames([key])}`}: ${phase === 'start' ? gate : detail}`;
    const earlier = this.work.get(id);
    const since = earlier?.kind === 'check' ? earlier.since : now;
    // During a bake, a check that has passed will run again, so its last answer stays in view.
    const isOver = phase === 'failed' || (phase === 'open' && !this.isBaking(stage));
    this.#show(id, !isOver && { kind: 'check', stage, label, since });
  }

  #show(id: string, work: UnderWay | false): void {
    if (work) this.work.set(id, work);
    else this.work.delete(id);
  }

  #stage(name: string): StageState {
    const stage = this.stages.get(name) ?? {
      state: 'waiting',
      since: 0,
      elapsedMs: 0,
      changes: new Set(),
      finished: new Set(),
    };
    this.stages.set(name, stage);
    return stage;
  }

  #drop(isOver: (work: UnderWay) => boolean): void {
    for (const [key, work] of this.work) if (isOver(work)) this.work.delete(key);
  }
}
