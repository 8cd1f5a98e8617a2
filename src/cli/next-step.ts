// The command to type after a run, from how it ended and how it was started.
import { join } from 'shlex';
import type { NextStep } from '../run/summary/context.js';
import type { Summary } from '../run/summary/types.js';
import { replaceFlag } from '../terraform/import-file.js';
import { named, type Flag, type Flags } from './flags.js';
import type { RunCommand } from './route.js';
import { OWN_FLAGS } from './run-flags.js';

export interface CommandLine {
  command: RunCommand;
  chdir?: string;
  flags: Flags;
  underTerragrunt: boolean;
  /** In a pipeline, the next job applies a saved plan, and nobody types the command. */
  automated: boolean;
}

/** Their values may be secret, so the text asks for them and the command leaves them out. */
const WITH_SECRETS = ['var', 'adopt'];
/** Whoever pastes the command should see the plan and be asked, whatever the pipeline did. */
const FOR_PIPELINES = ['auto-approve', 'input', 'json', 'json-into', 'detailed-exitcode', 'report'];
const FOR_LOOKS = ['no-color', 'compact-warnings'];
/** The summary says which of these the next run needs. */
const FROM_SUMMARY = ['replace', 'resume', 'until'];
const LEFT_OUT = [...WITH_SECRETS, ...FOR_PIPELINES, ...FOR_LOOKS, ...FROM_SUMMARY];
/** A saved plan holds every other option. */
const WITH_PLAN_FILE = ['lock', 'lock-timeout', 'parallelism', 'state', 'drain', 'no-relay'];

function spelled({ name, value }: Flag): string {
  const flag = `${Object.hasOwn(OWN_FLAGS, name) ? '--' : '-'}${name}`;
  return value === 'true' ? flag : `${flag}=${join([value])}`;
}

function shellLine({ chdir, underTerragrunt }: CommandLine, ...words: string[]): string {
  const program = underTerragrunt ? 'terragrunt run --tf-path azstage --' : 'azstage';
  return [program, ...(chdir ? [`-chdir=${join([chdir])}`] : []), ...words].join(' ');
}

/** `condition` is the start of a sentence, such as "To go on". */
function sentence(condition: string, { underTerragrunt }: CommandLine, addition = ''): string {
  return `${condition}, run this${underTerragrunt ? " in the unit's folder" : ''}${addition}:`;
}

/** `--until` is given again only if the run did not get that far. */
const untilFlags = ({ result }: Summary, { flags }: CommandLine) =>
  result === 'succeeded' ? [] : named(flags, 'until').slice(-1).map(spelled);

function applyFile(condition: string, commandLine: CommandLine, file: string, flags: string[]): NextStep {
  const kept = named(commandLine.flags, ...WITH_PLAN_FILE).map(spelled);
  const path = join([file.startsWith('-') ? `./${file}` : file]);
  return {
    text: sentence(condition, commandLine),
    command: shellLine(commandLine, 'apply', ...kept, ...flags, path),
  };
}

/** A new run from the configuration. After a saved plan, that is a new plan for the same file. */
function startAgain(condition: string, summary: Summary, commandLine: CommandLine, more: string[]): NextStep {
  const { planFile, mode, replace = [], writes = [] } = summary;
  const { flags, command } = commandLine;
  const written = new Set(writes.map(({ address }) => address));
  const asked = named(flags, 'replace').flatMap(({ value }) => (written.has(value) ? [] : value));
  const needed = [
    ...[...new Set([...asked, ...replace])].map(replaceFlag),
    ...(summary.adopt ?? []),
    ...more,
  ];
  if (planFile !== undefined) {
    const words = ['plan', ...(mode === 'normal' ? [] : [`-${mode}`]), ...needed, `-out=${join([planFile])}`];
    return {
      text: sentence(condition, commandLine, ' with the options of the earlier plan, and apply the new one'),
      command: shellLine(commandLine, ...words),
    };
  }
  const kept = flags.known.filter(({ name }) => !LEFT_OUT.includes(name)).map(spelled);
  // A flag that azstage does not know may hold a secret too.
  const withheld = [
    ...new Set([
      ...named(flags, ...WITH_SECRETS).map(({ name }) => spelled({ name, value: 'true' })),
      ...flags.unknown.map((word) => word.replace(/=.*/s, '')),
    ]),
  ];
  return {
    text: sentence(condition, commandLine, withheld[0] && ` with the same ${withheld.join(' and ')} options`),
    command: shellLine(commandLine, command, ...kept, ...untilFlags(summary, commandLine), ...needed),
  };
}

