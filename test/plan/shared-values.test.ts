import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import test, { type ExecutionContext } from 'ava';
import { sharedWithDeferred, sharings } from '../../src/plan/shared-values.js';
import { findOneTimeValues } from '../../src/terraform/one-time-values.js';
import type { Change } from '../../src/terraform/plan.js';
import { Source } from '../../src/terraform/source.js';
import { Workdir } from '../../src/terraform/workdir.js';
import { change, graphOf, scheduled, workOf, type Case } from './build.js';

/** The changes that must share a pass, if every one of them depends on all of `values`. */
async function shared(
  t: ExecutionContext,
  files: Record<string, string>,
  values: string[],
  changes: Change[],
) {
  const cwd = mkdtempSync(join(tmpdir(), 'azstage-test-'));
  t.teardown(() => rmSync(cwd, { recursive: true }));
  const modules = JSON.stringify({ Modules: [{ Key: 'm', Dir: 'm' }] });
  for (const [name, text] of Object.entries({ ...files, '.terraform/modules/modules.json': modules })) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), text);
  }
  const graph = graphOf(
    ...changes.flatMap(({ address }) => values.map((value) => `${address.block} > ${value}`)),
  );
  const found = await findOneTimeValues(new Source(new Workdir({ binary: '', cwd, env: {} }), false), graph);
  return sharings(found, changes).map((it) => it.changes.map(({ address }) => address.text).join(' '));
}

const E = 'ephemeral.random_password.p';
const resource = (name: string, body: string) => `resource "t" "${name}" {\n${body}\n}\n`;
const creates = (...addresses: string[]) => addresses.map((it) => change(it));

test('an ephemeral value is followed through outputs and other ephemeral resources, not through resources', async (t) => {
  const main = [
    'module "m" { source = "./m" }\nephemeral "hash" "h" { text = module.m.password }\n',
    resource('a', 'password_wo = module.m.password'),
    resource('b', 'block { hash_wo = ephemeral.hash.h.result }'),
    resource('c', 'server = t.a.id\ndepends_on = [module.m]'),
  ].join('');
  const files = { 'main.tf': main, 'm/main.tf': `output "password" { value = ${E}.result }` };
  t.deepEqual(await shared(t, files, [`module.m.${E}`], creates('t.a', 't.b', 't.c')), ['t.a t.b']);
});

test('instances that each take a value of their own share nothing', async (t) => {
  const own = (name: string) => resource(name, `password_wo = ${E}[each.key].result`);
  const all = creates('t.a["x"]', 't.a["y"]', 't.b["x"]');
  t.deepEqual(await shared(t, { 'main.tf': own('a') + own('b') }, [E], all), ['t.a["x"] t.b["x"]']);
  const mixed = own('a') + resource('b', `password_wo = ${E}["y"].result`);
  t.deepEqual(await shared(t, { 'main.tf': mixed }, [E], all), ['t.a["x"] t.a["y"] t.b["x"]']);

  const inModule = { 'm/main.tf': resource('a', `password_wo = ${E}.result`) };
  const instances = creates('module.m[0].t.a[0]', 'module.m[0].t.a[1]', 'module.m[1].t.a[0]');
  t.deepEqual(await shared(t, inModule, [`module.m.${E}`], instances), [
    'module.m[0].t.a[0] module.m[0].t.a[1]',
  ]);
});

test('an update uses the value only if it sends it', async (t) => {
  const main =
    resource('a', `password_wo = ${E}.result`) + resource('b', `provisioner "x" { command = ${E}.result }`);
  const update = (address: string, version: number) =>
    change(address, 'update', {
      before: { password_wo_version: 1 },
      after: { password_wo_version: version },
    });
  const changes = [
    update('t.a[0]', 1),
    update('t.a[1]', 2),
    change('t.a[2]', 'delete'),
    update('t.b[0]', 2),
    change('t.b[1]', 'replace'),
  ];
  t.deepEqual(await shared(t, { 'main.tf': main }, [E], changes), ['t.a[1] t.b[1]']);
});

test('a secret that is read from a Key Vault, or a uuid() that only triggers, ties nothing', async (t) => {
  const stored = 'ephemeral.azurerm_key_vault_secret.s';
  const main = `locals { run = uuid() }\n${resource('a', `password_wo = ${stored}.value\ntriggers_replace = local.run`)}`;
  t.deepEqual(await shared(t, { 'main.tf': main }, [stored, 'local.run'], creates('t.a[0]', 't.a[1]')), []);
});

test('where the configuration cannot be parsed, all that depends on an ephemeral resource shares it', async (t) => {
  t.deepEqual(await shared(t, { 'main.tf': 'resource {{' }, [E], creates('t.a', 't.b')), ['t.a t.b']);
});

const use = { inProvisioner: false, byOwnKey: false };
const oneTimeValues = [
  {
    name: E,
    users: new Map([
      ['t.a', use],
      ['t.c', use],
    ]),
  },
];
const stages = (gate: string, ...names: string[]) =>
  JSON.stringify({
    stages: names.map((name) => ({
      name,
      targets: `t.${name}`,
      ...(name === gate && { wait_for: { http: 'a.test' } }),
    })),
  });

test('the users of a value share a pass, and fail together', (t) => {
  const changes = creates('t.a', 't.b', 't.c', 't.d');
  const given = { changes, oneTimeValues, yaml: stages('a', 'a', 'b', 'c', 'd') };
  t.like(scheduled(given), { passes: ['t.a t.c', 't.b', 't.d'], refusals: { length: 0 } });
  t.deepEqual(scheduled({ ...given, yaml: undefined, failed: ['t.c'] }).passes, ['t.b t.d']);
});

test('a gate or a deferred block between the users of a value is refused', (t) => {
  const changes = creates('t.a', 't.b', 't.c');
  const refusals = (given: Partial<Case>) => scheduled({ changes, oneTimeValues, ...given }).refusals.join();
  t.regex(refusals({ yaml: stages('b', 'a', 'b', 'c') }), /t\.a and t\.c use .* the gate of stage b/);
  // Stage b pulls in t.a, and with it t.c.
  t.regex(refusals({ yaml: stages('c', 'b', 'c'), edges: ['t.b > t.a'] }), /the gate of stage c/);
  t.is(refusals({ yaml: stages('c', 'b', 'c') }), '');
  const work = workOf({ changes: creates('t.a'), oneTimeValues, deferred: new Map([['t.c', '']]) });
  t.regex(sharedWithDeferred(work).join(), /t\.c cannot be planned yet/);
});
