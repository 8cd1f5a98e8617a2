// The part of Terraform's plugin protocol that the stand-in providers need. Protocols 5 and 6 number these
// fields alike. A message is written as { name: [field number, type] }, and a type in brackets repeats.
import { PbfReader, PbfWriter } from 'pbf';

const value = { msgpack: [1, 'Bytes'], json: [2, 'Bytes'] };
const diagnostics = [{ severity: [1, 'Varint'], summary: [2, 'String'], detail: [3, 'String'] }];

const attribute = {
  name: [1, 'String'],
  type: [2, 'Bytes'],
  required: [4, 'Boolean'],
  optional: [5, 'Boolean'],
  computed: [6, 'Boolean'],
  sensitive: [7, 'Boolean'],
};
const schema = { block: [2, { attributes: [2, [attribute]], description: [4, 'String'] }] };
const schemasByType = [{ type: [1, 'String'], schema: [2, schema] }];
const schemas = {
  provider: [1, schema],
  resources: [2, schemasByType],
  dataSources: [3, schemasByType],
  ephemerals: [8, schemasByType],
};

const subject = { type: [1, 'String'], value: [2, value] };
const stored = { type: [1, 'String'], state: [3, { json: [1, 'Bytes'] }] };
const change = { type: [1, 'String'], before: [2, value], after: [3, value] };

const result = { value: [1, value], diagnostics: [2, diagnostics] };
const planned = { value: [1, value], requiresReplace: [2, [{ steps: [1, [{ attribute: [1, 'String'] }]] }]] };
const applied = { value: [1, value], diagnostics: [3, diagnostics] };
const imported = { objects: [1, [subject]] };

/** The request and the response of each method, by its name in protocol 6. */
export const messages = {
  GetProviderSchema: [{}, schemas],
  ValidateProviderConfig: [{}, {}],
  ValidateResourceConfig: [{}, {}],
  ValidateDataResourceConfig: [{}, {}],
  ConfigureProvider: [{ value: [2, value] }, {}],
  UpgradeResourceState: [stored, result],
  ReadResource: [subject, result],
  ReadDataSource: [subject, result],
  ImportResourceState: [{ type: [1, 'String'], id: [2, 'String'] }, imported],
  PlanResourceChange: [change, planned],
  ApplyResourceChange: [change, applied],
  ValidateEphemeralResourceConfig: [{}, {}],
  OpenEphemeralResource: [{}, { value: [3, value] }],
  CloseEphemeralResource: [{}, {}],
  StopProvider: [{}, {}],
};

/** The methods that protocol 5 calls something else. */
export const renamedSince5 = {
  GetSchema: 'GetProviderSchema',
  PrepareProviderConfig: 'ValidateProviderConfig',
  ValidateResourceTypeConfig: 'ValidateResourceConfig',
  ValidateDataSourceConfig: 'ValidateDataResourceConfig',
  Configure: 'ConfigureProvider',
  Stop: 'StopProvider',
};

/** No request that is read here has a repeated field. */
export function decodeMessage(message, bytes) {
  return new PbfReader(bytes).readFields((number, fields, reader) => {
    const [name, [, type] = []] = Object.entries(message).find(([, [its]]) => its === number) ?? [];
    if (!name) return;
    fields[name] =
      typeof type === 'string' ? reader[`read${type}`]() : decodeMessage(type, reader.readBytes());
  }, {});
}

export function encodeMessage(message, fields) {
  const writer = new PbfWriter();
  for (const [name, [number, declared]] of Object.entries(message)) {
    const [type] = [declared].flat();
    for (const each of [fields[name] ?? []].flat()) {
      if (typeof type === 'string') writer[`write${type}Field`](number, each);
      else writer.writeBytesField(number, encodeMessage(type, each));
    }
  }
  return writer.finish();
}
