// Terraform's values, schemas and errors, as the messages of a provider carry them.
import { decode, encode, ExtData } from '@msgpack/msgpack';

export const unknown = new ExtData(0, Uint8Array.of(0));

export const unpack = (value) => decode(value.msgpack);
export const pack = (value) => ({ msgpack: encode(value) });

export const failure = (summary, detail) => [{ severity: 1, summary, detail }];

export const replacedBy = (names) => names.map((attribute) => ({ steps: [{ attribute }] }));

/** The answer to GetProviderSchema, from objects that each have `attributes` by name. */
export function schemasOf({ provider, resources, dataSources, ephemerals = {} }, description) {
  const schemaOf = ({ attributes }) => {
    const list = Object.entries(attributes).map(([name, { type, ...flags }]) => ({
      name,
      type: Buffer.from(JSON.stringify(type)),
      ...flags,
    }));
    return { block: { attributes: list, description } };
  };
  const byType = (types) => Object.entries(types).map(([type, it]) => ({ type, schema: schemaOf(it) }));
  return {
    provider: schemaOf(provider),
    resources: byType(resources),
    dataSources: byType(dataSources),
    ephemerals: byType(ephemerals),
  };
}

/** Terraform takes JSON too, and no stand-in has an older schema to upgrade from. */
export const UpgradeResourceState = ({ state }) => ({ value: { json: state.json } });
