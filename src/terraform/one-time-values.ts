// Values that Terraform makes anew in each apply and saves nowhere: an ephemeral resource, or a local that calls
// `uuid()`. Two resources that use one get the same value only if the same apply writes both.
import { isDeepStrictEqual } from 'node:util';
import { addressOf, stepsOf, type Address } from './address.js';
import type { Dependencies } from './graph.js';
import type { Body } from './hcl.js';
import type { Change } from './plan.js';
import { traversalsFrom, type Traversal } from './references.js';
import type { Source } from './source.js';
import { entriesOf, memberOf } from './values.js';

export interface OneTimeValue {
  /** Such as `module.db.ephemeral.random_password.admin`. */
  name: string;
  /** By block. A resource whose provider is configured with the value is not among them. */
  users: Map<string, Use>;
}

export interface Use {
  /** Only a provisioner uses it, and provisioners do not run for an update. */
  inProvisioner: boolean;
  /** Each instance takes the value that has its own key: `[each.key]` or `[count.index]`. */
  byOwnKey: boolean;
}

/** These only read a stored secret, so every apply gets the same value. */
const READS_STORED = /^(azurerm_key_vault_(secret|certificate)|vault_kv_secret_v2)\./;
/** Arguments that say when a resource changes, and are not sent anywhere. */
const NOT_SENT = ['depends_on', 'lifecycle', 'triggers', 'triggers_replace'];
const PROVISIONING = ['provisioner', 'connection'];
const UUID = /\buuid\(\)/;

export async function findOneTimeValues(source: Source, graph: Dependencies): Promise<OneTimeValue[]> {
  const ephemerals = graph.nodes().filter((node) => graph.blocks.has(node) && isChangingEphemeral(node));
  try {
    return await usersOf([...ephemerals, ...(await source.localsMatching(UUID))], source, graph);
  } catch {
    // The configuration has syntax that the parser does not know. Whatever depends on a value may then use it.
    const use = { inProvisioner: false, byOwnKey: false };
    const below = (name: string) => graph.managedAmong(graph.below([name]));
    return ephemerals.map((name) => ({ name, users: new Map(below(name).map((block) => [block, use])) }));
  }
}

function isChangingEphemeral(block: string): boolean {
  const { module, type, name } = addressOf(block);
  return block.startsWith(`${module}ephemeral.`) && !READS_STORED.test(`${type}.${name}`);
}

async function usersOf(names: string[], source: Source, graph: Dependencies): Promise<OneTimeValue[]> {
  const values = new Map(names.map((name) => [name, new Map<string, Use>()]));
  const dependents = graph.managedAmong(graph.below(names));
  const bodies = dependents.length > 0 ? await source.resources() : new Map<string, Body>();
  for (const block of dependents) {
    const { module } = addressOf(block);
    const sent = entriesOf(bodies.get(block)).filter(([key]) => !NOT_SENT.includes(key));
    const inArguments = await traversalsFrom(
      source,
      module,
      sent.filter(([key]) => !PROVISIONING.includes(key)),
    );
    const all = await traversalsFrom(source, module, sent);
    for (const name of new Set(all.map(nameOf))) {
      const isOfValue = (it: Traversal) => nameOf(it) === name;
      const isByOwnKey = ({ path, text }: Traversal) =>
        path === module && /^[^[]*\[(each\.key|count\.index)\]/.test(text);
      values.get(name)?.set(block, {
        inProvisioner: !inArguments.some(isOfValue),
        byOwnKey: name.includes('ephemeral.') && all.filter(isOfValue).every(isByOwnKey),
      });
    }
  }
  return [...values].filter(([, users]) => users.size > 0).map(([name, users]) => ({ name, users }));
}

const nameOf = ({ path, steps }: Traversal) =>
  path + steps.slice(0, steps[0] === 'ephemeral' ? 3 : 2).join('.');

/** Whether a change sends the value to its provider, or to a provisioner. */
export function sends({ users }: OneTimeValue, { address, action, before, after }: Change): boolean {
  const use = users.get(address.block);
  if (!use || action !== 'update') return use !== undefined && (action === 'create' || action === 'replace');
  // An update sends a write-only argument such as `password_wo` only if `password_wo_version` changes.
  const versions = entriesOf(before).filter(([key]) => key.endsWith('_wo_version'));
  const isKept = ([key, old]: [string, unknown]) => isDeepStrictEqual(old, memberOf(after, key));
  return !use.inProvisioner && !(versions.length > 0 && versions.every(isKept));
}

/** Tells apart the instances of a value that is in a module with `for_each`, or has `for_each` itself. */
export function instanceUsedBy({ name, users }: OneTimeValue, address: Address): string {
  const calls = /^(module\.[^.]+\.)*/.exec(name)?.[0] ?? '';
  if ([...users.keys()].some((block) => !block.startsWith(calls))) return '';
  const module = stepsOf(address).slice(0, calls.split('.').length >> 1);
  return module.join('.') + ([...users.values()].every(({ byOwnKey }) => byOwnKey) ? address.key : '');
}
