// What is sent again after a failure, and what is not.
import type { ExecutionContext } from 'ava';
import { credential } from '../fixtures/credential.js';
import {
  APPLY,
  failsOnce,
  failures,
  journal,
  stageResults,
  stagesFor,
  step,
  TRANSIENT,
  unwrapped,
} from '../fixtures/steps.js';
import { errors, faults, workspaceId } from '../support/azure/index.js';
import * as hcl from '../support/hcl.js';
import { project } from '../support/project.js';
import test from '../support/serial.js';

/** Applies `blocks` with plain Terraform, and empties the request log. */
async function deployed(t: ExecutionContext, blocks: string[]) {
  const main = `${hcl.providers()}variable "release" { default = "first" }\n${blocks.join('')}`;
  const p = await project(t, { keepProviders: true, files: { 'main.tf': main } });
  const { exitCode, all } = await p.terraform(...APPLY);
  t.is(exitCode, 0, all);
  p.azure.log.length = 0;
  return p;
}

const tagged = (name: string) =>
  hcl.endpoint(name, {
    target: JSON.stringify(workspaceId(name)),
    extra: 'tags = { release = var.release }',
  });

test('without the relay, a failed update is sent again, even under -refresh=false, and no other is [core] [extra]', async (t) => {
  const p = await deployed(t, ['failing', 'sound', 'unheard'].map(tagged));
  p.azure.faults.push(faults.failedUpdate('failing'));
  // Azure carries out the update of "unheard", but the answers to its polling are lost.
  let polled: string | undefined;
  p.azure.faults.push({
    intercept({ kind, id }) {
      if (kind === 'poll' && p.azure.writes().at(-1)?.id.endsWith('/unheard')) polled ??= id;
      return id === polled ? { status: 0 } : undefined;
    },
  });

  const { exitCode, all } = await p.azstage(
    ...APPLY,
    '-var=release=second',
    '-refresh=false',
    '-parallelism=1',
    '--no-relay',
  );
  t.is(exitCode, 0, all);
  for (const [name, writes] of Object.entries({ failing: 2, sound: 1, unheard: 1 })) {
    t.is(p.azure.writes(name).length, writes, name);
    t.like(p.azure.objects(name), [{ tags: { release: 'second' } }]);
  }
  t.deepEqual(p.azure.states('failing'), { failing: 'Succeeded' });
  t.regex(unwrapped(all), /azurerm_private_endpoint\.unheard is unconfirmed.*only the connection was lost/);
});

test('without the relay, a failed update that no refresh can show is unconfirmed, and the run fails [extra]', async (t) => {
  const password = '"password-of-${var.release}"';
  const p = await deployed(t, [
    credential('hidden', { password }),
    credential('mixed', { password, description: 'var.release' }),
    'resource "terraform_data" "random" { triggers_replace = var.release }',
    credential('rotated', { password: 'terraform_data.random.id', description: 'var.release' }),
  ]);
  for (const name of ['hidden', 'mixed', 'rotated']) {
    p.azure.faults.push(faults.refusedWrite(name, 409, errors.anotherOperation()));
  }
  const { exitCode, all } = await p.azstage(...APPLY, '-var=release=second', '--no-relay');
  t.is(exitCode, 1, all);
  t.deepEqual(failures(p, 'gaveUp'), {
    'azurerm_automation_credential.hidden': 'the update is unconfirmed',
    'azurerm_automation_credential.mixed': 'the update is unconfirmed',
    'azurerm_automation_credential.rotated': 'the update is unconfirmed',
  });
  t.regex(failures(p, 'advice')['azurerm_automation_credential.mixed'], /update of password on/);
  t.notRegex(all, /password-of-|Apply complete/);
});

test('a permanent error is not retried, a transient one beside it is, and what needs the failure is skipped [core]', async (t) => {
  const after = (name: string) => `depends_on = [terraform_data.${name}]`;
  const stages = [
    { name: 'first', targets: ['broken', 'flaky', 'follower', 'sound'].map((it) => `terraform_data.${it}`) },
    { name: 'needy', targets: ['terraform_data.needy'] },
    { name: 'indirect', targets: ['terraform_data.indirect'] },
    { name: 'free', targets: ['terraform_data.free'], needs: [] },
  ];
  const plain = ['broken', 'flaky', 'sound', 'needy', 'indirect', 'free'].map((name) => step(name));
  const p = await project(t, {
    files: {
      'main.tf': plain.join('') + step('follower', after('flaky')) + step('blocked', after('broken')),
      'stages.yaml': JSON.stringify({ stages }),
      'broken.sh': 'echo "no such quota"; exit 1',
      ...failsOnce('flaky'),
    },
  });
  const { exitCode, all } = await p.azstage(...APPLY);
  t.is(exitCode, 1, all);
  t.deepEqual(journal(p).sort(), ['broken', 'flaky', 'flaky', 'follower', 'free', 'sound']);
  t.deepEqual(failures(p, 'attempts'), { 'terraform_data.broken': 1 });
  t.like(stageResults(p), { first: 'failed', needy: 'skipped', indirect: 'skipped', free: 'applied' });
  t.deepEqual(
    p
      .report()
      .remaining.map(({ address }: { address: string }) => address)
      .sort(),
    ['blocked', 'broken', 'indirect', 'needy'].map((name) => `terraform_data.${name}`),
  );
});

test('a transient error that never ends uses its attempts and fails the run', async (t) => {
  const p = await project(t, {
    files: {
      'main.tf': step('busy') + step('later'),
      'busy.sh': `echo '${TRANSIENT}'; exit 1`,
      ...stagesFor(['busy', 'later'], { busy: { retry: { attempts: 2 } } }),
    },
  });
  const { exitCode, all } = await p.azstage(...APPLY);
  t.is(exitCode, 1, all);
  t.deepEqual(journal(p), ['busy', 'busy']);
  t.deepEqual(stageResults(p), { busy: 'failed', later: 'skipped' });
});

/** The trigger is applied, then a step between it and its dependent fails: state has forgotten the replacement. */
async function owing(t: ExecutionContext, script: Record<string, string>) {
  const main = `
    variable "release" { default = "first" }
    resource "terraform_data" "trigger" { input = var.release }
    ${step('between', 'count = var.release == "first" ? 0 : 1\n input = terraform_data.trigger.output')}
    ${step(
      'dependent',
      `depends_on = [terraform_data.between]
       lifecycle {
         create_before_destroy = true
         replace_triggered_by  = [terraform_data.trigger]
       }`,
    )}`;
  const p = await project(t, { keepProviders: true, files: { 'main.tf': main } });
  await p.terraform(...APPLY);
  p.write({ journal: null, ...script });
  return { p, ...(await p.azstage(...APPLY, '-var=release=second')) };
}

test('a replacement that replace_triggered_by owes survives a retry, and happens once [core]', async (t) => {
  const { p, exitCode, all } = await owing(t, failsOnce('between'));
  t.is(exitCode, 0, all);
  t.deepEqual(journal(p), ['between', 'between', 'dependent']);
  t.deepEqual(
    p.state().addresses,
    ['between[0]', 'dependent', 'trigger'].map((name) => `terraform_data.${name}`),
  );
});

test('a run that fails while a replacement is owed gives the flag that makes up for it', async (t) => {
  const { p, exitCode, all } = await owing(t, { 'between.sh': 'exit 1' });
  t.is(exitCode, 1, all);
  t.deepEqual(journal(p), ['between']);
  t.true(all.includes("-replace='terraform_data.dependent'"), all);
});
