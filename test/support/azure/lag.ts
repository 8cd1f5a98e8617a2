// Errors that pass only because of something else that the same run writes or deletes.
import { setTimeout as sleep } from 'node:timers/promises';
import { matches, nameOf, refusal, type Call, type Match } from './call.js';
import { answer, refusedWrite } from './faults.js';
import { client } from './ids.js';
import type { Fault } from './simulator.js';

/** Answers as the services of these tests do, where the simulator's general answer does not suit the provider. */
export const services = (host: string): Fault => ({
  intercept({ method, id, body }, arm) {
    if (/\/deletedWorkspaces$/i.test(id)) return { status: 200, body: { value: [] } };
    if (/\/roleDefinitions\//i.test(id))
      return { status: 200, body: { id, properties: { roleName: 'Owner' } } };
    if (id === '/operations/done') return { status: 200, body: { status: 'Succeeded' } };
    if (method !== 'PUT' || !/\/flexibleServers\/[^/]+$/i.test(id)) return undefined;
    arm.put(id, body, 'Succeeded');
    return {
      status: 202,
      headers: { 'Azure-AsyncOperation': `https://${host}/operations/done`, 'Retry-After': '0' },
    };
  },
});

/** The first deletes of a subnet are refused, because `blocker` uses it. */
export const subnetInUse = (subnet: string, blocker: string, times: number) =>
  answer(
    ({ method, id }: Call) => method === 'DELETE' && matches(nameOf(subnet), id),
    () =>
      refusal(400, {
        code: 'InUseSubnetCannotBeDeleted',
        message:
          `Subnet ${nameOf(subnet)} is in use by ${blocker} and cannot be deleted. In order to delete the ` +
          'subnet, delete all the resources within the subnet. See aka.ms/deletesubnet.',
      }),
    { times },
  );

export const workspaceNotFound = (on: Match, times: number) =>
  refusedWrite(on, 400, { code: 'BadRequest', message: 'The workspace could not be found' }, { times });

export function notAuthorized(id: string, times: number): Fault {
  const message =
    `The client '${client}' with object id '${client}' does not have authorization to perform action ` +
    `'write' over scope '${id}' or the scope is invalid.`;
  return refusedWrite(nameOf(id), 403, { code: 'AuthorizationFailed', message }, { times });
}

/**
 * Writes to `second` get a plain 400 until `first` has been created, or for ever with `lasting`.
 * That create goes on for a while after the first refusal, so the two overlap on any machine.
 */
export function needsSibling(second: Match, first: Match, { lasting = false } = {}): Fault {
  let refuse!: () => void;
  const refused = new Promise<void>((resolve) => (refuse = resolve));
  return {
    alter(operation) {
      if (matches(first, operation.id)) operation.holds.push(refused.then(() => sleep(1500)));
    },
    intercept({ kind, id }, arm) {
      if (kind !== 'write' || !matches(second, id)) return undefined;
      if (!lasting && arm.operations.some((it) => matches(first, it.id) && !it.running)) return undefined;
      refuse();
      return refusal(400, { code: 'BadRequest', message: 'The request cannot be processed.' });
    },
  };
}
