// What the relay makes of one request, and of the answers to it.
import { seatsOf } from '../../lanes/seats.js';
import { writeOnly } from '../../secrets/provider-values.js';
import { hasUnknown, memberOf, textOf } from '../../terraform/values.js';
import type { Steps } from '../decide/addresses.js';
import { parentsIn } from '../../lanes/learn.js';
import { actionOf, mayRepeat } from '../decide/repeat.js';
import type { Call } from '../decide/traffic.js';
import { messageOf, type Request } from '../protocol/grpc.js';
import { FIELD, textAt } from '../protocol/messages.js';
import { valueIn } from '../protocol/values.js';
import type { Expected } from '../types.js';

export interface Described extends Omit<Call, 'throttle'> {
  /** One of `FIELD.schemas`. */
  kind: number;
  marks: unknown[];
  /** The fields of the request that hold values, and that of the answer which holds errors. */
  valueFields: number[];
  errorField: number;
  /** What is worked out only once it has failed, since thousands of reads never do. */
  failed(answer: Uint8Array): {
    addresses: string[];
    mayRepeat: boolean;
    secrets: unknown[];
    values?: unknown;
  };
}

/** It has no addresses if Terraform has not said that it starts such a write. */
export function describeWrite(
  message: Uint8Array,
  steps: Steps,
  expected: ReadonlyMap<string, Expected>,
): Described {
  const { type: typeField, prior, planned, config } = FIELD.request;
  const [type, before, after] = [
    textAt(message, typeField),
    valueIn(message, prior),
    valueIn(message, planned),
  ];
  const action = actionOf(before, after);
  const addresses = steps.claim(action, type, before, after);
  const changes = addresses.flatMap((address) => expected.get(address) ?? []);
  const own = [
    ...new Map(changes.flatMap(({ lanes }) => lanes).map((it) => [JSON.stringify(it), it])).values(),
  ];
  const sides = [before, after].filter((it) => it !== null);
  return {
    type,
    action,
    addresses,
    seats: sides.flatMap((side) => seatsOf(type, side, own)),
    parents: parentsIn(after ?? before),
    collisions: 0,
    kind: FIELD.schemas.resource,
    marks: changes.map(({ sensitive }) => sensitive),
    valueFields: [planned, config],
    errorField: FIELD.writeDiagnostics,
    failed: (answer) => ({
      addresses,
      mayRepeat: mayRepeat(action, before, valueIn(answer, FIELD.state)),
      secrets: writeOnly(valueIn(message, config), after),
    }),
  };
}

export function describeRead(
  message: Uint8Array,
  isData: boolean,
  steps: Steps,
  configuration?: Request,
): Described {
  const { type: typeField, prior } = FIELD.request;
  const type = textAt(message, typeField);
  let addresses: string[] | undefined;
  return {
    type,
    action: 'read',
    addresses: [],
    seats: [],
    parents: [],
    collisions: 0,
    kind: isData ? FIELD.schemas.data : FIELD.schemas.resource,
    marks: [],
    valueFields: [prior],
    errorField: FIELD.readDiagnostics,
    failed: () => ({
      addresses: (addresses ??= steps.reading(
        isData ? 'read' : 'refresh',
        type,
        textOf(memberOf(valueIn(message, prior), 'id')),
      )),
      // A provider whose settings are not all known yet is talking to the wrong place. Its blocks are deferred.
      mayRepeat: !configuration || !hasUnknown(valueIn(messageOf(configuration), FIELD.providerConfig)),
      secrets: [],
      values: valueIn(message, prior),
    }),
  };
}
