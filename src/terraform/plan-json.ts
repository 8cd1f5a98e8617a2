// Reads what `show -json` prints.
import { addressOf, withoutKeys } from './address.js';
import { unknownToAzstage } from './diagnostic.js';
import { doesSomething, type ChangeAction, type Change, type Plan } from './plan.js';
import { markedParts, parseJson, withUnknowns } from './values.js';

interface RawChange {
  actions: string[];
  before?: unknown;
  after?: unknown;
  after_unknown?: unknown;
  before_sensitive?: unknown;
  after_sensitive?: unknown;
  replace_paths?: (string | number)[][];
  importing?: { id?: string };
}

interface RawResourceChange {
  address: string;
  type: string;
  previous_address?: string;
  provider_name?: string;
  deposed?: string;
  action_reason?: string;
  change: RawChange;
}

interface RawModule {
  resources?: {
    address: string;
    tainted?: boolean;
    deposed_key?: string;
    depends_on?: string[];
    values?: unknown;
    sensitive_values?: unknown;
  }[];
  child_modules?: RawModule[];
}

interface RawState {
  values?: { root_module?: RawModule };
}

interface RawConfiguration {
  variables?: Record<string, { sensitive?: boolean }>;
  resources?: { address: string; type: string; provisioners?: unknown[] }[];
  module_calls?: Record<string, { module?: RawConfiguration }>;
}

interface RawPlan {
  format_version?: string;
  variables?: Record<string, { value: unknown }>;
  resource_changes?: RawResourceChange[];
  resource_drift?: RawResourceChange[];
  output_changes?: Record<string, RawChange>;
  action_invocations?: {
    address: string;
    lifecycle_action_trigger?: { triggering_resource_address: string };
  }[];
  prior_state?: RawState;
  configuration?: { root_module?: RawConfiguration };
}

/** Terraform's lists of actions. Any other is refused: azstage could neither order it nor check it. */
const ACTIONS: Record<string, ChangeAction> = {
  'no-op': 'no-op',
  create: 'create',
  update: 'update',
  delete: 'delete',
  forget: 'forget',
  'delete, create': 'replace',
  'create, delete': 'replace',
  'forget, create': 'replace',
  'create, forget': 'replace',
};

/** Reads the output of `show -json PLANFILE`. */
export const parsePlan = (json: string): Plan => planFrom(parseJson(json));

export function planFrom(parsed: unknown): Plan {
  const raw = parsed as RawPlan;
  if (!/^1\./.test(raw.format_version ?? '1.')) throw unknownToAzstage(`JSON format ${raw.format_version}`);
  const entries = raw.resource_changes ?? [];
  const drift = raw.resource_drift ?? [];
  const outputs = Object.entries(raw.output_changes ?? {});
  const variables = Object.entries(raw.variables ?? {});
  const configured = raw.configuration?.root_module;
  const declared = configured?.variables ?? {};
  const state = resourcesIn(raw.prior_state?.values?.root_module);
  const tainted = new Set(state.filter((it) => it.tainted && !it.deposed_key).map(({ address }) => address));
  // Data sources and, in OpenTofu, ephemeral resources are listed too, with actions of their own.
  const managed = mergeByAddress(
    entries.filter(({ address }) => addressOf(address).managed),
    tainted,
  );
  return {
    changes: managed.filter(doesSomething),
    unchanged: managed.filter((change) => !doesSomething(change)).map(({ address }) => address),
    reads: entries
      .filter(({ change }) => change.actions[0] === 'read')
      .map(({ address }) => addressOf(address)),
    invocations: (raw.action_invocations ?? []).map(({ address, lifecycle_action_trigger: by }) => ({
      address,
      trigger: by?.triggering_resource_address,
    })),
    provisioned: provisionedIn(configured),
    types: configured && [...new Set([...typesIn(configured), ...entries.map(typeOf)])],
    drifted: drift.map(({ address }) => addressOf(address)),
    state: state.map(({ address, depends_on = [], values }) => ({
      address: addressOf(address),
      dependsOn: depends_on.map(withoutKeys),
      values,
    })),
    variables: Object.fromEntries(variables.map(([name, { value }]) => [name, value])),
    outputs: new Map(
      outputs.map(([name, { after, after_unknown }]) => [name, withUnknowns(after, after_unknown)]),
    ),
    outputsChange: outputs.some(([, { actions }]) => actions[0] !== 'no-op'),

    secrets: [
      ...variables.filter(([name]) => declared[name]?.sensitive).map(([, { value }]) => value),
      ...[...entries, ...drift].flatMap(({ change }) => secretsOf(change)),
      ...outputs.flatMap(([, change]) => secretsOf(change)),
      ...secretsInState(raw.prior_state),
    ],
  };
}

