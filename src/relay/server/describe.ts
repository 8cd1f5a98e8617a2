// Reads from a request what the relay needs: its resource type, its action, its likely addresses and its lanes.
import { seatsOf } from '../../lanes/seats.js';
import { writeOnly } from '../../secrets/provider-values.js';
import { hasUnknown, memberOf, textOf } from '../../terraform/values.js';
import type { StartedSteps } from '../decide/addresses.js';
import { parentsIn } from '../../lanes/learn.js';
import { actionOf, mayRepeat } from '../decide/repeat.js';
import type { Call } from '../decide/traffic.js';
import { messageOf, type GrpcRequest } from '../protocol/grpc.js';
import { FIELD, textAt } from '../protocol/messages.js';
import { valueIn } from '../protocol/values.js';
import type { Expected } from '../types.js';

export interface Described extends Omit<Call, 'throttle'> {
  /** Whether it is for a resource or a data source, as one of `FIELD.schemas`. */
  kind: number;
  /** The plan's `after_sensitive` for each of its addresses. */
  marks: unknown[];
  /** The protobuf fields of the request that have the resource's values. */
  valueFields: number[];
  /** The protobuf field of the answer that has the diagnostics. */
  errorField: number;
  /** Called only after an error. Decoding the values of thousands of successful reads would be slow. */
  failed(answer: Uint8Array): {
    addresses: string[];
    mayRepeat: boolean;
    secrets: unknown[];
    values?: unknown;
  };
}

/** The result has no addresses if Terraform has printed no `apply_start` for such a write. */
export function describeWrite(
  message: Uint8Array,
  steps: StartedSteps,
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
  steps: StartedSteps,
  configuration?: GrpcRequest,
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
      // A provider whose host is not known until apply fails on every try. azstage defers its resources instead.
      mayRepeat: !configuration || !hasUnknown(valueIn(messageOf(configuration), FIELD.providerConfig)),
      secrets: [],
      values: valueIn(message, prior),
    }),
  };
}
