// The scriptable provider's answers to Terraform. `scriptable_thing` plans as `terraform_data` does, and lives
// only in state. Whether a call succeeds, and when, is for the test's script to say.
import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import {
  failure,
  pack,
  replacedBy,
  schemasOf,
  unknown,
  unpack,
  UpgradeResourceState,
} from '../plugin/values.js';
import type { ProviderProcess } from './processes.js';
import type { Action, Refusal, Values } from './script.js';

const text = { type: 'string', optional: true };
const anything = { type: 'dynamic', optional: true };
const id = { type: 'string', computed: true };

const thing = {
  id,
  name: text,
  parent: text,
  secret: { ...text, sensitive: true },
  input: anything,
  output: { type: 'dynamic', computed: true },
  triggers_replace: anything,
};

const schemas = schemasOf(
  {
    provider: { attributes: { account: text } },
    resources: { scriptable_thing: { attributes: thing } },
    dataSources: { scriptable_thing: { attributes: { id, name: text } } },
    ephemerals: { scriptable_password: { attributes: { result: id } } },
  },
  "From azstage's scriptable provider for tests.",
);

type Packed = { msgpack: Uint8Array };
type Change = { before: Packed; after: Packed };

interface Steering {
  perform(action: Action, values: Values): Promise<Refusal | undefined>;
  stop(): void;
}

export function methodsOf(process: ProviderProcess, { perform, stop }: Steering) {
  /** `done` is the object as the call leaves it, and `undone` as a refusal does. */
  async function answer(action: Action, values: Values, done: Values | null, undone: Values | null) {
    const refusal = await perform(action, values);
    if (!refusal) return { value: pack(done) };
    return { value: pack(refusal.state ? done : undone), diagnostics: failure(refusal.text, refusal.detail) };
  }

  return {
    GetProviderSchema: () => schemas,
    UpgradeResourceState,
    StopProvider: stop,
    OpenEphemeralResource: () => ({ value: pack({ result: randomUUID() }) }),

    ConfigureProvider({ value }: { value: Packed }) {
      const { account } = unpack(value);
      if (typeof account === 'string') process.account = account;
      process.configured++;
    },

    ImportResourceState({ type, id }: { type: string; id: string }) {
      const empty = Object.fromEntries(Object.keys(thing).map((name) => [name, null]));
      return { objects: [{ type, value: pack({ ...empty, id }) }] };
    },

    ReadResource({ value }: { value: Packed }) {
      const stored = unpack(value);
      return answer('read', stored, stored, stored);
    },

    ReadDataSource({ value }: { value: Packed }) {
      const config = unpack(value);
      return answer('read', config, { ...config, id: `${process.account}/${config.name}` }, null);
    },

    PlanResourceChange(change: Change) {
      const [before, after] = [unpack(change.before), unpack(change.after)];
      if (!after) return { value: change.after };
      const differs = (name: string) => !isDeepStrictEqual(before[name], after[name]);
      const fresh = { ...after, id: unknown, output: after.input && unknown };
      if (!before) return { value: pack(fresh) };
      if (differs('triggers_replace'))
        return { value: pack(fresh), requiresReplace: replacedBy(['triggers_replace']) };
      return { value: differs('input') ? pack({ ...after, output: unknown }) : change.after };
    },

    ApplyResourceChange(change: Change) {
      const [before, after] = [unpack(change.before), unpack(change.after)];
      if (!after) return answer('delete', before, null, before);
      const written = { ...after, id: before?.id ?? randomUUID(), output: after.input };
      return answer(before ? 'update' : 'create', written, written, before);
    },
  };
}
