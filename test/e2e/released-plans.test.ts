// What users have stored from a release keeps working.
import { APPLY_PLAN } from '../fixtures/saved-plans.js';
import { APPLY, journal, stageResults } from '../fixtures/steps.js';
import { project } from '../support/project.js';
import test from '../support/serial.js';

// azstage 0.1.0 made the file `plan` there, with `azstage plan -var=release=one -out=plan`. Do not make it again.
// A plan file works only with the version of Terraform that wrote it.
const RELEASE = { fixture: 'test/fixtures/release-0.1.0', tool: 'terraform-1.15.5' } as const;
const ORDER = ['network', 'after network', 'before app', 'gate one', 'app one', 'deferred', 'success'];

for (const [title, args, files] of [
  ['a plan that 0.1.0 saved is applied in the stages that it carries', APPLY_PLAN, { 'stages.yaml': null }],
  ['a manifest with every key of 0.1.0 is applied in its stages [extra]', [...APPLY, '-var=release=one'], {}],
] as const) {
  test(title, async (t) => {
    const p = await project(t, { ...RELEASE, files });
    const { exitCode, all } = await p.azstage(...args);
    t.is(exitCode, 0, all);
    t.deepEqual(journal(p), ORDER);
    t.deepEqual(stageResults(p), { network: 'applied', app: 'applied', deferred: 'applied' });
  });
}
