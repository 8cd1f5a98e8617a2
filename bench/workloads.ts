// The configurations whose time is mostly Azure's, each with its simulator. `second` is in milliseconds.
import { resourceGroup } from '../test/support/azure/ids.js';
import { errors, faults, type Fault } from '../test/support/azure/index.js';
import * as hcl from '../test/support/hcl.js';
import * as scenarios from '../test/support/scenarios.js';

const lasting = (id: RegExp, ms: number): Fault => ({
  alter: (operation) => void (id.test(operation.id) && (operation.duration = ms)),
});

const RULES = `
resource "azurerm_network_security_group" "this" {
  name                = "group"
  resource_group_name = "${resourceGroup}"
  location            = "westeurope"
}

resource "azurerm_network_security_rule" "this" {
  count                       = 14
  name                        = "rule\${count.index}"
  resource_group_name         = "${resourceGroup}"
  network_security_group_name = azurerm_network_security_group.this.name
  priority                    = 100 + count.index
  direction                   = "Inbound"
  access                      = "Allow"
  protocol                    = "Tcp"
  source_port_range           = "*"
  destination_port_range      = 8000 + count.index
  source_address_prefix       = "*"
  destination_address_prefix  = "*"
}
`;

/** Three subnets with a slow resource behind each, and 14 rules of one security group. Nothing fails. */
export function hub(second: number) {
  const spokes = ['a', 'b', 'c'].map(
    (name, index) =>
      hcl.subnet(name, index) +
      hcl.workspace(name, { name: `slow-${name}`, extra: `depends_on = [azurerm_subnet.${name}]` }),
  );
  return {
    files: { 'main.tf': [hcl.providers(), hcl.network, ...spokes, RULES].join('') },
    azure: {
      writeMs: second,
      faults: [lasting(/\/slow-/, 25 * second), lasting(/\/securityRules\//, 3 * second)],
    },
  };
}

/** Four unrelated chains of two writes. Azure refuses each chain's head once. */
export function herd(second: number) {
  const heads = ['a', 'b', 'c', 'd'].map((name) => `head-${name}`);
  const chains = heads.map(
    (name) =>
      hcl.workspace(name, { name }) +
      hcl.workspace(`after-${name}`, {
        name: `after-${name}`,
        extra: `depends_on = [azurerm_databricks_workspace.${name}]`,
      }),
  );
  return {
    files: { 'main.tf': hcl.providers() + chains.join('') },
    azure: {
      writeMs: 12 * second,
      faults: heads.map((name) => faults.refusedWrite(name, 409, errors.anotherOperation())),
    },
  };
}

export function fleet(second: number) {
  const { files } = scenarios.fleet();
  return { files, azure: { writeMs: 5 * second, faults: [faults.parentContention({ overlapMs: 0 })] } };
}

/** The same fleet, as one module that is called once for each workspace. */
export const fleetModule = (second: number) => ({
  ...fleet(second),
  files: {
    'main.tf': `${hcl.providers()}
      module "team" {
        source   = "./team"
        for_each = toset([for index in range(6) : "ws\${index}"])
        name     = each.key
      }`,
    'team/main.tf': [
      'variable "name" {}',
      hcl.workspace('this', { name: '${var.name}' }),
      ...['pe0', 'pe1', 'pe2'].map((label) => hcl.endpoint(label, { name: `\${var.name}-${label}` })),
    ].join(''),
  },
});
