import test from 'ava';
import { checkManifest } from '../../src/plan/stages/check.js';
import { matcher } from '../../src/plan/stages/match.js';
import { Membership } from '../../src/plan/stages/membership.js';
import { addressOf } from '../../src/terraform/address.js';
import { graphOf, manifestOf } from './build.js';

const CASES: [target: string, address: string, matches: boolean][] = [
  ['a.b', 'a.b["k"]', true],
  ['a.b', 'a.bc', false],
  ['a.b', 'module.m.a.b', false],
  ['a.b[1]', 'a.b[10]', false],
  ['a.b["x.y"]', 'a.b["x.y"]', true],
  ['module.m', 'module.m["k"].module.n.a.b', true],
  ['module.m', 'module.mm.a.b', false],
  ['module.m["x"]', 'module.m["y"].a.b', false],
  ['module.m.a.b', 'module.m["y"].a.b[0]', true],
  ['a.*', 'module.m[0].a.b["k"]', true],
  ['a.*', 'data.a.b', false],
  ['a.*', 'xa.b', false],
  ['*.b', 'a.b[0]', true],
  ['*.b', 'module.b.a.c', false],
  ['a.b["web*"]', 'a.b["web-1"]', true],
  ['a.b["web*"]', 'a.b["db"]', false],
  ['module.m.a.*', 'module.m["k"].a.b', true],
  ['module.m.a.*', 'module.n.module.m.a.b', false],
  ['module.*_db', 'module.orders_db.a.b', true],
  ['a.ab*ba', 'a.aba', false],
  ['a.*b*b', 'a.b', false],
  ['a.*b**b', 'a.bb', true],
  // A regular expression takes hours over this one.
  [`a.${'*b'.repeat(26)}c`, `a.${'b'.repeat(60)}`, false],
];

for (const [target, address, matches] of CASES) {
  test(`${target} ${matches ? 'selects' : 'leaves'} ${address}`, (t) =>
    t.is(matcher(target)(addressOf(address)), matches));
}

test('a resource belongs to the first stage that matches it and does not exclude it', (t) => {
  const manifest = manifestOf(`stages:
  - { name: one, targets: ['a.*'], exclude: ['a.b[1]'] }
  - { name: two, providers: [p.alias], targets: [a.b] }`);
  const membership = new Membership(
    manifest,
    new Map([
      ['p_x.y', 'p.alias'],
      ['p_x.z', 'p'],
    ]),
  );
  const stages = ['a.b[0]', 'a.b[1]', 'p_x.y', 'p_x.z'].map(
    (it) => membership.ofInstance(addressOf(it))?.name,
  );
  t.deepEqual(stages, ['one', 'two', 'two', undefined]);
  t.is(membership.ofBlock(addressOf('a.b'))?.name, 'one');
});

test('all that the configuration lacks is reported, with its place and a guess', (t) => {
  const manifest = manifestOf(`stages:
  - name: one
    targets: [azurerm_subnet.mian, 'azurerm_subnett.*', azurerm_vm.app, module.ap, 'azurerm_subnet.main["any"]']
    providers: [databrick]
    wait_for: [{ http: '\${output.urll}/\${azurerm_subnet.main.id}' }]`);
  const graph = graphOf('output.url > azurerm_subnet.main', 'module.app.azurerm_vm.app');
  const problems = checkManifest(manifest, graph, ['databricks']);
  t.deepEqual(
    problems.map(({ at, message }) => `${at.line} ${message.replace(/ (matches|is) .*; /, ' ')}`),
    [
      '3 "azurerm_subnet.mian" did you mean "azurerm_subnet.main"?',
      '3 "azurerm_subnett.*" did you mean "azurerm_subnet.*"?',
      '3 "azurerm_vm.app" did you mean "module.app.azurerm_vm.app"?',
      '3 "module.ap" did you mean "module.app"?',
      '4 "databrick" did you mean "databricks"?',
      '5 "output.urll" did you mean "output.url"?',
    ],
  );
});
