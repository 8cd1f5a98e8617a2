// Which writes an error names. This holds for any error, whatever its wording.
import { typeOf } from '../parse/address.js';
import { IN_USE } from '../rules/phrases.js';
import type { RecentWrite, Written } from '../types.js';
import { isAzureId, isResourceId, isWithin, kindIn, nameIn } from './azure-id.js';
import { ownsObject, isRemote } from './missing.js';
import { type Evidence, type Prerequisite, asExplanation } from './prerequisite.js';
import { namesOf } from './resource.js';

/** The scope of a management lock that the write removed. Azure's refusal names the scope and not the lock. */
export const lockedBy = ({ id = '', action }: Written): string | undefined =>
  action === 'delete' ? /^(.*)\/providers\/microsoft\.authorization\/locks\/[^/]+$/.exec(id)?.[1] : undefined;

/** A name such as `main` is also a word, so it counts only in quotes or after its kind: "subnet main". */
function saysName(write: RecentWrite, name: string, { said }: Evidence): boolean {
  if (said.names.has(name)) return true;
  const before = said.words.get(name);
  if (before === undefined) return false;
  if (/[a-z].*[\d_.-]/.test(name)) return true;
  const kind = `${typeOf(write.address)} ${kindIn(write.id ?? '')}`;
  return [...before].some(
    (word) => word.length > 1 && (kind.includes(`_${word} `) || kind.endsWith(`${word}s`)),
  );
}

/** The ids in the error, but for that of the failed resource, which nearly every error gives. */
function otherIds({ said, target }: Evidence): string[] {
  // A create has no id yet. Something that it refers to can have the same name.
  const isOwn = (id: string) =>
    target.id === undefined
      ? namesOf(target).includes(nameIn(id)) && !target.refs.includes(id)
      : isWithin(id, target.id);
  return said.ids.filter((id) => id.includes('microsoft.') && !isOwn(id));
}

function isNamed(write: RecentWrite, evidence: Evidence): boolean {
  const { said, target } = evidence;
  const locked = lockedBy(write);
  if (locked !== undefined) return said.ids.includes(locked);
  // Errors name their resource group whatever they are about, and `isRemote` leaves a group out.
  if (!isRemote(write, evidence) || write.address === target.address) return false;
  if (
    otherIds(evidence).some(
      (id) => ownsObject(write, id) || (!write.id && namesOf(write).includes(nameIn(id))),
    )
  )
    return true;
  const own = namesOf(target);
  return namesOf(write).some((name) => !own.includes(name) && saysName(write, name, evidence));
}

/** The writes that end a use of the object. None if the error also names a user that the run has left alone. */
function freeing(writes: RecentWrite[], evidence: Evidence): RecentWrite[] {
  const { target } = evidence;
  const wanted = otherIds(evidence).filter((id) => target.refs.includes(id) || isWithin(target.id ?? '', id));
  const stillUses = ({ action, refs }: RecentWrite) =>
    action !== 'delete' &&
    refs.some((ref) => wanted.includes(ref) || (target.id && isWithin(ref, target.id)));
  const gone = writes.filter((it) => it.action !== 'create' && it.id !== target.id && !stillUses(it));
  const users = otherIds(evidence).filter((id) => !wanted.includes(id));
  return users.every((id) => gone.some((it) => ownsObject(it, id))) ? gone : [];
}

/** The provider checks its arguments before it calls anything: `expected name to ...`, `parsing "/subscriptions/...`. */
const NOT_SENT = /^(?:expected \S{1,200} to |parsing <name>|can ?not parse )/;

export const MENTIONED: Prerequisite = {
  what: 'created, updated or deleted something that the error names',
  find(evidence) {
    const { error, action, writes } = evidence;
    const isAnswered = error.status !== undefined || error.faults.length > 0;
    // A script prints names all the time, and an error in a plan that no service gave is in the configuration.
    if (error.fromProvisioner || (!isAnswered && (action === 'read' || NOT_SENT.test(error.answer))))
      return undefined;
    const named = writes.filter((it) => isNamed(it, evidence));
    return asExplanation(IN_USE.test(error.answer) ? freeing(named, evidence) : named);
  },
};

function heldTheName(write: RecentWrite, { said, target }: Evidence): boolean {
  if (write.action !== 'delete') return false;
  const ids = said.ids.filter(isResourceId);
  if (isAzureId(write.id) && ids.length > 0) return ids.includes(write.id ?? '');
  if (typeOf(write.address) !== typeOf(target.address)) return false;
  // A role assignment gets a new name each time, and clashes with its predecessor by its other values.
  const names = namesOf(target);
  return names.length === 0
    ? write.address === target.address
    : names.some((it) => namesOf(write).includes(it));
}

export const FREED: Prerequisite = {
  what: 'deleted the object that had this name',
  find(evidence) {
    const { action, earlier, writes } = evidence;
    // After a create that failed in another way, what exists may be that create's leftover.
    const isFirst = earlier.every((it) => it.rule === 'name-not-freed-yet' || it.class === 'throttling');
    return action === 'create' && isFirst
      ? asExplanation(writes.filter((it) => heldTheName(it, evidence)))
      : undefined;
  },
};
