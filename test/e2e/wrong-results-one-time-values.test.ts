// An ephemeral resource has a new value in each apply, so the resources that use it must be written by the same one.
import type { ExecutionContext } from 'ava';
import { APPLY, failsOnce, stagesFor, unwrapped } from '../fixtures/steps.js';
import { project, type Files, type Project } from '../support/project.js';
import { requireScriptable, thing } from '../support/scriptable/index.js';
import test from '../support/serial.js';

const PASSWORD = `${requireScriptable}
ephemeral "scriptable_password" "db" {}
locals { password = ephemeral.scriptable_password.db.result }
`;

/** `terraform_data.NAME` writes the value to NAME.got, unless NAME.sh fails first. */
const user = (name: string, value = 'local.password', extra = '') => `
resource "terraform_data" "${name}" {
  ${extra}
  provisioner "local-exec" {
    command     = "[ ! -f ${name}.sh ] || . ./${name}.sh; echo $VALUE > ${name}.got"
    environment = { VALUE = ${value} }
  }
}
`;

const GATE = { wait_for: { command: ['touch', 'gate-was-tried'] } };

async function applied(t: ExecutionContext, files: Files) {
  // Terraform 1.5 has no ephemeral resources.
  const p = await project(t, { scriptable: {}, tool: 'terraform-1.15.5', files });
  const { exitCode, all } = await p.azstage(...APPLY);
  return { p, exitCode, said: unwrapped(all) };
}

function assertSame(t: ExecutionContext, p: Project, ...names: string[]) {
  t.regex(p.read('a.got'), /^[\da-f-]{36}\n$/);
  for (const name of names) t.is(p.read(`${name}.got`), p.read('a.got'));
}

test('resources in different stages get the same ephemeral password', async (t) => {
  const { p, exitCode, said } = await applied(t, {
    'main.tf': `${PASSWORD}${user('a')}${user('between', '"x"')}
      module "inner" {
        source   = "./inner"
        password = local.password
      }`,
    'inner/main.tf': `variable "password" { ephemeral = true }${user('b', 'var.password')}`,
    ...stagesFor(['a', 'between']),
  });
  t.is(exitCode, 0, said);
  assertSame(t, p, 'b');
});

test('resources in different stages get the same uuid() from a local [extra]', async (t) => {
  const { p, exitCode, said } = await applied(t, {
    'main.tf': `locals { id = uuid() }${user('a', 'local.id')}${user('b', 'local.id')}`,
    ...stagesFor(['a', 'b']),
  });
  t.is(exitCode, 0, said);
  assertSame(t, p, 'b');
  t.like(p.report().plan.passes, [{ stages: ['a', 'b'], outside: [{ address: 'terraform_data.b' }] }]);
  t.regex(said, /use local\.id, which is new in each apply/);
});

test('a gate between two users of an ephemeral password is refused before any change [extra]', async (t) => {
  const { p, exitCode, said } = await applied(t, {
    'main.tf':
      PASSWORD + user('first', '"x"') + user('a') + user('b', undefined, 'depends_on = [terraform_data.a]'),
    ...stagesFor(['first', 'a', 'b'], { b: GATE }),
  });
  t.is(exitCode, 1, said);
  t.regex(
    said,
    /terraform_data\.a and terraform_data\.b use ephemeral\.scriptable_password\.db.* gate of stage b/,
  );
  t.like(p.report().failures, [{ stop: { kind: 'shared-value' } }]);
  t.deepEqual(['first.got', 'a.got', 'b.got'].filter(p.exists), []);
});

test('a user of an ephemeral password is not retried once another has been written [extra]', async (t) => {
  const { p, exitCode, said } = await applied(t, {
    'main.tf': PASSWORD + user('a') + user('b'),
    ...failsOnce('b'),
  });
  t.is(exitCode, 1, said);
  t.regex(JSON.stringify(p.report().failures), /Only terraform_data\.a got its value.*-replace/);
  t.deepEqual(['a.got', 'b.got'].filter(p.exists), ['a.got']);
});

test('users of an ephemeral password that all failed are retried together [extra]', async (t) => {
  const files = { 'main.tf': PASSWORD + user('a') + user('b'), ...failsOnce('a'), ...failsOnce('b') };
  const { p, exitCode, said } = await applied(t, files);
  t.is(exitCode, 0, said);
  assertSame(t, p, 'b');
});

test('stages and gates stay where an ephemeral value has one user, or configures a provider [extra]', async (t) => {
  const { p, exitCode, said } = await applied(t, {
    'main.tf': `${requireScriptable}
      ephemeral "scriptable_password" "db" {}
      ephemeral "scriptable_password" "login" {}
      provider "scriptable" {
        alias   = "inside"
        account = ephemeral.scriptable_password.login.result
      }
      ${user('a', 'ephemeral.scriptable_password.db.result', 'input = scriptable_thing.x.id')}
      ${user('b', '"x"', 'input = [terraform_data.a.id, scriptable_thing.y.id]')}
      ${thing('x', 'provider = scriptable.inside')}${thing('y', 'provider = scriptable.inside')}`,
    ...stagesFor(['a', 'b'], { b: GATE }),
  });
  t.is(exitCode, 0, said);
  t.true(p.exists('gate-was-tried'));
});
