// Shell completion as Terraform does it: the shell starts the program with the line so far in COMP_LINE.
import { execa } from 'execa';
import { DEFERRED_POLICIES } from '../manifest/types.js';
import type { Found } from '../terraform/binary.js';
import { COMMENT_FLAGS } from './comment.js';
import { EXPLAIN_FLAGS } from './explain-arguments.js';
import type { FlagTypes } from './flags.js';
import { OWN_FLAGS, RUN_COMMANDS, runFlagsOf } from './run-flags.js';
import { FORMATS, STAGES_FLAGS } from './stages-arguments.js';

const TERRAFORM_FLAG: FlagTypes = { terraform: 'value' };

const COMMANDS = new Map<string, FlagTypes>([
  ...RUN_COMMANDS.map((name) => [name, { ...runFlagsOf(name), ...TERRAFORM_FLAG }] as const),
  ['stages', { ...STAGES_FLAGS, ...TERRAFORM_FLAG }],
  ['explain', EXPLAIN_FLAGS],
  ['comment', COMMENT_FLAGS],
]);

const CHOICES = new Map<string, readonly string[]>([
  ['deferred', DEFERRED_POLICIES],
  ['format', FORMATS],
]);

/** Either spelling works. Terraform's flags are offered with one dash, as its manual has them, and azstage's with two. */
function spelled(types: FlagTypes, typed: string): string[] {
  const isTerraforms = (name: string) =>
    !(name in OWN_FLAGS) && RUN_COMMANDS.some((command) => name in runFlagsOf(command));
  return Object.keys(types).flatMap((name) => {
    const [usual, other] = isTerraforms(name) ? ['-', '--'] : ['--', '-'];
    return (usual + name).startsWith(typed) || typed === '--' ? usual + name : other + name;
  });
}

/** What azstage itself offers for the last word of `line`, and whether Terraform may have more. */
export function ownCompletions(line: string): { words: string[]; askTerraform: boolean } {
  const before = line.trimStart().split(/\s+/).slice(1);
  const typed = before.pop() ?? '';
  const offer = (words: readonly string[], askTerraform = false, start = typed) => ({
    words: words.filter((word) => word.startsWith(start)),
    askTerraform,
  });

  const leading = { ...OWN_FLAGS, ...TERRAFORM_FLAG };
  const isValueOf = (types: FlagTypes, word = '') =>
    word[0] === '-' && types[word.replace(/^--?/, '')] === 'value';
  const command = before.find((word, i) => word[0] !== '-' && !isValueOf(leading, before[i - 1]));
  const types = command === undefined ? leading : COMMANDS.get(command);
  if (!types) return offer([], true);

  // The shell breaks words at "=", so it wants the value alone. With no offer, it completes file names.
  const [, flag = before.at(-1) ?? '', value = typed] = /^(-[^=]+)=(.*)$/.exec(typed) ?? [];
  if (value !== typed || isValueOf(types, flag)) {
    return offer(CHOICES.get(flag.replace(/^--?/, '')) ?? [], false, value);
  }
  if (typed.startsWith('-')) return offer(spelled(types, typed), command === undefined);
  return command === undefined ? offer([...COMMANDS.keys()], true) : offer([]);
}

/** A prompt is no place for an error, so without Terraform there are only azstage's own words. */
async function terraformCompletions(find: () => Found): Promise<string[]> {
  try {
    const { binary, env } = find();
    const { stdout } = await execa(binary, [], { env, extendEnv: false, stdin: 'ignore', timeout: 10_000 });
    return stdout.split('\n').filter(Boolean);
  } catch {
    return [];
  }
}

export async function complete({ COMP_LINE = '', COMP_POINT }: NodeJS.ProcessEnv, find: () => Found) {
  const { words, askTerraform } = ownCompletions(COMP_LINE.slice(0, Number(COMP_POINT) || undefined));
  const all = new Set([...words, ...(askTerraform ? await terraformCompletions(find) : [])]);
  process.stdout.write(
    [...all]
      .map((word) => `${word}\n`)
      .sort()
      .join(''),
  );
}
