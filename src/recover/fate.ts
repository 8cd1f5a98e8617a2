// What became of a write that failed, and what may be done about it. Retries in place, retries by planning again,
// leftovers, tainted objects and the summary all take their answer from `fateOf`.
import type { RawError, Verdict } from '../classify/types.js';
import type { Change } from '../terraform/plan.js';
import { idOfCreate } from './object-id.js';
import { differingName } from './ownership.js';
import { checksForExisting, identityOf, type Identity } from './types-by-identity.js';
import { whyMayBeOlder, whyMayHoldData, type DeletePolicy } from './safe-to-delete.js';

export type WriteResult =
  /** Nothing was written: no connection was made, or the service turned the first write down. */
  | 'refused'
  /** The answer was lost, to the write or to a question about its progress. */
  | 'unanswered'
  /** The write got through, or got a 5xx, and the provider gave up before it knew the end. */
  | 'unfinished'
  /** Azure accepted the write, and then reported that it had failed. */
  | 'failed'
  /** Azure finished the write, and only reading it back failed. */
  | 'succeeded'
  /** The write has no error of its own, because Terraform or the provider was stopped. */
  | 'interrupted'
  /** The error shows none of these. */
  | 'unknown';

export interface FailedWrite {
  change: Pick<Change, 'address' | 'before' | 'after'>;
  step: 'create' | 'update' | 'delete';
  /** None if Terraform was interrupted, or did not say which resource its error is about. */
  errors: readonly { diagnostic: RawError; verdict: Verdict }[];
}

export interface Fate {
  result: WriteResult;
  identity: Identity;
  /** What a retry may do. `look`: try to import `id`, and repeat the create only if nothing is there. */
  next: 'repeat' | 'look' | 'stop';
  /** The id that the create wrote to, if its error tells. */
  id?: string;
  /** The user should be told that an object may exist outside state. */
  mayRemain: boolean;
  /** The provider looked for an existing object and found none, so no earlier attempt has left one. */
  foundNothing: boolean;
  /** The write was sent, so an object that turns up with the planned values counts as this run's leftover. */
  explainsLeftover: boolean;
  /** Whether that leftover may be imported as it is. */
  mayKeepLeftover: boolean;
  /** Why that leftover must not be deleted. Undefined if it may. */
  whyNotDeleteLeftover?: string;
  /** Why an object that the create left tainted must not be deleted. Undefined if it may. */
  whyNotDeleteTainted?: string;
}

export function fateOf({ change, step, errors }: FailedWrite, policy: DeletePolicy = {}): Fate {
  const verdicts = errors.map(({ verdict }) => verdict);
  const result = resultOf(verdicts);
  const identity = identityOf(change);
  const id = errors.map(({ diagnostic }) => idOfCreate(change, diagnostic)).find(Boolean);

  // An update or a delete names its object, so only an action can happen twice.
  const isHarmless = identity === 'fixed' || (step !== 'create' && identity !== 'action');
  // An `errors` entry that matches is the user's word that a repeat is safe.
  const isAllowed = verdicts.length > 0 && verdicts.every((it) => it.writeRefused || it.rule === 'manifest');
  const canLook = identity === 'made-up' && id !== undefined;

  // An error with no sign of a request is the provider's own complaint, as about an argument.
  const showsRequest = (it: Verdict) =>
    it.writeMayHaveLanded || it.answerLost || (!isHarmless && it.status !== undefined);
  const gotPastCheck = verdicts.some((it) => !it.inExistenceCheck && it.class !== 'exists');
  return {
    result,
    identity,
    next: isHarmless || isAllowed ? 'repeat' : canLook ? 'look' : 'stop',
    id,
    mayRemain: result === 'unknown' ? verdicts.some(showsRequest) : result !== 'refused',
    foundNothing: gotPastCheck && checksForExisting(change),
    explainsLeftover: !['refused', 'interrupted', 'unknown'].includes(result),
    mayKeepLeftover: result === 'succeeded' || result === 'unanswered',
    whyNotDeleteLeftover: whyNotDeleteLeftover(change, result, policy),
    whyNotDeleteTainted: whyMayBeOlder(change, policy) ?? whyMayBeAnothers(change, result),
  };
}

/** Of several errors, the one that leaves the most doubt decides. */
const BY_DOUBT: readonly WriteResult[] = [
  'unknown',
  'unanswered',
  'unfinished',
  'failed',
  'succeeded',
  'refused',
];

function resultOf(verdicts: Verdict[]): WriteResult {
  const results = verdicts.map((it): WriteResult => {
    if (it.writeRefused) return 'refused';
    if (it.writeSucceeded || it.fromProvisioner) return 'succeeded';
    if (it.operationFailed) return 'failed';
    // A read that fails may be one before the write, and then an object that turns up is not from this run.
    if (!it.writeSent) return 'unknown';
    if (it.answerLost) return 'unanswered';
    return it.writeMayHaveLanded ? 'unfinished' : 'unknown';
  });
  return BY_DOUBT.find((result) => results.includes(result)) ?? 'interrupted';
}

function whyNotDeleteLeftover(
  change: FailedWrite['change'],
  result: WriteResult,
  policy: DeletePolicy,
): string | undefined {
  if (result === 'unanswered') return 'an object is never deleted after a lost answer';
  const holdsData = whyMayHoldData(change, policy);
  // An object whose create Azure failed has never held any data. A list in the manifest still has the last word.
  if (holdsData && result === 'failed' && !policy.replaceable) return whyMayBeOlder(change, policy);
  return holdsData;
}

/** State can hold an id at which this run has made nothing, and at which someone else has made an object. */
function whyMayBeAnothers({ address, before, after }: FailedWrite['change'], result: WriteResult) {
  // After any error, azapi saves whatever it finds at the id.
  if (address.type === 'azapi_resource' && result === 'refused')
    return 'Azure refused that create, so someone else may have made the object';
  // With `persist_id_on_create_before_polling_for_completion`, azurerm saves the id of an operation that leaves nothing.
  const name = result === 'failed' ? differingName(before, after) : undefined;
  return name && `its ${name} is not the one that this run wrote`;
}
