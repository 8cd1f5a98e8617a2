// Day two as azstage applies it. The engine runs in this process: starting Node costs more than Terraform.
import { setImmediate } from 'node:timers/promises';
import { parseRun } from '../../../src/cli/run-arguments.js';
import type { Clock, Host, RunEvent } from '../../../src/run/events.js';
import { run } from '../../../src/run/run.js';
import type { Summary } from '../../../src/run/summary/types.js';
import type { Project } from '../project.js';
import type { Run } from './facts.js';
import { Journal } from './journal.js';
import type { Scenario } from './scenario.js';

export interface Staged {
  /** A `plan` is among them only if it failed. */
  runs: Run[];
  events: RunEvent[];
  /** What happened, for the reader of a failure. */
  transcript: string[];
}

const PLAN = 'staged.tfplan';
/** A run that hangs is interrupted, and so counts as a difference. A case takes seconds. */
const LONGEST_RUN_MS = 180_000;

async function azstage(p: Project, journal: Journal, [command, ...args]: string[]) {
  const events: RunEvent[] = [];
  const approvedLater: string[] = [];
  const ask = async () => {
    const shown = events.findLast((event) => event.type === 'plan');
    const changes = shown && !shown.first ? shown.view.stages.flatMap((it) => it.changes) : [];
    approvedLater.push(...changes.filter((it) => /delete|replace/.test(it.action)).map((it) => it.address));
    return 'yes';
  };
  const host: Host = { emit: (event) => events.push(event), ask };
  let now = 0;
  // Waits that begin together overlap, as they do on a real clock.
  const sleep = (ms: number) => setImmediate(now + ms).then((due) => void (now = Math.max(now, due)));
  const clock: Clock = { now: () => now, sleep, random: () => 0.5 };
  const caller = { cwd: p.dir, env: { ...p.env, ...journal.env } };
  const { request } = parseRun(command as 'plan' | 'apply', args, caller, p.read);
  // No one reads the diff here, and it costs a process.
  const launch = { ...caller, binary: journal.env.AZSTAGE_TERRAFORM, diff: 'none' as const };
  journal.beginRun([command, ...args]);
  const summary = await run({ ...request, ...launch }, host, clock, AbortSignal.timeout(LONGEST_RUN_MS));
  return { summary, events, approvedLater };
}

const RESUME = ['apply', '--resume', PLAN];

function commandsFor({ flags = [], approval = 'auto-approve', until, deferred }: Scenario): string[][] {
  if (approval === 'prompt') return [['apply', ...flags]];
  if (approval === 'auto-approve') {
    return [['apply', '-auto-approve', ...(deferred ? [`--deferred=${deferred}`] : []), ...flags]];
  }
  const plan = ['plan', `-out=${PLAN}`, `--deferred=${deferred ?? 'any'}`, ...flags];
  return until ? [plan, ['apply', `--until=${until}`, PLAN], RESUME] : [plan, ['apply', PLAN]];
}

const failedInCheck = ({ failures }: Summary) =>
  failures.length > 0 && failures.every(({ rule }) => ['gate', 'verify', 'hook'].includes(rule));

export async function applyStaged(p: Project, scenario: Scenario, dayOne: string): Promise<Staged> {
  const journal = new Journal(p.path('../journal'));
  const told: Awaited<ReturnType<typeof azstage>>[] = [];
  for (const words of commandsFor(scenario)) {
    told.push(await azstage(p, journal, words));
    if (told[told.length - 1].summary.result !== 'succeeded') break;
  }
  if (scenario.resumes && failedInCheck(told[told.length - 1].summary)) {
    journal.mend();
    told.push(await azstage(p, journal, RESUME));
  }
  const { runs: timelines, transcript } = journal.read(dayOne, p.scriptable.calls);
  const runs = told
    .map(({ summary, approvedLater }, i) => ({ ...timelines[i], summary, approvedLater }))
    .filter(({ summary }) => summary.command === 'apply' || summary.result !== 'succeeded');
  return {
    runs,
    events: told.flatMap(({ events }) => events),
    transcript: [...transcript, ...runs.flatMap(wordsOf)],
  };
}

function wordsOf({ summary: { plan, notes, failures } }: Run): string[] {
  return [
    ...(plan?.passes ?? []).map(({ stages, changes = [], reasons }) => {
      const shown = changes.map(({ action, address }) => `${action} ${address}`);
      return `Shown: ${stages}: ${shown.join(', ')}. ${reasons.join(' ')}`;
    }),
    ...[...(plan?.notes ?? []), ...notes].map(({ text, snippet = '' }) => `Note: ${text} ${snippet}`),
    ...failures.map(({ stop, rule, cause, advice }) => `Failure (${stop?.kind ?? rule}): ${cause} ${advice}`),
  ];
}
