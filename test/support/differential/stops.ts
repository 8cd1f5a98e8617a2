// Why a run failed, from the fields of its report. A refusal and a safe stop keep the promise; nothing else does.
import type { Project } from '../project.js';
import { failedChecks } from './checkpoints.js';
import type { Facts, Run } from './facts.js';
import { hasCheckpoint } from './scenario.js';
import { isProtected } from './stages.js';

export interface Ending {
  /** Such as `refused: delete-order`, `stopped: other-key` or `failed: gate`. Absent after exit 0. */
  kind?: string;
  /** It was refused before it started, although no checkpoint had to be kept. */
  isBareRefusal: boolean;
  problems: string[];
}

const RULES = { gate: 'gate', verify: 'verify', before: 'hook', after: 'hook', finally: 'hook' };
/** azstage's last line of defence, and its guard against a loop. Either means that it cut the passes wrongly. */
const OWN_FAULTS = ['ahead-of-gate', 'no-progress'];

/** Call it while the folder still has the state that azstage left. */
export async function endingOf(p: Project, facts: Facts, run: Run): Promise<Ending> {
  const { result, failures } = run.summary;
  const sick = failedChecks(run);
  const problems = sick
    .filter(({ kind }) => result !== 'failed' || !failures.some(({ rule }) => rule === RULES[kind]))
    .map(({ kind, stage }) => `the ${kind} of ${stage} failed, and the report does not say so`);
  if (result === 'succeeded') return { isBareRefusal: false, problems };
  if (result !== 'failed' || failures.length === 0)
    problems.push(`${result}, with ${failures.length} failures`);

  const kinds: string[] = [];
  let isBareRefusal = false;
  for (const { stop, rule, cause, advice, address = '', gaveUp } of failures) {
    const isRefusal = facts.steps.length === 0;
    const meddled = facts.runs.some(({ checks }) => checks.some((it) => it.conduct === 'writes the state'));
    if (stop && !OWN_FAULTS.includes(stop.kind) && (stop.kind !== 'state-changed' || meddled)) {
      kinds.push(`${isRefusal ? 'refused' : 'stopped'}: ${stop.kind}`);
      if (stop.kind === 'protected' && !stop.addresses.some((it) => isProtected(facts.scenario.manifest, it)))
        problems.push(`${stop.addresses} is not protected`);
      // The user asked for these two.
      if (stop.kind === 'protected' || (stop.kind === 'deferred' && facts.scenario.deferred)) continue;
      if (!isRefusal || meddled || hasCheckpoint(facts.scenario)) continue;
      isBareRefusal = true;
      if (!isBorneOut(facts, stop)) problems.push(`refused without a checkpoint (${stop.kind}): ${cause}`);
    } else if (sick.some(({ kind }) => rule === RULES[kind])) kinds.push(`failed: ${rule}`);
    else if (gaveUp && isProtected(facts.scenario.manifest, address) && isHalfMade(facts, address))
      kinds.push('failed: what a create left is protected');
    else if (cause.startsWith('Cycle: ') && (await hasCycleToo(p, run)))
      kinds.push('failed: a cycle, as Terraform');
    else problems.push(`${stop?.kind ?? rule}: ${cause}\n    ${advice}`);
  }
  return { kind: kinds[0], isBareRefusal, problems };
}

const isHalfMade = ({ steps }: Facts, address: string) =>
  steps.some(({ name, end }) => name === `create ${address}` && end === undefined);

/** Without a checkpoint, only what a deferred block or a move hides from the plan is a reason: here, a delete. */
function isBorneOut({ plain }: Facts, { kind, addresses }: { kind: string; addresses: string[] }): boolean {
  const isDestroyed = plain.steps.some(
    (it) => it.action === 'delete' && (addresses.length === 0 || addresses.includes(it.address)),
  );
  return (kind === 'deferred' || kind === 'move') && isDestroyed;
}

/** A failed apply can leave deposed objects that a second `terraform apply` cannot order either. */
async function hasCycleToo(p: Project, { applies }: Run): Promise<boolean> {
  if (!applies.some(({ faulted }) => faulted)) return false;
  return String((await p.terraform('plan', '-json')).stdout).includes('"summary":"Cycle: ');
}
