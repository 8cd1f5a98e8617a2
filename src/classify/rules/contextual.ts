// Rules that ask what the run has done. They are tried on an error that its text alone would not get retried.
import { ATTEMPTS_IF_WEAKLY_EXPLAINED } from '../classes.js';
import { ACCESS } from '../context/access.js';
import { MISSING } from '../context/missing.js';
import { FREED, MENTIONED } from '../context/named.js';
import { NEW_REFERENCE } from '../context/no-reason.js';
import { RELEASED } from '../context/released.js';
import { SIBLING } from '../context/sibling.js';
import { REJECTED } from './fallbacks.js';
import { DENIED, IN_USE, NOT_FOUND, TAKEN } from './phrases.js';
import type { Rule, RuleTable } from './rule.js';

/** A timeout reads the same for a create and an update. Only the run knows that it was a create. */
export const TIMED_OUT: Rule = {
  id: 'create-timed-out',
  class: 'server',
  action: 'create',
  phases: ['polling'],
  // `Client.Timeout` is one request's limit, not the resource's.
  says: /context deadline exceeded(?! \(Client\.Timeout)|timeout while waiting for state/,
  retries: 1,
  advice:
    "The create outlasted the resource's `timeouts`, and Azure may still finish it. Another attempt finds what it left.",
  sample: 'creating Route (Name: "egress"): polling after CreateOrUpdate: context deadline exceeded',
};

/** Likewise. A failed update or delete of this kind is not retried, since its object is in use. */
export const FAILED_WITHOUT_REASON: Rule = {
  id: 'create-failed-without-reason',
  class: 'server',
  action: 'create',
  phases: ['polling'],
  uncoded: true,
  says: /Message(?:=|: ?)"(?:The )?(?:\w{1,20} ){0,2}operation (?:has )?failed\.?"|: polling failed$/i,
  retries: 1,
  advice: "Azure failed the create and gave no reason. The resource's Activity Log may have one.",
  sample:
    'creating Cache (Name: "crates"): polling after Create: polling failed: the Azure API returned the following error: Status: "Failed" Code: "" Message: "The operation failed."',
};

/** This one goes by the updates that the run has yet to apply, and not by its writes. */
export const USED_UNTIL_UPDATE: Rule = {
  id: 'used-until-update',
  class: 'ordering',
  action: 'delete',
  advice: 'An update in the same plan stops using the object, so the delete has to follow that update.',
  sample: 'Status=400 Code="InUseOrchardCannotBeDeleted" Message="The orchard is in use by a ladder."',
};

/** For an error whose own rule has neither `onlyAfter` nor `explainedBy`. Each looks for one kind of complaint. */
export const BY_COMPLAINT: readonly Rule[] = [
  {
    id: 'not-released-yet',
    class: 'propagation',
    onlyAfter: RELEASED,
    says: IN_USE,
    advice: 'Detach or delete what the message names.',
    sample: 'Status=400 Code="InUseOrchardCannotBeDeleted" Message="The orchard is in use."',
  },
  {
    id: 'not-visible-yet',
    class: 'propagation',
    onlyAfter: MISSING,
    says: NOT_FOUND,
    advice: 'Check the name and the subscription of what is missing.',
    sample: 'Status=400 Code="BadRequest" Message="The workspace could not be found."',
  },
  {
    id: 'not-granted-yet',
    class: 'propagation',
    onlyAfter: ACCESS,
    says: DENIED,
    advice: 'Check the roles of the identity that the message names.',
    sample: 'Status=400 Code="BadRequest" Message="The picker has no access to the orchard."',
  },
  {
    id: 'invalid-without-reason',
    class: 'propagation',
    onlyAfter: NEW_REFERENCE,
    says: /(?:is|was) (?:invalid|not valid)/,
    advice: "The provider left out the service's reason. TF_LOG=DEBUG shows the whole answer.",
    sample: 'unexpected status 400 (400 Bad Request) with error: InvalidPayload: The request is invalid.',
  },
];

/** For any error that names a recent write. The `explainedBy` of the error's own rule limits which writes count. */
export const BY_NAME: readonly Rule[] = [
  {
    id: 'name-not-freed-yet',
    class: 'propagation',
    onlyAfter: FREED,
    says: TAKEN,
    explainsFor: ATTEMPTS_IF_WEAKLY_EXPLAINED,
    advice: 'Choose another name, or run again later.',
    sample: `Status=400 Code="BadRequest" Message="The name 'south' is taken."`,
  },
  {
    id: 'names-recent-write',
    class: 'propagation',
    onlyAfter: MENTIONED,
    explainsFor: ATTEMPTS_IF_WEAKLY_EXPLAINED,
    advice: 'Change what the message names.',
    sample: `Status=400 Code="BadRequest" Message="Orchard 'south' takes no trees."`,
  },
];

export const BESIDE_SIBLING: Rule = {
  id: 'sibling-in-flight',
  class: 'propagation',
  onlyAfter: SIBLING,
  status: [400, 409],
  unless: IN_USE,
  // A code such as InvalidPortRange says what is wrong, and no other write changes that.
  unlessCode: new RegExp(`^(?!Validation).{0,120}(?:${REJECTED.codeLike?.source})`, 'i'),
  retries: 1,
  advice: 'Change what the message names. If one of the two needs the other, add a `depends_on`.',
  sample: 'unexpected status 400 (400 Bad Request) with error: BadRequest: The request cannot be served.',
};

export const CONTEXTUAL: RuleTable = {
  title: 'Errors that the run itself explains',
  rules: [TIMED_OUT, FAILED_WITHOUT_REASON, USED_UNTIL_UPDATE, ...BY_COMPLAINT, ...BY_NAME, BESIDE_SIBLING],
};
