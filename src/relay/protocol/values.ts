// Resources' values as they travel between Terraform and a provider.
import { decode, ExtData } from '@msgpack/msgpack';
import { isRecord, UNKNOWN } from '../../terraform/values.js';
import { bytesAt, textAt } from './messages.js';

const ENCODING = { msgpack: 1, json: 2 };

/** The value in a field of a message, in the shape that a plan gives it. Null if there is none. */
export function valueIn(message: Uint8Array, field: number): unknown {
  const value = bytesAt(message, field).at(-1) ?? new Uint8Array();
  const packed = bytesAt(value, ENCODING.msgpack).at(-1);
  // The decoder refuses the key `__proto__`, which is a valid key of a map in Terraform.
  if (packed?.length) return plain(decode(renamed(packed)));
  return JSON.parse(textAt(value, ENCODING.json) || 'null');
}

/** Spells `__proto__` in capitals, in a copy. The provider still gets the original bytes. */
function renamed(packed: Uint8Array): Uint8Array {
  const bytes = Buffer.from(packed.buffer, packed.byteOffset, packed.length);
  if (!bytes.includes('__proto__')) return packed;
  return Buffer.from(bytes.toString('latin1').replaceAll('__proto__', '__PROTO__'), 'latin1');
}

function plain(value: unknown): unknown {
  if (value instanceof ExtData) return UNKNOWN;
  // An attribute of any type, such as the `body` of an azapi resource, comes as its type and its value.
  if (Array.isArray(value)) return value[0] instanceof Uint8Array ? plain(value[1]) : value.map(plain);
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([name, member]) => [name, plain(member)]));
}
