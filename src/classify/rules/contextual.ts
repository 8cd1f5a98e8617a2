import { MISSING } from '../context/missing.js';
import { RELEASED } from '../context/released.js';
import { SIBLING } from '../context/sibling.js';
import { OUT_OF_TIME } from '../write.js';
import { REJECTED } from './fallbacks.js';
import { IN_USE, NOT_FOUND } from './phrases.js';
import type { RuleTable } from './rule.js';

/** Tried in order on an error that no rule knows, or that only a `general` rule calls permanent. */
export const CONTEXTUAL: RuleTable = {
  title: 'Errors that the run itself explains',
  rules: [
    {
      id: 'create-timed-out',
      class: 'server',
      action: 'create',
      phases: ['polling'],
      says: OUT_OF_TIME,
      retries: 1,
      advice:
        "The create outlasted the resource's `timeouts`, and Azure may still finish it. Another attempt finds what it left.",
      sample: 'creating Route (Name: "egress"): polling after CreateOrUpdate: context deadline exceeded',
    },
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
    },
  ],
};
