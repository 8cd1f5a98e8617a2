// The command to type after a run, from how it ended and how it was started.
import { join } from 'shlex';
import type { NextStep } from '../run/summary/context.js';
import type { Summary } from '../run/summary/types.js';
import { replaceFlag, UNKNOWN_ID } from '../terraform/import-file.js';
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
  const needed = [...more, ...[...new Set([...asked, ...replace])].map(replaceFlag)];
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

/** Only the user can tell whether an object outside state is theirs to take over, and whether it may be deleted. */
function adoptions(summary: Summary, commandLine: CommandLine): NextStep[] {
  const found = summary.failures.filter(({ adopt }) => adopt);
  const imports = [...new Set([...found.flatMap(({ adopt }) => adopt ?? []), ...(summary.adopt ?? [])])];
  if (imports.length === 0) return [];
  const lookUp = imports.some((flag) => flag.endsWith(`=${UNKNOWN_ID}'`))
    ? ` (put its id in the place of ${UNKNOWN_ID})`
    : '';
  const offer = (condition: string, flags: string[]) =>
    startAgain(condition + lookUp, summary, commandLine, flags);
  // An object in the Failed state imports as if it were healthy. Of several, the user must pick those to replace.
  const only = imports.length === 1 ? found[0]?.address : undefined;
  return [
    offer(
      found.length > 0
        ? 'If the object is there, is yours and is healthy'
        : 'If what this run may have left is there',
      imports,
    ),
    ...(only === undefined
      ? []
      : [offer('If it is yours, shows as Failed and may be deleted', [...imports, replaceFlag(only)])]),
  ];
}

function allowedDeletes(summary: Summary, commandLine: CommandLine): NextStep[] {
  const doomed = summary.failures.flatMap(({ stop }) => (stop?.kind === 'protected' ? stop.addresses : []));
  const flags = doomed.map((value) => spelled({ name: 'allow-delete', value }));
  return flags.length > 0
    ? [startAgain('If you do mean to delete what is protected', summary, commandLine, flags)]
    : [];
}

function conditionOf({ result, failures, notes }: Summary): string {
  if (result === 'succeeded') return 'To apply what is left';
  if (result === 'interrupted')
    return notes.some(({ level, snippet }) => level === 'warning' && snippet)
      ? 'When you have seen to the warnings'
      : 'To go on';
  return failures.length > 0 && failures.every(({ adopt }) => adopt)
    ? 'If the object is not there'
    : 'When the cause is mended';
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
  // The mistake may be in the command itself, so only the error can say what to do.
  if (result === 'failed' && !plan && !failures.some(({ stop }) => stop)) return [];

  const choices = [...adoptions(summary, commandLine), ...allowedDeletes(summary, commandLine)];
  // The same command would only meet the same object again.
  if (failures.length > 0 && failures.every((it) => it.class === 'exists' && it.adopt)) return choices;

  const condition = conditionOf(summary);
  const isUnspent = writes.length === 0 && plan !== undefined && failures.every(isFromOutside);
  if (planFile === undefined || failures.some(({ stop }) => stop) || !(resumable || isUnspent))
    return [startAgain(condition, summary, commandLine, []), ...choices];

  const resumes = resumable === true || named(commandLine.flags, 'resume').length > 0;
  const flags = [...untilFlags(summary, commandLine), ...(resumes ? ['--resume'] : [])];
  return [
    applyFile(condition, commandLine, planFile, flags),
    ...(result === 'failed' ? [startAgain('If you change the configuration', summary, commandLine, [])] : []),
    ...choices,
  ];
}
