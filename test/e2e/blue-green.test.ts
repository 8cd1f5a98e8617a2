// A `create_before_destroy` address is replaced in one stage, and its user moves over behind a gate.
import { check, failing, mended } from '../fixtures/day-two.js';
import { manifest, succeeds } from '../fixtures/relay.js';
import { APPLY } from '../fixtures/steps.js';
import { armId } from '../support/azure/index.js';
import * as hcl from '../support/hcl.js';
import { project } from '../support/project.js';
import test from '../support/serial.js';

const MAIN = `${hcl.providers()}
variable "colour" {}

resource "azurerm_public_ip" "front" {
  name                = var.colour
  resource_group_name = "rg"
  location            = "westeurope"
  allocation_method   = "Static"

  lifecycle { create_before_destroy = true }
}

resource "azurerm_network_interface" "app" {
  name                = "app"
  resource_group_name = "rg"
  location            = "westeurope"

  ip_configuration {
    name                          = "main"
    subnet_id                     = "${armId('Microsoft.Network/virtualNetworks/hub/subnets/app')}"
    private_ip_address_allocation = "Dynamic"
    public_ip_address_id          = azurerm_public_ip.front.id
  }
}
`;

const stages = [
  { name: 'address', targets: ['azurerm_public_ip.front'] },
  { name: 'switch', targets: ['azurerm_network_interface.app'], wait_for: check('gate') },
];

test('the old object serves until the gate opens, and going back to its name neither adopts nor deletes it', async (t) => {
  const files = { 'main.tf': MAIN, 'note.sh': '#!/bin/sh\n[ ! -f "fail $*" ]\n', ...manifest({ stages }) };
  const p = await project(t, { keepProviders: true, files });
  await succeeds(t, p.terraform(...APPLY, '-var=colour=blue'));
  const apply = async (colour: string) => {
    const before = p.azure.writes().length;
    const { exitCode, all } = await p.azstage(...APPLY, `-var=colour=${colour}`);
    const writes = p.azure.writes().slice(before);
    return {
      exitCode,
      all,
      did: writes.map(({ method, id }) => `${method} ${id.split('/').at(-1)}`).join(', '),
    };
  };

  p.write(failing('gate'));
  t.like(await apply('green'), { exitCode: 1, did: 'PUT green' });

  p.write(mended('gate'));
  const back = await apply('blue');
  t.like(back, { exitCode: 1, did: '' });
  t.regex(p.report().failures[0].advice, /deposed object.*give the resource a new name/);
  t.notRegex(String(back.all), /--adopt|import \{/);

  const forward = await apply('navy');
  t.like(forward, { exitCode: 0 });
  t.regex(forward.did, /^PUT navy, PUT app, DELETE (blue, DELETE green|green, DELETE blue)$/);
  t.deepEqual(Object.keys(p.azure.states()).sort(), ['app', 'navy']);
});
