// Some services refuse a request with nothing but "it is invalid" while something that it refers to is still new.
import { typeOf } from '../parse/address.js';
import { isRemote } from './missing.js';
import { type Evidence, type Prerequisite, asExplanation } from './prerequisite.js';

const CALLED_INVALID = /^(?:the |an? )?([a-z ]{1,60}) (?:is|was) (?:invalid|not valid)\.?$/;
const REQUEST = /^(?:(?:request )?(?:payload|body|content)|request|input|resource)$/;

/** "The sku is invalid" gives a reason. "Data collection rule is invalid", said of such a rule, gives none. */
function givesNoReason({ said, target }: Evidence): boolean {
  const subject = CALLED_INVALID.exec(said.message)?.[1];
  if (subject === undefined) return false;
  return REQUEST.test(subject) || `${typeOf(target.address)}`.endsWith(`_${subject.replaceAll(' ', '_')}`);
}

export const NEW_REFERENCE: Prerequisite = {
  what: 'created something that the resource refers to, and the error gives no reason',
  find(evidence) {
    if (evidence.action === 'delete' || !givesNoReason(evidence)) return undefined;
    const { writes, target } = evidence;
    const created = writes.filter((it) => it.action === 'create' && isRemote(it, evidence));
    return asExplanation(
      created.filter(({ id = '' }) => target.refs.includes(id)),
      true,
    );
  },
};
