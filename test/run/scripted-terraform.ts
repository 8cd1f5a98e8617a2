// A Terraform that lives in memory, so that the loop's decisions are tested in milliseconds. It plans and applies
// as the real one does where the loop depends on that: targets, skipped dependents, taints and stale plans.
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { RunEvent } from '../../src/run/events.js';
import type { Request } from '../../src/run/request.js';
import { run } from '../../src/run/run.js';
import { addressOf, contains, withoutKeys } from '../../src/terraform/address.js';
import type { PlanOptions } from '../../src/terraform/argv.js';
import type { Diagnostic } from '../../src/terraform/diagnostic.js';
import { Dependencies, reach } from '../../src/terraform/graph.js';
import { EMPTY_PLAN, type Change } from '../../src/terraform/plan.js';
import type { Scratch } from '../../src/terraform/scratch.js';
import type { Message } from '../../src/terraform/stream.js';
import { UNKNOWN } from '../../src/terraform/values.js';
import { change } from '../plan/build.js';

export const REQUEST: Request = {
  ...{ binary: 'scripted', cwd: '.', env: {}, relay: false },
  ...{ command: 'apply', mode: 'normal', refresh: true, autoApprove: true, input: false, diff: 'none' },
  ...{ variables: [], targets: [], replaces: [], sharedFlags: [], applyFlags: [], otherFlags: [] },
};

export const TRANSIENT = 'unexpected status 409 (409 Conflict) with error: AnotherOperationInProgress: Busy.';
export const PERMANENT = 'unexpected status 400 (400 Bad Request) with error: InvalidParameter: No.';

export interface Block {
  value: string;
  needs?: string[];
  /** Other planned arguments. */
  more?: object;
  /** A sensitive value that is known only after apply. */
  secret?: string;
}

/** What a step comes to. `skip` leaves it out without a word, as a targeted apply can. */
export type Fate = 'ok' | 'skip' | { error: string; taints?: boolean; noAddress?: boolean };

export interface Script {
  /** By address. Scripts may edit it, and `state`, while the run goes on. */
  config: Record<string, Block>;
  state?: Record<string, { value: string; tainted?: boolean }>;
  manifest?: object;
  /** The text of a `.tf` file, for what azstage reads there itself. */
  source?: string;
  request?: Partial<Request>;
  step?(address: string, action: string, terraform: ScriptedTerraform): Fate | undefined;
  /** Runs before each command, and may give an error for it to fail with. */
  before?(command: 'plan' | 'apply', terraform: ScriptedTerraform): string | undefined | void;
  /** The values of the object that an import finds, if any. By default it finds one as it is configured. */
  find?(id: string): object | undefined;
  answer?(terraform: ScriptedTerraform): string | undefined;
}

const failure = (summary: string, address?: string): Diagnostic => ({
  severity: 'error',
  summary,
  detail: '',
  address,
});
const NOTHING = { warnings: [], outputs: {}, planned: false, stderr: '' };

export class ScriptedTerraform {
  readonly extraEnv = {};
  readonly config;
  readonly state;
  readonly interrupt = new AbortController();
  /** Each step that reached a provider, as `create t.a`, and with `!` if it failed. */
  readonly steps: string[] = [];
  readonly commands: string[] = [];
  readonly events: RunEvent[] = [];
  latestPlan: Change[] = [];
  applying: Change[] = [];
  serial = 0;
  scratch!: Scratch;
  readonly #plans = new Map<string, { serial: number; changes: Change[] }>();

  constructor(
    private readonly script: Script,
    readonly dir: string,
  ) {
    this.config = structuredClone(script.config);
    this.state = structuredClone(script.state ?? {});
  }

