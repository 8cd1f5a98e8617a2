import { BUILT_IN_LANES } from '../../src/lanes/table.js';
import {
  OVERWRITES_ON_CREATE,
  RECOVERED_ON_CREATE,
  TAKES_OVER_WITH,
} from '../../src/recover/types-that-take-over.js';
import { TYPES_WITHOUT_DATA } from '../../src/recover/types-without-data.js';
import * as hcl from '../support/hcl.js';
import { project } from '../support/project.js';
import test from '../support/serial.js';

interface Block {
  attributes?: Record<string, { type: unknown }>;
  block_types?: Record<string, { block: Block }>;
}

interface Schemas {
  provider_schemas: Record<string, { resource_schemas: Record<string, { block: Block }> }>;
}

function typeAt(block: Block | undefined, [step = '', ...rest]: string[]): unknown {
  return rest.length > 0 ? typeAt(block?.block_types?.[step]?.block, rest) : block?.attributes?.[step]?.type;
}

test('the real azurerm provider has every type and attribute that a built-in table names', async (t) => {
  const p = await project(t, { files: { 'main.tf': hcl.providers() } });
  const { exitCode, stdout, stderr } = await p.terraform('providers', 'schema', '-json');
  t.is(exitCode, 0, stderr);
  const providers = Object.values((JSON.parse(stdout) as Schemas).provider_schemas);
  const blockOf = (type: string) =>
    providers.find((each) => type in each.resource_schemas)?.resource_schemas[type]?.block;

  const isAzurerm = (type: string) => type.startsWith('azurerm_');
  const listed = [...RECOVERED_ON_CREATE, ...OVERWRITES_ON_CREATE].filter(isAzurerm);
  // The pinned version lacks these. An entry there only makes azstage more careful with a version that has them.
  t.deepEqual(
    listed.filter((type) => !blockOf(type)),
    ['azurerm_log_analytics_workspace_table_microsoft', 'azurerm_storage_account_table_properties'],
  );
  for (const [type, argument] of Object.entries(TAKES_OVER_WITH).filter(([type]) => isAzurerm(type))) {
    for (const name of argument) t.truthy(typeAt(blockOf(type), [name]), `${type}.${name}`);
  }
  for (const [type, id] of Object.entries(TYPES_WITHOUT_DATA)) {
    for (const [, name] of id.matchAll(/\{(\w+)\}/g))
      t.is(typeAt(blockOf(type), [name]), 'string', `${type}.${name}`);
  }
  for (const { type, attributes, only } of BUILT_IN_LANES.flatMap(({ members }) => members)) {
    for (const path of attributes) t.is(typeAt(blockOf(type), path.split('.')), 'string', `${type}.${path}`);
    for (const parent of only?.parentTypes.filter((name) => name.startsWith('azurerm_')) ?? []) {
      t.truthy(blockOf(parent), parent);
    }
  }
});
