import { UserError } from '../terraform/diagnostic.js';

const RUN_COMMANDS = ['plan', 'apply', 'destroy'] as const;
export type RunCommand = (typeof RUN_COMMANDS)[number];
export type HelpTopic = RunCommand | 'stages';

/** A subcommand of azstage's own, with the words after it. */
export interface Call {
  chdir?: string;
  args: string[];
}

/** Who handles a command line. `args` never holds `--terraform`. */
export type Route = { terraform?: string } & (
  | { kind: 'pass-through' | 'init' | 'explain'; args: string[] }
  | { kind: 'help'; topic?: HelpTopic; asked: boolean }
  | ({ kind: 'stages' } & Call)
  | ({ kind: 'run'; command: RunCommand } & Call)
);

const VERSION = ['-v', '-version', '--version'];
const HELP = ['-h', '-help', '--help'];
/** azstage's own flags may also stand before the subcommand. These take a value. */
const OWN_WITH_VALUE = /^--(manifest|report|deferred)(=|$)/;

const isRun = (word: string): word is RunCommand => RUN_COMMANDS.some((command) => command === word);

function flagsEnd(args: string[]): number {
  return args.includes('--') ? args.indexOf('--') : args.length;
}

function takeTerraform(argv: readonly string[]): { terraform?: string; args: string[] } {
  const args = [...argv];
  let terraform: string | undefined;
  for (let index = 0; index < flagsEnd(args); index++) {
    const match = /^--terraform(?:=(.*))?$/s.exec(args[index] ?? '');
    if (match === null) continue;
    terraform = match[1] ?? args[index + 1];
    if (!terraform)
      throw new UserError('Failed to parse command-line flags', 'flag needs an argument: --terraform');
    args.splice(index--, match[1] === undefined ? 2 : 1);
  }
  return { terraform, args };
}

/** Sorts the words before the subcommand. Empty ones are passed over, as by Terraform: GitLab's template sends one. */
function leading(args: string[]) {
  const own: string[] = [];
  const foreign: string[] = [];
  let index = 0;
  for (let word = args[0]; word === '' || word?.startsWith('-'); word = args[++index]) {
    if (OWN_WITH_VALUE.test(word))
      own.push(word, ...(word.includes('=') ? [] : args.slice(++index, index + 1)));
    else if (word === '--dry-run') own.push(word);
    else if (word !== '') foreign.push(word);
  }
  return { own, foreign, command: args[index], rest: args.slice(index + 1) };
}

function chdirIn(flags: string[]): string | undefined {
  const [first, ...others] = flags;
  if (first === undefined) return undefined;
  if (first === '-chdir' || first === '-chdir=') {
    throw new UserError(
      'Invalid -chdir option',
      'It must include an equals sign followed by a directory path, like -chdir=example.',
    );
  }
  const stray = first.startsWith('-chdir=') ? others : flags;
  if (stray.length === 0) return first.slice('-chdir='.length);
  throw new UserError(
    'Invalid flags before the subcommand',
    `If these flags are for the subcommand, please put them after the subcommand: ${stray.join(' ')}`,
  );
}

export function route(argv: readonly string[]): Route {
  const { terraform, args } = takeTerraform(argv);
  if (args.some((word) => VERSION.includes(word))) return { kind: 'pass-through', terraform, args };

  const { own, foreign, command, rest } = leading(args);
  const help = args.slice(0, flagsEnd(args)).some((word) => HELP.includes(word));
  if (command === 'help') return route([...(terraform ? ['--terraform', terraform] : []), ...rest, '-help']);
  if (command === undefined && (help || foreign.length === 0))
    return { kind: 'help', terraform, asked: help };
  if (command === 'explain') return { kind: 'explain', args: [...foreign, ...own, ...rest] };
  if (command === undefined || (command !== 'stages' && !isRun(command))) {
    return { kind: command === 'init' ? 'init' : 'pass-through', terraform, args };
  }
  if (help) return { kind: 'help', terraform, asked: true, topic: command };
  const call = { terraform, chdir: chdirIn(foreign), args: [...own, ...rest] };
  return command === 'stages' ? { kind: 'stages', ...call } : { kind: 'run', command, ...call };
}
