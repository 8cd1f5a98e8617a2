import { didYouMean, quote } from '../manifest/problems.js';
import type { DeferredPolicy, Manifest } from '../manifest/types.js';
import type { RelayProcess } from '../relay/start.js';
import type { Mode } from '../terraform/argv.js';
import type { Launch } from '../terraform/client.js';
import { UserError } from '../terraform/diagnostic.js';
import type { Import } from '../terraform/import-file.js';

export type { Launch };

export type VariableArgument = { flag: 'var' | 'var-file'; value: string };

/** One `plan`, `apply` or `destroy`, as the command line asks for it. */
export interface Request extends Launch {
  /** `apply --dry-run` is `plan`; `destroy` is `apply` in the mode `destroy`. */
  command: 'plan' | 'apply';
  mode: Mode;
  /** The plan to apply, or `-out`. As for Terraform, both are relative to `-chdir`. */
  planFile?: string;
  out?: string;
  /** In the order given, which is their precedence. */
  variables: VariableArgument[];
  targets: string[];
  replaces: string[];
  /** `--adopt`. */
  adopt?: Import[];
  /** `--allow-delete`: addresses or patterns that the manifest's `protect` does not hold for. */
  allowDelete?: string[];
  /** `--until`: the stage to stop after. */
  until?: string;
  /** `--resume`: `planFile` may be partly applied. */
  resume?: boolean;
  /** `plan --commands`. */
  commands?: boolean;
  refresh: boolean;
  autoApprove: boolean;
  /** Whether missing variables may be asked for. Approval is asked for regardless. */
  input: boolean;
  /** Whether Terraform's diff is wanted, and in colour. */
  diff: 'color' | 'plain' | 'none';
  parallelism?: number;
  lockTimeout?: string;
  /** For every `plan` and `apply`: `-lock`, `-state`. */
  sharedFlags: string[];
  /** For `apply` alone: `-backup`, `-state-out`. */
  applyFlags: string[];
  /** Flags that azstage does not know. Terraform judges them, in the first process that could take them. */
  otherFlags: string[];
  /** Set for a saved plan that cannot be planned again. */
  onePass?: boolean;
  /** Absolute. */
  manifestFile?: string;
  deferred?: DeferredPolicy;
  /** False under `--no-relay`. */
  relay?: boolean;
  relayProcess?: RelayProcess;
  /** `--drain`: how long calls in flight may go on after an interrupt. */
  drainMs?: number;
}

/** The value of the last such flag among those that are only passed on. */
export function flagValue(
  { sharedFlags, applyFlags, otherFlags }: Request,
  name: string,
): string | undefined {
  return [...sharedFlags, ...applyFlags, ...otherFlags]
    .findLast((flag) => flag.replace(/^--?/, '').startsWith(`${name}=`))
    ?.replace(/^.*?=/, '');
}

export function refuseUnknownUntil({ until, mode }: Request, { stages, source }: Manifest): void {
  const names = mode === 'normal' ? stages.map(({ name }) => name) : [];
  if (until === undefined || names.includes(until)) return;
  const [guess, at] = [didYouMean(until, names), stages[0]?.at];
  const place = at ? `${at.file}:${at.line}:${at.column}` : source?.file;
  const known =
    names.length > 0 ? `The stages at ${place} are: ${names.join(', ')}.` : 'This run has no stages.';
  throw new UserError(
    `--until names no stage: ${quote(until)}`,
    `${guess ? `Did you mean ${quote(guess)}? ` : ''}${known} Nothing was changed.`,
  );
}

export function isInteractive({ autoApprove, planFile }: Request): boolean {
  return !autoApprove && planFile === undefined;
}

/** These flags cannot be combined with targets, or with a second apply. */
export function allowsOnePassOnly({ otherFlags, applyFlags, onePass = false }: Request): boolean {
  return onePass || [...otherFlags, ...applyFlags].some((flag) => /^--?(exclude|state-out)\b/.test(flag));
}
