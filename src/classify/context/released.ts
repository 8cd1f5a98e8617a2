// Which writes can explain an "in use": Azure lets go of a subnet only some time after its user is deleted.
import type { RecentWrite } from '../types.js';
import { isAzureId, isResourceId, isWithin, kindIn, nameIn, serviceIn } from './azure-id.js';
import { ownsObject } from './missing.js';
import { type Evidence, type Prerequisite, asExplanation } from './prerequisite.js';
import { namesOf } from './resource.js';

/** A service marks a subnet that it uses with one of these. They do not name the resource that is behind them. */
const LINK = /^(?:serviceassociation|resourcenavigation)links$/;
const SERVICE = /(?<=delegation".{0,400}"|^)microsoft\.\w+/g;

/** Whether the write ended a use of the target. */
export function letGo(write: RecentWrite, { target }: Evidence): boolean {
  const { id = '' } = target;
  const used = id !== '' && write.old.refs.some((ref) => isWithin(ref, id));
  if (write.action === 'update') return used && !write.refs.some((ref) => isWithin(ref, id));
  return write.action === 'delete' && (used || write.relation === 'dependent');
}

function wasBehind(write: RecentWrite, blocker: string, evidence: Evidence): boolean {
  const { id = '', values } = evidence.target;
  // An association has the id of the subnet that it is for.
  if (write.id === id) return false;
  if (write.action === 'delete' && ownsObject(write, blocker)) return true;
  if (!letGo(write, evidence)) return false;
  if (write.action === 'update' && !LINK.test(kindIn(blocker))) return ownsObject(write, blocker);
  if (!isResourceId(write.id) || isWithin(write.id ?? '', id)) return false;
  if (LINK.test(kindIn(blocker))) {
    // A subnet is delegated to one service, and the link is that service's.
    const delegation = JSON.stringify({ delegation: values.delegation }).toLowerCase();
    const services: string[] = nameIn(blocker).match(SERVICE) ?? delegation.match(SERVICE) ?? [];
    const service = serviceIn(write.id ?? '') ?? '';
    return services.length > 0 ? services.includes(service) : service !== 'microsoft.network';
  }
  // Azure makes a network interface for a private endpoint, and state records its id.
  return write.old.refs.some((ref) => isResourceId(ref) && !isWithin(id, ref) && isWithin(blocker, ref));
}

export const RELEASED: Prerequisite = {
  what: 'deleted or detached whatever the error says is using it',
  find(evidence) {
    const { said, target, writes, action } = evidence;
    if (action === 'create' || action === 'read') return undefined;
    const isTarget = (id: string) =>
      target.id === undefined
        ? said.around.has(nameIn(id))
        : isWithin(target.id, id) || target.id.endsWith(id);
    const blockers = said.ids.filter((id) => !isTarget(id));
    if (blockers.length === 0) {
      const users = writes.filter((it) => letGo(it, evidence) && it.id !== target.id);
      const named = users.filter((it) => namesOf(it).some((name) => said.names.has(name)));
      return (
        asExplanation(named) ??
        asExplanation(
          users.filter((it) => isAzureId(it.id) === isAzureId(target.id)),
          true,
        )
      );
    }
    // One blocker that the run knows nothing of will still be there later.
    const behind = blockers.map((blocker) => writes.filter((it) => wasBehind(it, blocker, evidence)));
    return behind.every((found) => found.length > 0) ? asExplanation([...new Set(behind.flat())]) : undefined;
  },
};
