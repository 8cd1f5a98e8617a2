// The ways in which a test can make Azure misbehave. Each call gives a fault with its own count.
import { randomUUID } from 'node:crypto';
import { matches, refusal, type AzureError, type Call, type Match, type Reply } from './call.js';
import { insideWorkspace, workspaceError } from './data-plane.js';
import * as errors from './errors.js';
import type { Operation } from './resource-manager.js';
import type { Fault } from './simulator.js';

interface Times {
  /** Default 1. May be Infinity. */
  times?: number;
}

/** Answers the first requests that pass `test` in Azure's place. */
export function answer(test: (call: Call) => boolean, reply: () => Reply, { times = 1 }: Times = {}): Fault {
  return { intercept: (call) => (test(call) && times-- > 0 ? reply() : undefined) };
}

const writeTo = (on: Match) => (call: Call) => call.kind === 'write' && matches(on, call.id);

/** A write is refused outright and changes nothing. The provider itself retries a 429 or 5xx. */
export const refusedWrite = (on: Match, status: number, error: AzureError, options?: Times) =>
  answer(writeTo(on), () => refusal(status, error), options);

interface Failure extends Times {
  error?: AzureError;
  /** Whether a failed create leaves the object behind as `Failed`. Default false. */
  leave?: boolean;
  /** Default any. */
  action?: Operation['action'];
}

/** A write is accepted, and then its operation fails. A delete is refused with a 409 instead. */
export function failedOperation(on: Match, options: Failure = {}): Fault {
  const { error = errors.internalServerError, leave = false, action } = options;
  let { times = 1 } = options;
  return {
    alter(operation) {
      const applies = matches(on, operation.id) && (action ?? operation.action) === operation.action;
      if (applies && !operation.error && times-- > 0) Object.assign(operation, { error, leaves: leave });
    },
  };
}

/** An update fails and the object keeps its old values. */
export const failedUpdate = (on: Match, options?: Failure) =>
  failedOperation(on, { ...options, action: 'update' });

function workspaceOf({ object }: Operation) {
  const links = object.properties?.privateLinkServiceConnections as
    { properties: { privateLinkServiceId: string } }[] | undefined;
  return links?.[0]?.properties.privateLinkServiceId.toLowerCase();
}

/**
 * Of overlapping writes to one workspace's private endpoints, only the first succeeds.
 * Each lasts at least `overlapMs`, so that writes started together overlap on a busy machine too.
 */
export const parentContention = ({ overlapMs = 1000 } = {}): Fault => ({
  alter(operation, arm) {
    const parent = workspaceOf(operation);
    if (!parent) return;
    operation.duration = Math.max(operation.duration, overlapMs);
    if (arm.operations.some((other) => other.running && workspaceOf(other) === parent)) {
      Object.assign(operation, { error: errors.concurrentUpdate, leaves: true });
    }
  },
});

/** Someone else is writing to the network of that name, so writes to its subnets and peerings are refused. */
export const outsideWriter = (network: string, options?: Times) =>
  answer(
    writeTo(new RegExp(`/virtualNetworks/${network}/`, 'i')),
    () => refusal(409, errors.anotherOperation()),
    options,
  );

/**
 * Reads of an object fail with a 503. The provider repeats a failed read, so `times` counts Terraform runs.
 * For an object that is not in state, the only read is the check that comes before its create.
 */
export function failedExistenceCheck(on: Match, { times = 1 }: Times = {}): Fault {
  const runs = new Set<number>();
  return answer(
    ({ kind, id, signIns }) => kind === 'read' && matches(on, id) && runs.add(signIns).size <= times,
    () => ({ ...refusal(503, errors.serviceUnavailable), headers: { 'Retry-After': '0' } }),
    { times: Infinity },
  );
}

/** A create succeeds, but the read that follows finds nothing. With `leave`, later reads do find it. */
export function notFoundOnReadBack(on: Match, { times = 1, leave = true } = {}): Fault {
  const hidden = new Set<string>();
  return {
    alter({ id, action }) {
      if (action === 'create' && matches(on, id) && times-- > 0) hidden.add(id);
    },
    intercept({ kind, id }, arm) {
      if (kind !== 'read' || !hidden.delete(id)) return undefined;
      if (!leave) arm.remove(id);
      return refusal(404, errors.notFound(id));
    },
  };
}

/** The connection drops before a write has reached Azure. */
export const droppedConnection = (on: Match, options?: Times) =>
  answer(writeTo(on), () => ({ status: 0 }), options);

/** Azure carries a write out, and the connection drops before its answer. */
export function lostAnswer(on: Match, { times = 1 }: Times = {}): Fault {
  return { losesAnswer: (call) => writeTo(on)(call) && times-- > 0 };
}

export const kustoInternalError = (options?: Times) =>
  failedOperation(/\/principalAssignments\//i, { ...options, error: errors.kustoInternalError });

export const occupiedSlot = () => refusedWrite('slotsswap', 409, errors.slotOccupied, { times: Infinity });

/** Every write to a web app is refused, naming one and the same operation. */
export const stuckWebApp = () =>
  refusedWrite(/\/Microsoft\.Web\/sites\//i, 409, errors.siteBusy(randomUUID()), { times: Infinity });

/** Keeps matching operations in progress until `release()`. `reached` settles when the first one starts. */
export function heldWrite(on: Match) {
  let arrive: () => void;
  let release!: () => void;
  const reached = new Promise<void>((resolve) => (arrive = resolve));
  const released = new Promise<void>((resolve) => (release = resolve));
  let isHeld = false;
  const alter = (operation: Operation) => {
    if (!matches(on, operation.id)) return;
    operation.holds.push(released);
    isHeld = true;
  };
  // Only a poll shows that the provider has had the answer to its write.
  const intercept: Fault['intercept'] = ({ kind }) => void (isHeld && kind === 'poll' && arrive());
  return { alter, intercept, reached, release };
}

/** A new workspace refuses its first writes. */
export const warmUp = (options?: Times) =>
  answer(
    ({ kind, id }) => kind === 'write' && insideWorkspace(id) !== undefined,
    () => workspaceError(400, errors.warmingUp),
    options,
  );

/** A workspace's `/login.html` answers with these statuses in turn, and with 200 after them. */
export function flappingPage(statuses: number[]): Fault {
  const rest = [...statuses];
  return answer(
    ({ id }) => matches('login.html', id),
    () => ({ status: rest.shift() ?? 200, body: '' }),
    { times: statuses.length },
  );
}

/** After each write, the next `reads` reads of the object find nothing, as when they reach another region. */
export function staleReads(on: Match, { reads = 1, times = Infinity } = {}): Fault {
  let left = 0;
  return {
    alter({ id, action }) {
      if (matches(on, id)) left = action !== 'delete' && times-- > 0 ? reads : 0;
    },
    intercept: ({ kind, id }) =>
      kind === 'read' && matches(on, id) && left-- > 0 ? refusal(404, errors.notFound(id)) : undefined,
  };
}

/**
 * A write outlasts the provider's timeout, and Azure finishes it when the object is next read.
 * Give the resource a short `timeouts` block.
 */
export function slowWrite(on: Match, { times = 1 }: Times = {}): Fault {
  let finish: (() => void) | undefined;
  return {
    alter({ id, action, holds }) {
      if (action !== 'delete' && matches(on, id) && times-- > 0)
        holds.push(new Promise<void>((resolve) => (finish = resolve)));
    },
    intercept: ({ kind, id }) => void (kind === 'read' && matches(on, id) && finish?.()),
  };
}