  version = async () => ({ name: 'Terraform', version: '1.15.5' });
  showDiff = async () => '';
  stateSecrets = async () => Object.keys(this.state).map((address) => this.config[address]?.secret);
  showPlan = async (file: string) => ({ ...EMPTY_PLAN, changes: this.#plans.get(file)?.changes });

  async graph() {
    const blockOf = (address: string) => addressOf(address).block;
    const edges = Object.entries(this.config).flatMap(([address, { needs = [] }]) =>
      needs.map((other) => [blockOf(address), blockOf(other)] as const),
    );
    const blocks = Object.keys({ ...this.config, ...this.state }).map(blockOf);
    return new Dependencies([...new Set([...blocks, ...edges.flat()])], edges);
  }

  async pullState() {
    const resources = Object.entries(this.state).map(([text, attributes]) => {
      const { type, name, key } = addressOf(text);
      return { mode: 'managed', type, name: name + key, instances: [{ attributes }] };
    });
    return JSON.stringify({ serial: this.serial, resources });
  }

  /** What a plan without targets would show now. */
  changes(mode = 'normal', replaces: string[] = []): Change[] {
    return Object.keys({ ...this.config, ...this.state }).flatMap((address) => {
      const [wanted, actual] = [mode === 'destroy' ? undefined : this.config[address], this.state[address]];
      const values = {
        before: actual ? { value: actual.value } : null,
        after: wanted
          ? { value: wanted.value, ...wanted.more, ...(wanted.secret && { secret: UNKNOWN }) }
          : null,
        afterSensitive: { secret: true },
      };
      if (!wanted || !actual)
        return wanted || actual ? [change(address, wanted ? 'create' : 'delete', values)] : [];
      if (actual.tainted)
        return [change(address, 'replace', { ...values, reason: 'replace_because_tainted' })];
      if (replaces.includes(address))
        return [change(address, 'replace', { ...values, reason: 'replace_by_request' })];
      return actual.value === wanted.value ? [] : [change(address, 'update', values)];
    });
  }

  async plan({ mode, targets, replaces }: PlanOptions, onMessage: (message: Message) => void) {
    const error = this.#begin('plan', targets);
    if (error) return { ...NOTHING, errors: [failure(error)] };
    const exact = new Set(targets);
    const broad = targets.filter((it) => !this.config[it] && !this.state[it]);
    const named = Object.keys({ ...this.config, ...this.state }).filter(
      (it) =>
        targets.length === 0 || exact.has(it) || broad.some((target) => contains(target, addressOf(it))),
    );
    // A dependency whose block has a target of its own is planned only if that target names it.
    const ownTargets = new Set(targets.map(withoutKeys));
    const needs = (it: string) =>
      (this.config[it]?.needs ?? []).filter((other) => !ownTargets.has(withoutKeys(other)));
    const scope = reach(named, needs);
    const changes =
      mode === 'refresh-only'
        ? []
        : this.changes(mode, replaces)
            .filter((it) => scope.has(it.address.text))
            .map((it) => this.#imported(it, replaces));
    const missing = changes.filter((it) => it.importing !== undefined && it.before === undefined);
    const errors = missing.map(({ address }) => ({
      ...failure('Cannot import non-existent remote object'),
      detail: `While attempting to import an existing object to "${address.text}", the provider found none.`,
    }));
    if (errors.length > 0) return { ...NOTHING, errors };
    for (const { address, action } of changes) {
      onMessage({ type: 'planned_change', change: { resource: { addr: address.text }, action } });
    }
    // It looks like a plan that OpenTofu has encrypted, so nothing tries to unpack it.
    const file = this.scratch.write('plan', '{"encrypted_data":""}');
    this.latestPlan = changes;
    this.#plans.set(file, { serial: this.serial, changes });
    return { ...NOTHING, errors: [], planned: changes.length > 0, file };
  }

  /** A create becomes an import if the folder has an import block for it. */
  #imported(planned: Change, replaces: string[]): Change {
    const { text } = planned.address;
    const files = readdirSync(this.dir).filter((name) => name.endsWith('.tf'));
    const blocks = files.map((name) => readFileSync(join(this.dir, name), 'utf8')).join('');
    const importing = /^ +id = "(.*)"/.exec(blocks.split(`to = ${text}\n`)[1] ?? '')?.[1];
    if (importing === undefined || planned.action !== 'create') return planned;
    return {
      ...planned,
      importing,
      before: this.script.find ? this.script.find(importing) : planned.after,
      ...(replaces.includes(text)
        ? { action: 'replace', reason: 'replace_by_request' }
        : { action: 'no-op' }),
    };
  }

  async apply(file: string, _options: unknown, onMessage: (message: Message) => void) {
    const refusal = this.#begin('apply', []);
    const { serial, changes = [] } = this.#plans.get(file) ?? {};
    if (refusal || serial !== this.serial)
      return { ...NOTHING, errors: [failure(refusal || 'Saved plan is stale')] };
    this.applying = changes;
    const errors: Diagnostic[] = [];
    const undone = new Set<string>();
    // The configuration lists each block after those that it needs.
    for (const it of changes) {
      const { text } = it.address;
      const isBlocked = [...reach([text], (node) => this.config[node]?.needs ?? [])].some((node) =>
        undone.has(node),
      );
      if (it.importing !== undefined) this.state[text] = it.before as { value: string };
      const actions =
        it.action === 'replace' ? ['delete', 'create'] : it.action === 'no-op' ? [] : [it.action];
      const stopped = isBlocked || this.interrupt.signal.aborted;
      if (stopped || !actions.every((action) => this.#step(it, action, errors, onMessage))) undone.add(text);
    }
    this.serial++;
    return { ...NOTHING, errors };
  }

  #step(
    { address: { text }, after }: Change,
    action: string,
    errors: Diagnostic[],
    tell: (message: Message) => void,
  ) {
    const fate = this.script.step?.(text, action, this) ?? 'ok';
    if (fate === 'skip') return false;
    const hook = { resource: { addr: text }, action };
    tell({ type: 'apply_start', hook });
    this.steps.push(`${action} ${text}${fate === 'ok' ? '' : '!'}`);
    if (fate !== 'ok') errors.push(failure(fate.error, fate.noAddress ? undefined : text));
    if (fate === 'ok' && action === 'delete') delete this.state[text];
    else if (fate === 'ok' || (fate.taints && action === 'create')) {
      this.state[text] = { ...(after as { value: string }), ...(fate !== 'ok' && { tainted: true }) };
    }
    tell({ type: fate === 'ok' ? 'apply_complete' : 'apply_errored', hook });
    return fate === 'ok';
  }

  #begin(command: 'plan' | 'apply', targets: string[]) {
    this.commands.push([command, ...targets].join(' '));
    if (this.commands.length > 2000) throw new Error('The loop does not end');
    return this.script.before?.(command, this);
  }
}

/** Runs azstage over a script, on a clock that never waits. */
export async function scripted(script: Script) {
  const cwd = mkdtempSync(join(tmpdir(), 'azstage-test-'));
  const terraform = new ScriptedTerraform(script, cwd);
  let now = 0;
  const clock = { now: () => now, sleep: async (ms: number) => void (now += ms), random: () => 0.5 };
  const host = {
    emit: (event: RunEvent) => void terraform.events.push(event),
    ask: async () => script.answer?.(terraform),
  };
  try {
    if (script.manifest) writeFileSync(join(cwd, 'stages.yaml'), JSON.stringify(script.manifest));
    if (script.source) writeFileSync(join(cwd, 'main.tf'), script.source);
    const request = { ...REQUEST, cwd, ...script.request };
    const summary = await run(request, host, clock, terraform.interrupt.signal, (_launch, scratch) => {
      return Object.assign(terraform, { scratch }) as never;
    });
    return Object.assign(terraform, { summary });
  } finally {
    rmSync(cwd, { recursive: true });
  }
}
