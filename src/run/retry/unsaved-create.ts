// Keeps track of the creates that failed without putting an object in state, and that may have made one all the same.
import { fateOf, type FailedWrite, type Fate } from '../../recover/fate.js';
import type { UnsavedCreate } from '../../recover/leftover.js';
import { addressOf } from '../../terraform/address.js';
import type { Change } from '../../terraform/plan.js';
import type { Applied } from '../action.js';
import { latestChange, NO_ADDRESS, type Attempt, type Resource } from '../state/resource.js';
import { at, updateEach, type RunState } from '../state/run-state.js';

type Known = Pick<RunState, 'resources' | 'manifest' | 'skipsImportCheck'>;

export function fateIn({ manifest, skipsImportCheck }: Known, write: FailedWrite): Fate {
  return fateOf(write, { replaceable: manifest.replaceLeftovers, skipsImportCheck });
}

/** Undefined if the attempt was not a write, or if Terraform has saved what it made as a tainted object. */
export function unsavedWrite(state: Known, attempt: Attempt): UnsavedCreate | undefined {
  const { address, step, errors, isTainted } = attempt;
  if (step === 'read' || step === 'apply' || isTainted || address === NO_ADDRESS) return undefined;
  const change = latestChange(at(state, address)) ?? unplanned(address);
  return { change, fate: fateIn(state, { change, step, errors }) };
}

const unplanned = (address: string): Change => ({
  address: addressOf(address),
  action: 'create',
  createFirst: false,
  deposed: [],
  replacePaths: [],
  before: null,
  after: null,
  afterSensitive: false,
});

/** The resource's `unsavedCreate` after one more failed attempt. */
export function unsavedAfter(state: Known, resource: Resource, attempt: Attempt): UnsavedCreate | undefined {
  const write = unsavedWrite(state, attempt);
  if (attempt.isTainted) return undefined;
  if (!write || attempt.step === 'delete') return resource.unsavedCreate;
  // A failed update can break a leftover that was kept, so it no longer counts as having the planned values.
  if (attempt.step === 'update')
    return write.fate.result === 'succeeded' ? resource.unsavedCreate : undefined;
  if (write.fate.mayRemain || write.fate.next !== 'repeat') return write;
  return write.fate.foundNothing ? undefined : resource.unsavedCreate;
}

/** For the creates that ended without an error of their own, as after an interrupt or a provider's crash. */
export function recordCreatesInFlight(state: RunState, { log, failed }: Applied): RunState {
  const explained = new Set(failed.map(({ address }) => address));
  const unaddressed = failed.find(({ address }) => address === NO_ADDRESS);
  if (unaddressed?.errors.every(({ verdict }) => verdict.writeRefused)) return state;
  const creates = [...log.unfinished.values()]
    .filter(({ action, change }) => action === 'create' && !explained.has(change.address.text))
    .map(({ change }) => change)
    // A `terraform_data` exists only in state.
    .filter(({ address }) => address.type !== 'terraform_data');
  return updateEach(state, creates, (resource, change) => ({
    ...resource,
    unsavedCreate: { change, fate: fateIn(state, { change, step: 'create', errors: [] }) },
  }));
}
