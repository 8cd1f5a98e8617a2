import { BUILT_IN_LANES } from '../../src/schedule/lanes/table.js';
import { RECOVERED_ON_CREATE, REPLACEABLE_LEFTOVERS } from '../../src/run/retry/recoverable.js';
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

  for (const type of [...REPLACEABLE_LEFTOVERS, ...RECOVERED_ON_CREATE]) t.truthy(blockOf(type), type);
  for (const { type, attributes, only } of BUILT_IN_LANES.flatMap(({ members }) => members)) {
    for (const path of attributes) t.is(typeAt(blockOf(type), path.split('.')), 'string', `${type}.${path}`);
    for (const parent of only?.parentTypes.filter((name) => name.startsWith('azurerm_')) ?? []) {
      t.truthy(blockOf(parent), parent);
    }
  }
});
