// `--until`, `--resume` and `--allow-delete`.
import { targetMistake } from '../manifest/strings.js';
import type { Mode } from '../terraform/argv.js';
import { UserError } from '../terraform/diagnostic.js';
import { missingValue, valuesOf, type Flags } from './flags.js';

export function untilIn(flags: Flags, mode: Mode): string | undefined {
  const stage = valuesOf(flags, 'until').at(-1);
  // An unset variable in `--until "$STAGE"` must not turn into an apply of every stage.
  if (stage === '') throw missingValue('until');
  if (stage === undefined || mode === 'normal') return stage;
  throw new UserError(
    `Can't use --until in ${mode} mode`,
    'Only a normal plan or apply goes stage by stage. To act on a part of the configuration, use -target.',
  );
}

/** The plan file follows `--resume`, or stands last as it does for Terraform. */
export function resumedFileIn(flags: Flags): string | undefined {
  const given = valuesOf(flags, 'resume');
  if (given.length === 0) return undefined;
  const [file, other] = new Set([...given, ...flags.positionals].filter(Boolean));
  if (file !== undefined && other === undefined) return file;
  throw new UserError(
    '--resume needs one plan file',
    'It goes on with a saved plan that was partly applied: azstage apply --resume FILE',
  );
}

export function allowedDeletesIn(flags: Flags, planFile?: string): string[] | undefined {
  const given = [...new Set(valuesOf(flags, 'allow-delete').map((text) => text.trim()))];
  if (given.length === 0) return undefined;
  if (planFile !== undefined) {
    throw new UserError(
      "Can't set --allow-delete when applying a saved plan",
      'It is part of what was approved, so it is given at plan time: azstage plan --allow-delete ADDRESS -out=FILE',
    );
  }
  const mistake = given.map(targetMistake).find(Boolean);
  if (mistake) throw new UserError('Invalid --allow-delete value', `It is a ${mistake}.`);
  return given;
}
