// Which flags `plan`, `apply` and `destroy` take.
import { UserError } from '../terraform/diagnostic.js';
import { isOn, named, readFlags, splitFlag, undefinedFlag, type Flags, type FlagTypes } from './flags.js';

export const RUN_COMMANDS = ['plan', 'apply', 'destroy'] as const;
export type RunCommand = (typeof RUN_COMMANDS)[number];

/** azstage's own flags, which may also stand before the subcommand. */
export const OWN_FLAGS: FlagTypes = {
  adopt: 'value',
  'allow-delete': 'value',
  commands: 'boolean',
  deferred: 'value',
  'dry-run': 'boolean',
  drain: 'value',
  manifest: 'value',
  'no-relay': 'boolean',
  report: 'value',
  resume: 'value',
  until: 'value',
};

/** Flags that azstage only hands on. It has to know that the next word may be their value. */
export const FOREIGN = ['generate-config-out', 'invoke', 'deprecation', 'json-into'];

const BOOLEANS = [
  'auto-approve',
  'destroy',
  'detailed-exitcode',
  'input',
  'json',
  'lock',
  'refresh',
  'refresh-only',
];
const VALUES = [
  ...['backup', 'lock-timeout', 'out', 'parallelism', 'state', 'state-out', 'var', 'var-file'],
  ...['replace', 'target', 'target-file', 'exclude', 'exclude-file'],
  ...FOREIGN,
];
const TYPES: FlagTypes = {
  ...Object.fromEntries(BOOLEANS.map((name) => [name, 'boolean'])),
  ...Object.fromEntries(VALUES.map((name) => [name, 'value'])),
  ...OWN_FLAGS,
};

const PLAN_ONLY = ['out', 'detailed-exitcode', 'generate-config-out'];
const APPLY_ONLY = ['auto-approve', 'backup', 'state-out'];

/** Terraform picks these exact words out before it parses flags, so they may follow the plan file. */
const VIEW = ['-no-color', '-compact-warnings'];
const OPENTOFU_VIEW = /^-(concise$|consolidate-(warnings|errors)(=|$)|deprecation=)/;

/** No Terraform takes these here, and handing them on would give a puzzling error or none. */
const MISPLACED = ['chdir', 'no-color', 'compact-warnings', 'h', 'help'];

/** The flags that shell completion offers. */
export function runFlagsOf(command: RunCommand): FlagTypes {
  const refused = {
    plan: [...APPLY_ONLY, 'resume'],
    apply: [...PLAN_ONLY, 'commands'],
    destroy: [...PLAN_ONLY, 'commands', 'resume', 'until'],
  }[command];
  const view = VIEW.map((word) => [word.slice(1), 'boolean'] as const);
  return Object.fromEntries([...Object.entries(TYPES), ...view].filter(([name]) => !refused.includes(name)));
}

function checkPositionals(command: RunCommand, { positionals, unknown }: Flags, words: string[]) {
  if (positionals.length <= (command === 'plan' ? 0 : 1)) return;
  const detail =
    command === 'plan'
      ? 'To specify a working directory for the plan, use the global -chdir flag.'
      : 'Expected at most one positional argument.';
  const before = words.at(-positionals.length - 1) ?? '';
  const hint =
    unknown.includes(before) && !before.includes('=')
      ? ` If ${before} takes a value, write ${before}=VALUE: azstage does not know that flag.`
      : '';
  const late = positionals.slice(1).find((word) => word.startsWith('-'));
  const order = command !== 'plan' && late ? ` Put ${late.replace(/=.*/s, '')} before the plan file.` : '';
  throw new UserError('Too many command line arguments', detail + (hint || order));
}

function checkOwnFlags(command: RunCommand, flags: Flags) {
  if (command !== 'apply' && named(flags, 'resume').length > 0) {
    throw new UserError(
      `Can't use --resume with ${command}`,
      'It goes on with a saved plan that was partly applied: azstage apply --resume FILE',
    );
  }
  if (command !== 'plan' && isOn(flags, 'commands') && !isOn(flags, 'dry-run')) {
    throw new UserError(
      `Can't use --commands with ${command}`,
      `It prints commands and changes nothing: azstage plan${command === 'destroy' ? ' -destroy' : ''} --commands`,
    );
  }
}

/** In `--resume -input=false FILE`, the next word is not the file. Wrappers put their flags before a plan file. */
const withBareResume = (word: string, index: number, words: string[]) =>
  /^--?resume$/.test(word) && (words[index + 1] ?? '-').startsWith('-') ? '--resume=' : word;

export function readRunFlags(command: RunCommand, args: string[]): Flags {
  const words = args.filter((word) => !VIEW.includes(word) && !OPENTOFU_VIEW.test(word));
  const flags = readFlags(words.map(withBareResume), TYPES);

  const refused = command === 'plan' ? APPLY_ONLY : isOn(flags, 'dry-run') ? [] : PLAN_ONLY;
  const wrong =
    flags.known.find(({ name }) => refused.includes(name))?.name ??
    flags.unknown.find((word) => MISPLACED.includes(splitFlag(word)?.name ?? ''));
  if (wrong !== undefined) throw undefinedFlag(wrong);
  checkOwnFlags(command, flags);
  checkPositionals(command, flags, words);

  flags.known.push(
    ...VIEW.filter((word) => args.includes(word)).map((word) => ({ name: word.slice(1), value: 'true' })),
  );
  flags.unknown.push(...args.filter((word) => OPENTOFU_VIEW.test(word)));
  return flags;
}
