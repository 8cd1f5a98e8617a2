// The stand-in's answers to Terraform.
import {
  failure,
  pack,
  replacedBy,
  schemasOf,
  unknown,
  unpack,
  UpgradeResourceState,
} from '../plugin/values.js';
import { dataSources, provider, resources } from './types.js';
import { Workspace } from './workspace.js';

const label = "From azstage's stand-in for the Databricks provider.";

const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));

/** Words a failure as the real provider does, and then leaves the value as it was. */
async function attempt(verb, type, unchanged, work) {
  try {
    return { value: pack(await work()) };
  } catch (error) {
    const summary = `cannot ${verb} ${type.replace('databricks_', '').replaceAll('_', ' ')}: ${error.message}`;
    return { value: unchanged, diagnostics: failure(summary, label) };
  }
}

let workspace;

export const methods = {
  GetProviderSchema: () => schemasOf({ provider, resources, dataSources }, label),
  UpgradeResourceState,

  ConfigureProvider({ value }) {
    workspace = new Workspace(unpack(value).host);
    return {};
  },

  ReadDataSource: ({ type, value }) =>
    attempt('read', type, value, async () => {
      const config = unpack(value);
      return { ...config, id: await dataSources[type].findId(config, workspace) };
    }),

  ReadResource: ({ type, value }) =>
    attempt('read', type, value, async () => {
      const { api, idField, attributes } = resources[type];
      const { id } = unpack(value);
      try {
        const found = await workspace.get(`${api}/get`, { [idField]: id });
        return { ...mapValues(attributes, (_, name) => found[name] ?? null), id };
      } catch (error) {
        if (error.status === 404) return null;
        throw error;
      }
    }),

  PlanResourceChange({ type, ...change }) {
    const [before, after] = [unpack(change.before), unpack(change.after)];
    if (!before || !after) return { value: pack(after && { ...after, id: unknown }) };
    const changed = resources[type].replacedBy.filter((name) => before[name] !== after[name]);
    return { value: change.after, requiresReplace: replacedBy(changed) };
  },

  ApplyResourceChange({ type, ...change }) {
    const { api, idField } = resources[type];
    const [before, after] = [unpack(change.before), unpack(change.after)];
    const verb = !before ? 'create' : after ? 'update' : 'delete';
    return attempt(verb, type, change.before, async () => {
      const body = { ...after, id: undefined, ...(before && { [idField]: before.id }) };
      const written = await workspace.post(`${api}/${verb === 'update' ? 'edit' : verb}`, body);
      return after && { ...after, id: written[idField] };
    });
  },
};
