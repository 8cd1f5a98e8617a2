// When each apply, gate, verify and hook ran, as they noted it themselves. None of it is azstage's word.
import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Call } from '../scriptable/index.js';
import { linesOf, stepsIn, type Line, type Step } from './steps.js';

export type CheckKind = 'gate' | 'verify' | 'before' | 'after' | 'finally';
export type Conduct = 'passes' | 'fails' | 'fails at first' | 'passes only once' | 'writes the state';

/** One run of a gate's, a verify's or a hook's command. */
export interface Check {
  kind: CheckKind;
  stage: string;
  /** Empty unless the command mentions `each.key`. */
  key: string;
  passed: boolean;
  conduct: Conduct | 'during an apply';
  /** On the same scale as the start and end of a step. */
  place: number;
}

export interface Apply {
  start: number;
  end: number;
  lines: Line[];
  steps: Step[];
  /** A provider or a provisioner failed in it. */
  faulted: boolean;
}

export interface Timeline {
  steps: Step[];
  checks: Check[];
  applies: Apply[];
}

export const EACH_KEY = '${each.key}';

/** The command for a manifest. With `onlyFor`, it passes for every other key. */
export function logged(
  kind: CheckKind,
  stage: string,
  { eachKey = false, conduct = 'passes' as Conduct, onlyFor = '' } = {},
): string[] {
  const words = [kind, stage, eachKey ? EACH_KEY : '', conduct, ...(onlyFor ? [onlyFor] : [])];
  return [join(import.meta.dirname, 'check.sh'), ...words];
}

export class Journal {
  readonly env;

  constructor(private readonly folder: string) {
    mkdirSync(folder);
    for (const name of ['entries', 'last-apply']) writeFileSync(join(folder, name), '');
    this.env = { JOURNAL: folder, AZSTAGE_TERRAFORM: join(import.meta.dirname, 'terraform.sh') };
  }

  beginRun(words: string[]): void {
    appendFileSync(join(this.folder, 'entries'), `run|${words.join(' ')}\n`);
  }

  /** From now on every check and hook passes. */
  mend(): void {
    writeFileSync(join(this.folder, 'mended'), '');
  }

  /** One timeline for each run of azstage, and all of them in words. */
  read(dayOne: string, calls: Call[]): { runs: Timeline[]; transcript: string[] } {
    const text = (name: string) => readFileSync(join(this.folder, name), 'utf8');
    const runs: Timeline[] = [];
    const transcript: string[] = [];
    let place = 0;
    for (const entry of text('entries').split('\n').filter(Boolean)) {
      const [type, ...fields] = entry.split('|');
      const run = runs[runs.length - 1];
      if (type === 'run') {
        runs.push({ steps: [], checks: [], applies: [] });
        transcript.push(`$ azstage ${fields[0]}`);
      } else if (type === 'plan') {
        const flags = fields[0].split(' ').filter((it) => /^-(target|replace|refresh|destroy)/.test(it));
        transcript.push(`  plan ${flags.join(' ')}`);
      } else if (type === 'check') {
        const [kind, stage, key, status, conduct] = fields;
        run.checks.push({ kind, stage, key, passed: status === '0', conduct, place: place++ } as Check);
        transcript.push(`  ${kind} ${stage} ${key}${status === '0' ? '' : ' FAILED'}`);
      } else {
        const lines = linesOf(text(fields[0]));
        const steps = asProviderSaw(stepsIn(lines, dayOne, place), lines, calls);
        const faulted =
          steps.some(({ end }) => end === undefined) || lines.some((it) => it.type === 'provision_errored');
        run.applies.push({ start: place, end: (place += lines.length + 1) - 1, lines, steps, faulted });
        run.steps.push(...steps);
        transcript.push(
          '  apply',
          ...steps.map((it) => `    ${it.name}${it.end === undefined ? ' FAILED' : ''}`),
        );
      }
    }
    return { runs, transcript };
  }
}

/**
 * A delete that the relay declined touched nothing, though Terraform tells of its start. And Terraform does not
 * tell which of two deletes at one address failed. The provider's log has both.
 */
function asProviderSaw(steps: Step[], lines: Line[], calls: Call[]): Step[] {
  const timeOf = (line?: Line) => Date.parse(line?.['@timestamp'] ?? '') - performance.timeOrigin;
  // The stream's times are cut to whole milliseconds, and the two clocks drift a little.
  const [from, to] = [timeOf(lines[0]) - 20, timeOf(lines.at(-1)) + 20];
  return steps.flatMap((step) => {
    if (step.action !== 'delete' || !step.address.includes('scriptable_thing.')) return step;
    const own = calls.filter(
      ({ action, values, start }) =>
        action === 'delete' && values.id === step.deletes && from < start && start < to,
    );
    if (own.length === 0) return [];
    return { ...step, end: own.some(({ error }) => !error) ? (step.end ?? step.start) : undefined };
  });
}
