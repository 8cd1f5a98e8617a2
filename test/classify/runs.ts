// Made-up runs, for classifying an error in context.
import { contextOf, type JournalEntry } from '../../src/classify/context/run.js';
import type { Context } from '../../src/classify/types.js';
import { addressOf } from '../../src/terraform/address.js';
import { Dependencies } from '../../src/terraform/graph.js';
import type { Change } from '../../src/terraform/plan.js';

export const NOW = 3_600_000;
export const groupId = (name = 'rg') => `/subscriptions/0/resourceGroups/${name}`;
export const azureId = (path: string, group?: string) => `${groupId(group)}/providers/Microsoft.${path}`;

export interface Made extends Partial<Omit<JournalEntry, 'change'>> {
  address: string;
  values?: object;
  /** For an update. */
  old?: object;
  /** The addresses that it depends on. */
  needs?: string[];
}

export function stepOf({ address, action = 'create', values = {}, old, id, ...times }: Made): JournalEntry {
  const change: Change = {
    address: addressOf(address),
    action,
    createFirst: false,
    deposed: [],
    replacePaths: [],
    before: action === 'create' ? null : { ...(old ?? values), id },
    after: action === 'delete' ? null : values,
    afterSensitive: {},
  };
  return {
    startedAt: NOW - 9000,
    endedAt: NOW - 5000,
    ok: true,
    ...times,
    change,
    action,
    id: action === 'delete' ? undefined : id,
  };
}

/** By default the others ended a few seconds before the target began, and the target has just failed. */
export function run(target: Made, ...others: Made[]): Context {
  const all = [...others, target];
  const blockOf = (address: string) => addressOf(address).block;
  const edges = all.flatMap(({ address, needs = [] }) =>
    needs.map((it) => [blockOf(address), blockOf(it)] as const),
  );
  const graph = new Dependencies([...all.map(({ address }) => blockOf(address)), ...edges.flat()], edges);
  const failed = stepOf({ startedAt: NOW - 1000, endedAt: NOW, ok: false, ...target });
  const { change, action } = failed;
  const journals = [[...others.map(stepOf), failed]];
  return contextOf({ address: target.address, change, action, journals, graph, stateGraph: graph, now: NOW });
}

export const IN_FLIGHT = { id: undefined, endedAt: undefined, ok: undefined };

const PARENT = azureId('Orchard/orchards/north');
const CAUSES: Made[] = [
  { address: 'azurerm_orchard.parent', id: PARENT, values: { identity: [{ type: 'SystemAssigned' }] } },
  {
    address: 'azurerm_role_assignment.r',
    id: `${PARENT}/providers/Microsoft.Authorization/roleAssignments/1`,
  },
  { address: 'azurerm_private_endpoint.e', id: azureId('Network/privateEndpoints/e') },
  { address: 'azurerm_resource_provider_registration.r', id: '/subscriptions/0/providers/Microsoft.Orchard' },
];

/** A run in which the failed resource is tied to a write of every kind that an error may be waiting for. */
export function busyRun(action: 'create' | 'delete'): Context {
  const address = 'azurerm_tree.failed';
  const values = { orchard_id: PARENT };
  if (action === 'delete') {
    const user = { address: 'azurerm_ladder.l', id: azureId('Orchard/ladders/l'), action, needs: [address] };
    return run({ address, action, id: `${PARENT}/trees/t` }, user);
  }
  const sibling = { address: 'azurerm_tree.other', values, ...IN_FLIGHT };
  return run({ address, values, needs: CAUSES.map((it) => it.address) }, ...CAUSES, sibling);
}

/** A run that wrote and deleted the same kinds of thing in another resource group, and with no tie. */
export function unrelatedRun(action: Context['action']): Context {
  const elsewhere = CAUSES.map((it) => ({
    ...it,
    id: it.id?.replace('/rg/', '/far/').replace('Orchard', 'Far'),
  }));
  const target: Made = { address: 'azurerm_tree.failed', values: { resource_group_name: 'rg' } };
  return run(
    action === 'delete' ? { ...target, action, id: `${PARENT}/trees/t` } : target,
    ...elsewhere,
    { address: 'azurerm_ladder.l', id: azureId('Orchard/ladders/l', 'far'), action: 'delete' },
    { address: 'azurerm_tree.other', values: { orchard_id: elsewhere[0]?.id }, ...IN_FLIGHT },
  );
}
