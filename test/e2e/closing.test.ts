// A later plan sees the world that the run itself has changed. That must not alter what the run comes to.
import { APPLY, journal, stagesFor, step } from '../fixtures/steps.js';
import { project } from '../support/project.js';
import test from '../support/serial.js';

const UNLESS_MADE = {
  main: step('boot', 'count = fileexists("made") ? 0 : 1'),
  files: { 'boot.sh': 'touch made', ...stagesFor(['boot', 'later']) },
};

test('"create it unless it exists" is not undone by the run that created it, nor by a pass that needs it', async (t) => {
  const main = UNLESS_MADE.main + step('later', 'depends_on = [terraform_data.boot]');
  const p = await project(t, { files: { ...UNLESS_MADE.files, 'main.tf': main } });
  const { exitCode, all } = await p.azstage(...APPLY);
  t.is(exitCode, 0, all);
  t.deepEqual(p.state().addresses, ['terraform_data.boot[0]', 'terraform_data.later']);
  t.deepEqual(journal(p), ['boot', 'later']);
});

test('a postcondition that only the closing refresh can judge fails the run [core]', async (t) => {
  const health = `data "terraform_remote_state" "health" {
    backend    = "local"
    config     = { path = "health.tfstate" }
    depends_on = [terraform_data.deploy]
    lifecycle {
      postcondition {
        condition     = self.outputs.status == 200
        error_message = "The service is not healthy."
      }
    }
  }`;
  const state = { version: 4, outputs: { status: { value: 503, type: 'number' } } };
  const p = await project(t, {
    files: {
      'main.tf': step('deploy', 'triggers_replace = uuid()') + step('later') + health,
      'health.tfstate': JSON.stringify(state),
      ...stagesFor(['deploy', 'later']),
    },
  });
  const { exitCode, stderr, all } = await p.azstage(...APPLY);
  t.is(exitCode, 1, all);
  t.regex(stderr, /^Error: Resource postcondition failed/m);
  t.deepEqual(journal(p), ['deploy', 'later']);
});

for (const flags of [[], ['-backup=before.json']])
  test(`the backup holds the state from before the first pass: [${flags}]`, async (t) => {
    const main = step('old') + step('first') + step('second');
    const p = await project(t, { files: { 'main.tf': main, ...stagesFor(['first', 'second']) } });
    await p.terraform(...APPLY, '-target=terraform_data.old');
    t.like(await p.azstage(...APPLY, ...flags), { exitCode: 0 });
    t.like(JSON.parse(p.read(flags.length > 0 ? 'before.json' : 'terraform.tfstate.backup')).resources, {
      length: 1,
      0: { name: 'old' },
    });
  });

test('what an apply under -target drops of its plan is applied before the run ends', async (t) => {
  const main = (release: number) =>
    step('parent', `triggers_replace = ${release}\nlifecycle { create_before_destroy = true }`) +
    (release > 1 ? step('child', 'input = terraform_data.parent.id') : '');
  const p = await project(t, { files: { 'main.tf': main(1) } });
  await p.terraform(...APPLY);
  p.write({ 'main.tf': main(2) });
  const { exitCode, all } = await p.azstage(...APPLY, '-target=terraform_data.child');
  t.is(exitCode, 0, all);
  t.regex(all, /2 added, 0 changed, 1 destroyed/);
  t.notRegex(p.read('terraform.tfstate'), /deposed/);
});