/** Ways out that only the user can choose, because they take over or delete an object. */
function choices(summary: Summary, commandLine: CommandLine): NextStep[] {
  const { failures, adopt = [] } = summary;
  const existing = failures.filter((it) => it.adopt && !adopt.includes(it.adopt));
  const imports = existing.flatMap((it) => it.adopt ?? []);
  // An object in the Failed state imports as if it were healthy. Of several, the user must pick those to replace.
  const broken = existing.length === 1 ? existing.flatMap(({ address }) => address ?? []) : [];
  const doomed = failures.flatMap(({ stop }) => (stop?.kind === 'protected' ? stop.addresses : []));
  const offer = (condition: string, flags: string[]) =>
    flags.length > 0 ? [startAgain(condition, summary, commandLine, flags)] : [];
  return [
    ...offer('If what already exists is yours, and Azure shows it as healthy', imports),
    ...offer(
      'If it is yours, shows as Failed, and may be deleted and created again',
      broken.flatMap((address) => [...imports, replaceFlag(address)]),
    ),
    ...offer(
      'If what is protected is meant to be deleted',
      doomed.map((value) => spelled({ name: 'allow-delete', value })),
    ),
  ];
}

/** A check or a hook can fail, and then pass, with no change to the configuration. */
const isFromOutside = ({ rule }: Summary['failures'][number]) => ['gate', 'verify', 'hook'].includes(rule);

export function nextSteps(summary: Summary, commandLine: CommandLine): NextStep[] {
  const { result, planFile, savedPlan, resumable, remaining, failures, plan, writes = [] } = summary;
  if (result === 'declined') return [];
  if (result === 'succeeded' && savedPlan !== undefined) {
    const isTyped = plan?.hasChanges && !commandLine.automated;
    return isTyped ? [applyFile('To apply this plan', commandLine, savedPlan, [])] : [];
  }
  if (result === 'succeeded' && remaining.length === 0) return [];

  // The same command would only meet the same object again.
  const onlyExists =
    failures.length > 0 && failures.every((it) => it.adopt && !summary.adopt?.includes(it.adopt));
  if (onlyExists) return choices(summary, commandLine);

  const goOn = { succeeded: 'To apply what is left', interrupted: 'To go on' };
  const condition = result === 'failed' ? 'When the cause is mended' : goOn[result];
  const resumed = resumable === true || named(commandLine.flags, 'resume').length > 0;
  const isUnspent = writes.length === 0 && plan !== undefined && failures.every(isFromOutside);
  // `--adopt` is part of what is approved, so it takes a new plan. So does a refusal of the plan itself.
  const needsNewPlan = (summary.adopt ?? []).length > 0 || failures.some(({ stop }) => stop);
  if (planFile === undefined || needsNewPlan || !(resumable || isUnspent))
    return [startAgain(condition, summary, commandLine, []), ...choices(summary, commandLine)];

  const flags = [...untilFlags(summary, commandLine), ...(resumed ? ['--resume'] : [])];
  if (result !== 'failed') return [applyFile(condition, commandLine, planFile, flags)];
  return [
    applyFile(condition, commandLine, planFile, flags),
    startAgain('If you change the configuration', summary, commandLine, []),
    ...choices(summary, commandLine),
  ];
}
