import { UserError } from '../terraform/diagnostic.js';
import { beforeEnd, missingValue, takeFlag, type FlagTypes } from './flags.js';
import { OWN_FLAGS, RUN_COMMANDS, type RunCommand } from './run-flags.js';

export type { RunCommand };
export type HelpTopic = RunCommand | 'stages' | 'comment';

/** A subcommand of azstage's own, with the words after it. */
export interface Subcommand {
  chdir?: string;
  args: string[];
}

/** Who handles a command line. `args` never holds `--terraform`. */
export type Route = { terraform?: string } & (
  | { kind: 'pass-through' | 'init' | 'explain'; args: string[] }
  | { kind: 'help'; topic?: HelpTopic; asked: boolean }
  | ({ kind: 'stages' | 'comment' } & Subcommand)
  | { kind: 'install-completion'; install: boolean; args: string[] }
  | ({ kind: 'run'; command: RunCommand } & Subcommand)
);

const VERSION = ['-v', '-version', '--version'];
const HELP = ['-h', '-help', '--help'];
const AUTOCOMPLETE = /^--?(un)?install-autocomplete$/;

const isRun = (word: string): word is RunCommand => RUN_COMMANDS.some((command) => command === word);

/** With one dash the word is left to Terraform, as are all of its own flags. */
const takeOwn = (words: string[], types: FlagTypes, index = 0) =>
  words[index]?.startsWith('--') ? takeFlag(words, types, index) : undefined;

function takeTerraform(argv: readonly string[]): { terraform?: string; args: string[] } {
  const args = [...argv];
  let terraform: string | undefined;
  for (let index = 0; index < args.length && args[index] !== '--';) {
    const flag = takeOwn(args, { terraform: 'value' }, index);
    if (flag?.value === '') throw missingValue(flag.name);
    if (flag) terraform = flag.value;
    else index++;
  }
  return { terraform, args };
}

/** Sorts the words before the subcommand. Empty ones are passed over, as by Terraform: GitLab's template sends one. */
function leading(args: string[]) {
  const words = [...args];
  const own: string[] = [];
  const foreign: string[] = [];
  while (words[0] === '' || words[0]?.startsWith('-')) {
    const start = args.length - words.length;
    if (takeOwn(words, OWN_FLAGS)) own.push(...args.slice(start, args.length - words.length));
    else foreign.push(...words.splice(0, 1).filter(Boolean));
  }
  const [command, ...rest] = words;
  return { own, foreign, command, rest };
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
  const help = beforeEnd(args).some((word) => HELP.includes(word));
  if (command === 'help') return route([...(terraform ? ['--terraform', terraform] : []), ...rest, '-help']);
  if (command === undefined && (help || foreign.length === 0))
    return { kind: 'help', terraform, asked: help };
  if (command === undefined && foreign.some((word) => AUTOCOMPLETE.test(word)))
    return {
      kind: 'install-completion',
      terraform,
      args,
      install: !foreign.some((word) => word.includes('-uninstall')),
    };
  if (command === 'explain') return { kind: 'explain', args: [...foreign, ...own, ...rest] };
  if (command === undefined || (command !== 'stages' && command !== 'comment' && !isRun(command))) {
    return { kind: command === 'init' ? 'init' : 'pass-through', terraform, args };
  }
  if (help) return { kind: 'help', terraform, asked: true, topic: command };
  const call = { terraform, chdir: chdirIn(foreign), args: [...own, ...rest] };
  return isRun(command) ? { kind: 'run', command, ...call } : { kind: command, ...call };
}
