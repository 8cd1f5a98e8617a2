// From the words of a `plan`, `apply` or `destroy` to what the engine and the reporter are asked for.
import { parseDuration } from '../manifest/duration.js';
import type { Launch, Request } from '../run/request.js';
import { UserError } from '../terraform/diagnostic.js';
import { adoptionsIn } from './adopt.js';
import { withExtraArguments } from './extra-arguments.js';
import { invalidValue, isOn, lastOf, named, parseBoolean, valuesOf, type Flags } from './flags.js';
import type { Caller } from './caller.js';
import { deferredIn, manifestFileIn, reportFilesIn, variablesIn } from './options.js';
import type { RunCommand } from './route.js';
import { relayIn } from './relay-options.js';
import { allowedDeletesIn, resumedFileIn, untilIn } from './rollout-options.js';
import { FOREIGN, readRunFlags } from './run-flags.js';

export interface RunArguments {
  request: Omit<Request, keyof Launch>;
  view: { json: boolean; color: boolean; compactWarnings: boolean; reportFiles: string[] };
  detailedExitCode: boolean;
  flags: Flags;
}

/** Gives the text of a `-target-file` or `-exclude-file`. */
type ReadFile = (path: string) => string;

function modeOf(command: RunCommand, flags: Flags): Request['mode'] {
  const destroy = isOn(flags, 'destroy');
  const refreshOnly = isOn(flags, 'refresh-only');
  if (destroy && refreshOnly) {
    throw new UserError(
      'Incompatible plan mode options',
      'The -destroy and -refresh-only options are mutually-exclusive.',
    );
  }
  if (command === 'destroy' && (destroy || refreshOnly)) {
    throw new UserError(
      'Invalid mode option',
      destroy
        ? 'The -destroy option is not valid for "terraform destroy", because this command always runs in destroy mode.'
        : 'The -refresh-only option is not valid for "terraform destroy".',
    );
  }
  if (refreshOnly && !isOn(flags, 'refresh', true)) {
    throw new UserError(
      'Incompatible refresh options',
      "It doesn't make sense to use -refresh-only at the same time as -refresh=false, because Terraform would have nothing to do.",
    );
  }
  if (refreshOnly) return 'refresh-only';
  return destroy || command === 'destroy' ? 'destroy' : 'normal';
}

function planFileOf(command: RunCommand, flags: Flags): string | undefined {
  const file = resumedFileIn(flags) ?? flags.positionals[0];
  if (!file) return undefined;
  const quoted = JSON.stringify(file);
  if (command === 'destroy') {
    throw new UserError(
      "Destroy can't be called with a plan file",
      `If this plan was created using plan -destroy, apply it using:\n  azstage apply ${quoted}`,
    );
  }
  if (!isOn(flags, 'dry-run')) return file;
  throw new UserError(
    "--dry-run can't be used with a plan file",
    `To see what a saved plan would do, run:\n  azstage show ${quoted}`,
  );
}

function parallelismOf(flags: Flags): number | undefined {
  const values = named(flags, 'parallelism').map((flag) => {
    const value = /^([+-]?\d+|0x[\da-f]+)$/i.test(flag.value) ? Number(flag.value) : NaN;
    if (Number.isSafeInteger(value)) return value;
    throw invalidValue(flag);
  });
  const value = values.at(-1) ?? 0;
  // Terraform reads 0 as its default.
  if (value >= 0) return value || undefined;
  throw new UserError('Invalid parallelism value', `The parallelism must be a positive value. Not ${value}.`);
}

function lockTimeoutOf(flags: Flags): string | undefined {
  const invalid = named(flags, 'lock-timeout').find(({ value }) => parseDuration(value) === undefined);
  if (invalid !== undefined) throw invalidValue(invalid);
  return lastOf(flags, 'lock-timeout');
}

/** `-NAME` together with OpenTofu's `-NAME-file`: an address a line, and `#` starts a comment line. */
function addressesOf(flags: Flags, name: string, readFile: ReadFile): string[] {
  const lines = valuesOf(flags, `${name}-file`).flatMap((file) => readFile(file).split(/[\r\n]/));
  const listed = lines.map((line) => line.trim()).filter((line) => line !== '' && !line.startsWith('#'));
  return [...valuesOf(flags, name), ...listed];
}

export function parseRun(
  command: RunCommand,
  args: string[],
  caller: Caller,
  readFile: ReadFile,
): RunArguments {
  const flags = readRunFlags(command, withExtraArguments(command, args, caller.env));
  const spelled = (...names: string[]) =>
    named(flags, ...names).map(({ name, value }) => `-${name}=${value}`);

  const applies = command !== 'plan' && !isOn(flags, 'dry-run');
  const mode = modeOf(command, flags);
  const planFile = planFileOf(command, flags);
  const autoApprove = isOn(flags, 'auto-approve');
  const json = isOn(flags, 'json');
  if (applies && json && !autoApprove && planFile === undefined) {
    throw new UserError(
      'Plan file or auto-approve required',
      'Terraform cannot ask for interactive approval when -json is set. You can either apply a saved plan file, or enable the -auto-approve option.',
    );
  }

  const color = !json && !isOn(flags, 'no-color') && !caller.env.NO_COLOR;
  const reportFiles = reportFilesIn(flags, caller);
  return {
    request: {
      command: applies ? 'apply' : 'plan',
      mode,
      planFile,
      out: lastOf(flags, 'out'),
      variables: variablesIn(flags),
      targets: addressesOf(flags, 'target', readFile),
      replaces: valuesOf(flags, 'replace'),
      adopt: adoptionsIn(flags, caller, mode, planFile),
      allowDelete: allowedDeletesIn(flags, planFile),
      until: untilIn(flags, mode),
      resume: named(flags, 'resume').length > 0 || undefined,
      commands: isOn(flags, 'commands') || undefined,
      refresh: isOn(flags, 'refresh', true),
      autoApprove,
      input: !json && isOn(flags, 'input', true) && parseBoolean(caller.env.TF_INPUT) !== false,
      // Under -json only the reports show a diff.
      diff: color ? 'color' : json && reportFiles.length === 0 ? 'none' : 'plain',
      parallelism: parallelismOf(flags),
      lockTimeout: lockTimeoutOf(flags),
      sharedFlags: spelled('lock', 'state'),
      applyFlags: spelled('backup', 'state-out'),
      otherFlags: [
        ...addressesOf(flags, 'exclude', readFile).map((address) => `-exclude=${address}`),
        ...spelled(...FOREIGN),
        ...flags.unknown,
      ],
      manifestFile: manifestFileIn(flags, caller),
      deferred: deferredIn(flags, caller, planFile),
      ...relayIn(flags, caller),
    },
    view: { json, color, compactWarnings: isOn(flags, 'compact-warnings'), reportFiles },
    detailedExitCode: isOn(flags, 'detailed-exitcode'),
    flags,
  };
}
