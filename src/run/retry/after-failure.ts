// Reads what the errors of a failed apply do not tell, and what the decision about a retry needs.
import { maySkipImportCheck, runningOnCreate } from '../../recover/create-facts.js';
import { withoutKeys } from '../../terraform/address.js';
import { instancesIn } from '../../terraform/state.js';
import { memberOf } from '../../terraform/values.js';
import type { Applied } from '../action.js';
import type { ApplyLog } from '../pass/apply-log.js';
import { currentState } from '../project/state-watch.js';
import type { Tools } from '../project/tools.js';
import type { Attempt } from '../state/resource.js';
import type { RunState } from '../state/run-state.js';
import { hasClass } from './attempts.js';

export async function afterFailedApply(
  { project, signal }: Pick<Tools, 'project' | 'signal'>,
  { request }: RunState,
  log: ApplyLog,
  failed: Attempt[],
): Promise<Pick<Applied, 'failed' | 'skipsImportCheck' | 'runOnCreate'>> {
  const creates = failed.filter(({ step }) => step === 'create');
  const unclear = creates.filter(
    (it) => !isProvisioners(it) && it.errors.some(({ verdict }) => !verdict.writeRefused),
  );
  // If state cannot be read, each object counts as being outside it, and azstage then does less.
  const mustRead = unclear.length > 0 && !signal.aborted;
  const saved = instancesIn(mustRead ? await currentState(project, request).catch(() => ({})) : {});
  const isTainted = (attempt: Attempt) => {
    const [object, change] = [saved.get(attempt.address), log.unfinished.get(attempt.address)?.change];
    // When a `create_before_destroy` replacement makes nothing, state still holds the old object.
    const isOld = change?.createFirst && memberOf(object, 'id') === memberOf(change.before, 'id');
    return attempt.step === 'create' && (isProvisioners(attempt) || (object !== undefined && !isOld));
  };

  const mayBeImported = [...unclear, ...creates.filter((it) => hasClass(it, 'exists'))];
  const blocks = mayBeImported.map(({ address }) => withoutKeys(address));
  return {
    failed: failed.map((it) => (isTainted(it) ? { ...it, isTainted: true } : it)),
    skipsImportCheck: await maySkipImportCheck(project.source),
    runOnCreate: await runningOnCreate(project.source, blocks),
  };
}

/** A provisioner runs only after its object is in state. */
const isProvisioners = ({ errors }: Attempt) => errors.some(({ verdict }) => verdict.fromProvisioner);