/** The sensitive values in the output of `show -json` without a plan. */
export function secretsOfState(parsed: unknown): unknown[] {
  return secretsInState(parsed as RawState);
}

function resourcesIn(module: RawModule = {}): NonNullable<RawModule['resources']> {
  return [...(module.resources ?? []), ...(module.child_modules ?? []).flatMap(resourcesIn)];
}

const typeOf = ({ type }: { type: string }) => type;

function typesIn({ resources = [], module_calls = {} }: RawConfiguration = {}): string[] {
  return [...resources.map(typeOf), ...Object.values(module_calls).flatMap(({ module }) => typesIn(module))];
}

function provisionedIn({ resources = [], module_calls = {} }: RawConfiguration = {}): string[] {
  return [
    ...resources.filter(({ provisioners }) => provisioners?.length).map(({ address }) => address),
    ...Object.entries(module_calls).flatMap(([name, { module }]) =>
      provisionedIn(module).map((block) => `module.${name}.${block}`),
    ),
  ];
}

function secretsInState(state?: RawState): unknown[] {
  return resourcesIn(state?.values?.root_module).flatMap((it) => markedParts(it.values, it.sensitive_values));
}

function secretsOf(change: RawChange): unknown[] {
  return [
    ...markedParts(change.before, change.before_sensitive),
    ...markedParts(change.after, change.after_sensitive),
  ];
}

// The event stream names no deposed keys, so one address is the finest unit whose progress can be followed.
function mergeByAddress(entries: RawResourceChange[], tainted: Set<string>): Change[] {
  const changes = new Map<string, Change>();
  for (const entry of entries)
    if (!entry.deposed) changes.set(entry.address, toChange(entry, tainted.has(entry.address)));
  for (const entry of entries) {
    if (!entry.deposed || actionOf(entry) === 'no-op') continue;
    // A `removed` block forgets the deposed objects too, and so destroys nothing.
    const forgets = actionOf(entry) === 'forget';
    const change = changes.get(entry.address) ?? { ...toChange(entry), action: forgets ? 'forget' : 'no-op' };
    if (!forgets) change.deposed.push(entry.deposed);
    changes.set(entry.address, change);
  }
  return [...changes.values()];
}

function actionOf({ address, change }: RawResourceChange): ChangeAction {
  const actions = change.actions.join(', ');
  const action = ACTIONS[actions];
  if (action === undefined) throw unknownToAzstage(`the action "${actions}" for ${address}`);
  return action;
}

function toChange(entry: RawResourceChange, tainted = false): Change {
  const { address, previous_address, action_reason, change } = entry;
  const { actions, importing } = change;
  const action = actionOf(entry);
  const replaces = action === 'replace';
  return {
    address: addressOf(address),
    provider: entry.provider_name,
    action,
    createFirst: actions[1] === 'delete',
    forgetsOld: (replaces && actions.includes('forget')) || undefined,
    deposed: [],
    reason: replaces ? (tainted ? 'replace_because_tainted' : action_reason) : undefined,
    replacePaths: change.replace_paths ?? [],
    movedFrom: previous_address === address ? undefined : previous_address,
    importing: importing && (importing.id ?? JSON.stringify(importing)),
    before: change.before,
    after: withUnknowns(change.after, change.after_unknown),
    afterSensitive: change.after_sensitive,
  };
}
