// Day two as azstage applies it. The engine runs in this process: starting Node costs more than Terraform.
import { setImmediate } from 'node:timers/promises';
import { parseRun } from '../../../src/cli/run-arguments.js';
import type { Clock, Host, RunEvent } from '../../../src/run/events.js';
import { run } from '../../../src/run/run.js';
import type { Summary } from '../../../src/run/summary/types.js';
import type { Project } from '../project.js';
import type { Call } from '../scriptable/index.js';
import type { Scenario } from './scenario.js';
import { NEXT_APPLY, stepsIn, type Line, type Step } from './steps.js';

export interface Staged {
  summary: Summary;
  events: RunEvent[];
  steps: Step[];
}

const PLAN = 'staged.tfplan';
/** A run that hangs is interrupted, and so counts as a difference. A case takes seconds. */
const LONGEST_RUN_MS = 180_000;

async function azstage(p: Project, command: 'plan' | 'apply', args: string[]) {
  const events: RunEvent[] = [];
  const host: Host = { emit: (event) => events.push(event), ask: async () => 'yes' };
  let now = 0;
  // Waits that begin together overlap, as they do on a real clock.
  const sleep = (ms: number) => setImmediate(now + ms).then((due) => void (now = Math.max(now, due)));
  const clock: Clock = { now: () => now, sleep, random: () => 0.5 };
  const caller = { cwd: p.dir, env: p.env };
  const { request } = parseRun(command, args, caller, p.read);
  // No one reads the diff here, and it costs a process.
  const launch = { ...caller, binary: String(p.env.AZSTAGE_TERRAFORM), diff: 'none' as const };
  const summary = await run({ ...request, ...launch }, host, clock, AbortSignal.timeout(LONGEST_RUN_MS));
  return { summary, events };
}

async function approved(p: Project, { flags = [], approval = 'auto-approve' }: Scenario) {
  if (approval === 'prompt') return azstage(p, 'apply', flags);
  if (approval === 'auto-approve') return azstage(p, 'apply', ['-auto-approve', ...flags]);
  const planned = await azstage(p, 'plan', [`-out=${PLAN}`, '--deferred=any', ...flags]);
  return planned.summary.result === 'succeeded' ? azstage(p, 'apply', [PLAN]) : planned;
}

export async function applyStaged(p: Project, scenario: Scenario, dayOne: string): Promise<Staged> {
  const { summary, events } = await approved(p, scenario);
  const stream = events.flatMap((event) => {
    if (event.type === 'pass-start') return NEXT_APPLY;
    return event.type === 'message' ? (event.message as unknown as Line) : [];
  });
  return { summary, events, steps: stepsIn(stream, dayOne) };
}

/** What azstage had Terraform do, for the reader of a failure. */
export function transcript(p: Project, { summary, steps }: Staged, writes: Call[]): string {
  const telling = /^-(target|replace|refresh|destroy|parallelism)/;
  const commands = p
    .started()
    .filter(({ command }) => command === 'plan' || command === 'apply')
    .map(({ command, args }) => [command, ...args.filter((arg) => telling.test(arg))].join(' '));
  const notes = [...(summary.plan?.notes ?? []), ...summary.notes];
  return [
    ...commands.map((command) => `$ ${command}`),
    ...steps.map(({ name, end }) => `${name}${end === undefined ? ' FAILED' : ''}`),
    `Provider: ${writes.map(({ action, name, error }) => `${action} ${name}${error ? ' REFUSED' : ''}`).join(', ')}`,
    ...notes.map(({ text, snippet = '' }) => `Note: ${text} ${snippet}`),
  ].join('\n');
}
