// The few fields of Terraform's plugin protocol that the relay reads. Versions 5 and 6 number them alike.
import { PbfReader, PbfWriter } from 'pbf';
import type { Diagnostic } from '../../terraform/diagnostic.js';

export const FIELD = {
  request: { type: 1, prior: 2, planned: 3, config: 4 },
  /** In the answer to a write, a refresh or a data source. */
  state: 1,
  writeDiagnostics: 3,
  /** Set in the answer to a write by providers that are built on the older plugin SDK, as most of azurerm is. */
  legacyTypeSystem: 4,
  readDiagnostics: 2,
  providerConfig: 2,
  ephemeralResult: 3,
  /** In a message of go-plugin's stream of what a provider prints. */
  printed: 2,
  schemas: { resource: 2, data: 3, ephemeral: 8 },
};
const CAPABILITIES = { field: 6, schemaOptional: 2 };
const DIAGNOSTIC = { severity: 1, summary: 2, detail: 3, error: 1 };
const SCHEMA = { key: 1, entry: 2, block: 2, attributes: 2, blocks: 3, name: 1, sensitive: 7 };
/** Only protocol 6 has nested types. In protocol 5 this field is a boolean, which `bytesAt` ignores. */
const NESTED_TYPE = { field: 10, attributes: 1 };
const WIRE = { varint: 0, bytes: 2 };

function valuesAt<T>(message: Uint8Array, field: number, wire: number, read: (reader: PbfReader) => T): T[] {
  return new PbfReader(message).readFields<T[]>((number, found, reader) => {
    if (number === field && reader.type === wire) found.push(read(reader));
  }, []);
}

export const bytesAt = (message: Uint8Array, field: number): Uint8Array[] =>
  valuesAt(message, field, WIRE.bytes, (reader) => reader.readBytes());

export const textAt = (message: Uint8Array, field: number): string =>
  valuesAt(message, field, WIRE.bytes, (reader) => reader.readString()).at(-1) ?? '';

export const numberAt = (message: Uint8Array, field: number): number =>
  valuesAt(message, field, WIRE.varint, (reader) => reader.readVarint()).at(-1) ?? 0;

export function errorsAt(message: Uint8Array, field: number): Diagnostic[] {
  return bytesAt(message, field)
    .filter((it) => numberAt(it, DIAGNOSTIC.severity) === DIAGNOSTIC.error)
    .map((it) => ({
      severity: 'error',
      summary: textAt(it, DIAGNOSTIC.summary),
      detail: textAt(it, DIAGNOSTIC.detail),
    }));
}

/** The answer to a write that has an error and no object. Terraform keeps what it had in state. */
export function refusedWrite(summary: string, detail: string): Uint8Array {
  const writer = new PbfWriter();
  const diagnostic = () => {
    writer.writeVarintField(DIAGNOSTIC.severity, DIAGNOSTIC.error);
    writer.writeStringField(DIAGNOSTIC.summary, summary);
    writer.writeStringField(DIAGNOSTIC.detail, detail);
  };
  writer.writeMessage(FIELD.writeDiagnostics, diagnostic, undefined);
  return writer.finish();
}

/** The same message without one of its fields. */
export function withoutField(message: Uint8Array, field: number): Uint8Array {
  const reader = new PbfReader(message);
  const kept: Uint8Array[] = [];
  for (let start = 0; reader.pos < reader.length; start = reader.pos) {
    const tag = reader.readVarint();
    reader.skip(tag);
    if (tag >> 3 !== field) kept.push(message.subarray(start, reader.pos));
  }
  return Buffer.concat(kept);
}

/** A provider's schemas, with only these resource types and data sources. The rest of the message is unchanged. */
export function schemasOf(types: ReadonlySet<string>, schemas: Uint8Array): Uint8Array {
  const reader = new PbfReader(schemas);
  const kept: Uint8Array[] = [];
  for (let start = 0; reader.pos < reader.length; start = reader.pos) {
    const tag = reader.readVarint();
    const isEntry = [FIELD.schemas.resource, FIELD.schemas.data].some(
      (it) => tag === ((it << 3) | WIRE.bytes),
    );
    if (!isEntry) reader.skip(tag);
    if (!isEntry || types.has(textAt(reader.readBytes(), SCHEMA.key)))
      kept.push(schemas.subarray(start, reader.pos));
  }
  return Buffer.concat(kept);
}

/** An older provider sets itself up while it gives its schema, so each of its processes has to be asked. */
export function worksWithoutSchemaCall(schemas: Uint8Array): boolean {
  return bytesAt(schemas, CAPABILITIES.field).some((it) => numberAt(it, CAPABILITIES.schemaOptional) === 1);
}

/** The names of a type's sensitive attributes, at any depth. `kind` is one of `FIELD.schemas`. */
export function sensitiveNames(schemas: Uint8Array, kind: number, type: string): Set<string> {
  const ofAttribute = (attribute: Uint8Array): string[] =>
    numberAt(attribute, SCHEMA.sensitive) === 1
      ? [textAt(attribute, SCHEMA.name)]
      : bytesAt(attribute, NESTED_TYPE.field)
          .flatMap((it) => bytesAt(it, NESTED_TYPE.attributes))
          .flatMap(ofAttribute);
  const within = (holder: Uint8Array): string[] =>
    bytesAt(holder, SCHEMA.block).flatMap((block) => [
      ...bytesAt(block, SCHEMA.attributes).flatMap(ofAttribute),
      ...bytesAt(block, SCHEMA.blocks).flatMap(within),
    ]);
  const entries = bytesAt(schemas, kind).filter((it) => textAt(it, SCHEMA.key) === type);
  return new Set(entries.flatMap((it) => bytesAt(it, SCHEMA.entry)).flatMap(within));
}
