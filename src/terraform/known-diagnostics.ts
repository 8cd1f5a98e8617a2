// The diagnostics of Terraform itself that steer a run. Their summaries are the same in every supported version.
import { dirname } from 'node:path';
import { DISK_FULL, OUTPUT_INCOMPLETE, type Diagnostic } from './diagnostic.js';
import type { Workdir } from './workdir.js';

const hasSummary = (pattern: RegExp) => (diagnostic: Diagnostic) => pattern.test(diagnostic.summary);

export const isUninitialised = hasSummary(
  /^(Inconsistent dependency lock file|Backend initialization required|Module not installed|Required plugins are not installed|Missing required provider|.* initialization required)/,
);
export const isRemoteRun = hasSummary(
  /^(Custom parallelism values are|Saving a generated plan is|Run variables are) currently not supported/,
);
export const isAboutTargeting = hasSummary(
  /^(Resource targeting is in effect|Applied changes may be incomplete)/,
);
export const isFailedCondition = hasSummary(/^(Resource|Module output value) (pre|post)condition failed/);
export const isUndecidedCheck = hasSummary(/^Check block assertion known after apply/);
export const isActionFailure = hasSummary(/^Error when invoking action/);
export const isInvalidIndex = hasSummary(/^Invalid index/);
export const isCycle = hasSummary(/^Cycle: /);
export const isLockRefused = hasSummary(/^Error acquiring the state lock/);
export const isNotApplyable = hasSummary(/^Cannot apply non-applyable plan/);
/**
 * Each only follows a real error: Terraform's when a tainted create_before_destroy object fails again, and the
 * provider SDK's after a failed write where state holds no resource identity, as in OpenTofu or before 1.12.
 */
const isFollowOnError = hasSummary(
  /^(Attempt to restore non-existent deposed object|Missing Resource Identity After)/,
);
export const isStalePlan = hasSummary(/^Saved plan (is stale|does not match)/);
const isStateNotSaved = hasSummary(
  /^(Failed to (save|persist|serialize) state|Failed to create local state file|Error (releasing the state lock|saving state))/,
);

/** Code 11 is a crash, and 137 is how a wrapper script passes on SIGKILL. */
const isKilled = hasSummary(/^Terraform (was killed by|exited with code (11|137)$)/);

/** Whether an import block for this address found no object. */
export function foundNothingToImport({ summary, detail }: Diagnostic, address: string): boolean {
  return (
    summary.startsWith('Cannot import non-existent') && detail.includes(` to ${JSON.stringify(address)},`)
  );
}

/** Nobody knows whether the state holds what was done, so nothing more may be applied. */
export function isStateTrouble(error: Diagnostic): boolean {
  return isStateNotSaved(error) || isKilled(error) || [OUTPUT_INCOMPLETE, DISK_FULL].includes(error.summary);
}

/** An error that only follows from another would pass for a permanent one, and so end the retries of its target. */
export function withoutFollowOnErrors(errors: Diagnostic[]): Diagnostic[] {
  const real = errors.filter((it) => !isFollowOnError(it));
  const isExplained = ({ address }: Diagnostic) =>
    real.some((it) => address === undefined || it.address === address);
  return errors.filter((it) => !isFollowOnError(it) || !isExplained(it));
}

/** What Terraform and providers say when they stop as asked. */
export function isInterruptNoise({ summary, detail }: Diagnostic): boolean {
  return /execution halted|operation canceled|context canceled|Request cancelled|signal: (interrupt|killed)/i.test(
    `${summary} ${detail}`,
  );
}

export function isUnknownExpansion({ summary, detail }: Diagnostic): boolean {
  return (
    /^Invalid (count|for_each|enabled|import id) argument/.test(summary) &&
    /cannot be determined until apply|known until the apply phase/.test(detail)
  );
}

/** It points into a resource's body. What a service has answered points at the block's first line. */
export function isAboutArgument(diagnostic: Diagnostic): boolean {
  const { snippet } = diagnostic;
  return (
    snippet?.context?.startsWith('resource "') === true &&
    !/^\s*resource\b/.test(snippet?.code ?? '') &&
    !isFailedCondition(diagnostic)
  );
}

export function missingVariable({ summary, detail }: Diagnostic): string | undefined {
  return summary === 'No value for required variable' ? /variable "([^"]+)"/.exec(detail)?.[1] : undefined;
}

/** The instance that `prevent_destroy` keeps from being destroyed. */
export function protectedInstance({ summary, detail }: Diagnostic): string | undefined {
  if (!/^(Resource )?instance cannot be destroyed/i.test(summary)) return undefined;
  return /^Resource (?:instance )?(.+?) has (?:lifecycle\.)?prevent_destroy set/.exec(detail)?.[1];
}

/** The addresses that a targeted plan must also name while their moves are not yet in state. */
export function excludedMoves({ summary, detail }: Diagnostic): string[] {
  if (summary !== 'Moved resource instances excluded by targeting') return [];
  return [...detail.matchAll(/^\s*-target="(.*)"$/gm)].map(([, quoted = '']) =>
    quoted.replace(/\\(.)/g, '$1'),
  );
}

/** The instance that `replace_triggered_by` refers to, and that a targeted plan has left out. */
export function unplannedTrigger({ summary }: Diagnostic): string[] {
  const [, resource, module] =
    /^no change found for (.+) in (?:the root module|(module\..+))$/.exec(summary) ?? [];
  return resource === undefined ? [] : [module === undefined ? resource : `${module}.${resource}`];
}

/** The kind and labels of the block around an error: `resource "a" "b"`, or from JSON `resource[0].a.b`. */
export function headerOf({ snippet }: Diagnostic): string[] {
  return (snippet?.context ?? '').replace(/\[\d+\]/g, '').match(/[^ ."]+/g) ?? [];
}

/**
 * The graph nodes that a diagnostic without an address may be about. It names only a file and a block
 * header, so a module that is called twice gives two.
 */
export function nodesInContext(diagnostic: Diagnostic, workdir: Workdir): string[] {
  const { range } = diagnostic;
  const [kind, ...labels] = headerOf(diagnostic);
  const names = {
    resource: labels.slice(0, 2),
    data: [kind, ...labels.slice(0, 2)],
    module: [kind, labels[0]],
  };
  if (!range || (kind !== 'resource' && kind !== 'data' && kind !== 'module')) return [];
  const name = names[kind].join('.');
  const dir = dirname(workdir.path(range.filename));
  return [...workdir.modules()].filter(([, moduleDir]) => moduleDir === dir).map(([path]) => path + name);
}
