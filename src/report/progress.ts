// One line for each thing that happens. Lines about resources are in Terraform's words.
import type { RunEvent } from '../run/events.js';
import type { Style } from './style.js';
import { oneLine } from './text.js';
import { bounded, names, plural, seconds, stagesTitle, time } from './words/basic.js';
import { causeWithIds } from './words/retries.js';
import { batchName, batchTitle, keyNames } from './words/rollout.js';

export type ProgressEvent = Exclude<
  RunEvent,
  { type: 'plan' | 'note' | 'warning' | 'stderr' | 'message' | 'summary' }
>;
export type EventOf<Type extends RunEvent['type']> = Extract<RunEvent, { type: Type }>;

interface Verbs {
  doing: string;
  done: string;
  noun: string;
}

const VERBS: Record<string, Verbs> = {
  create: { doing: 'Creating', done: 'created', noun: 'Creation' },
  update: { doing: 'Modifying', done: 'modified', noun: 'Modifications' },
  delete: { doing: 'Destroying', done: 'destroyed', noun: 'Destruction' },
  read: { doing: 'Reading', done: 'read', noun: 'Read' },
};

export function verbs(action: string): Verbs {
  return VERBS[action] ?? { doing: 'Applying', done: 'applied', noun: 'Change' };
}

/** Terraform's clock also runs while azstage holds a write, so `waitedMs` is told beside it. */
export function resourceLine(event: EventOf<'resource'>, waitedMs = 0): string {
  const { address, phase, action, elapsedMs, id } = event;
  const waited = waitedMs >= 1000 ? `, ${seconds(Math.min(waitedMs, elapsedMs))} of it waiting` : '';
  const { doing, noun } = verbs(action);
  const tag = id ? ` [id=${oneLine(id)}]` : '';
  const text = {
    start: `${doing}...${tag}`,
    progress: `Still ${doing.toLowerCase()}... [${seconds(elapsedMs)} elapsed${waited}]`,
    complete: `${noun} complete after ${seconds(elapsedMs)}${waited}${tag}`,
    errored: `${noun} errored after ${seconds(elapsedMs)}${waited}`,
  }[phase];
  return `${oneLine(address)}: ${text}`;
}

/** In place of Terraform's "Still creating...". */
export function stillWaiting(address: string, waitsFor: string, elapsedMs: number): string {
  return `${oneLine(address)}: Still waiting for ${oneLine(waitsFor)}... [${seconds(elapsedMs)} elapsed]`;
}

const CHECK_PHASES = {
  gate: { start: 'waiting', probe: 'still waiting', open: 'open', failed: 'failed' },
  verify: { start: 'checking', probe: 'still checking', open: 'passed', failed: 'failed' },
};

const forKey = (key?: string) => (key === undefined ? '' : ` for ${keyNames([key])}`);

/** Such as "verify of regions for canary". */
export const checkName = ({ check = 'gate', stage, key }: EventOf<'gate'>): string =>
  `${check} of ${oneLine(stage)}${forKey(key)}`;

export const hookName = ({ kind, stage, key }: EventOf<'hook'>): string =>
  `${kind} hook${stage === undefined ? '' : ` of ${oneLine(stage)}`}${forKey(key)}`;

function checkLine({ check = 'gate', gate, key, phase, detail }: EventOf<'gate'>): string {
  const seen = oneLine(detail);
  const name = `${check === 'gate' ? 'Gate' : 'Verify'} ${oneLine(gate)}${forKey(key)}`;
  return `${name}: ${CHECK_PHASES[check][phase]}${seen && ` (${seen})`}`;
}

function passLine({
  number,
  isRetry,
  stages,
  batch,
  changes,
  parallelism,
  reasons,
}: EventOf<'pass-start'>): string {
  const whose = [stages.length > 0 && stagesTitle(stages).replace('S', 's'), batch && batchName(batch)];
  const title = [`Pass ${number}${isRetry ? ' again' : ''}`, ...whose].filter(Boolean).join(', ');
  const pace = parallelism === undefined ? '' : `, ${parallelism} at a time`;
  const why = isRetry
    ? 'to retry what failed'
    : bounded(reasons, 2, (it) => oneLine(it).replace(/\.$/, '')).join('; ');
  return `${title}: ${plural(changes.length, 'change')}${pace}${why && ` (${why})`}`;
}

function bakeLine({ phase, keys, durationMs, ok }: EventOf<'bake'>): string {
  if (phase === 'start') return `Baking ${keyNames(keys)}: verify must keep passing for ${time(durationMs)}`;
  return `Baking ${keyNames(keys)}: ${ok ? 'complete' : 'did not complete'}`;
}

function hookLine(event: EventOf<'hook'>): string {
  const [command, detail] = [oneLine(event.hook), oneLine(event.detail)];
  const text = {
    start: `Running ${command}`,
    output: `| ${detail}`,
    complete: 'Complete',
    errored: `Failed (${detail})`,
  }[event.phase];
  return `${hookName(event)}: ${text}`;
}

export function progressLine(event: ProgressEvent, style: Style): string | undefined {
  switch (event.type) {
    case 'activity':
      return `${oneLine(event.text)}...`;
    case 'stage-start':
      return `Stage ${oneLine(event.stage)} started`;
    case 'stage-end':
      return `Stage ${oneLine(event.stage)} ${event.ok ? 'complete' : 'did not complete'}`;
    case 'pass-start':
      return passLine(event);
    case 'held':
      return `${oneLine(event.address)}: Waiting for ${oneLine(event.waitsFor)}`;
    case 'released':
      return `${oneLine(event.address)}: Starting after ${time(event.heldMs)} of waiting`;
    case 'batch': {
      const news = event.phase === 'start' ? 'started' : event.ok ? 'complete' : 'did not complete';
      return `Stage ${oneLine(event.stage)}, ${batchTitle(event.batch)}: ${news}`;
    }
    case 'bake':
      return bakeLine(event);
    case 'pass-end':
      return undefined;
    case 'resource':
      return resourceLine(event);
    case 'provisioner':
      return `${oneLine(event.address)} (${oneLine(event.provisioner)}): ${oneLine(event.line)}`;
    case 'retry': {
      const who = event.address ? `${oneLine(event.address)}: ` : '';
      const news = `Attempt ${event.attempt} failed (${event.class}), retrying in ${time(event.delayMs)}`;
      return `${who}${style.paint('yellow', news)}: ${causeWithIds(event)}`;
    }
    case 'wait':
      return `Waiting ${time(event.delayMs)} to retry ${names(event.addresses, 3)}`.trimEnd();
    case 'hook':
      return hookLine(event);
    case 'gate':
      return checkLine(event);
  }
}
