import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { folderName, reportPath, terragruntUnit } from '../../src/cli/origin.js';
import { temporaryFolder } from '../report/capture.js';

const env = { GITHUB_ACTIONS: 'true', GITHUB_WORKSPACE: '/repo' };
const inCache = (unit: string) => ({ cwd: `/repo/${unit}/.terragrunt-cache/hash/hash/modules/app`, env });

test('a folder is named from the root of its repository', (t) => {
  const root = temporaryFolder(t);
  mkdirSync(join(root, '.git'));
  t.is(folderName(join(root, 'a', 'b'), env), 'a/b');
  t.is(folderName('/repo/infra', env), 'infra');
  t.is(folderName('/repository/infra', env), '/repository/infra');
});

test("a unit's reports stay out of the cache, and out of each other's way", (t) => {
  t.is(reportPath('plan.md', inCache('prod/app')), '/repo/prod/app/plan.md');
  t.is(reportPath('/repo/prod/app/out/plan.md', inCache('prod/app')), '/repo/prod/app/out/plan.md');
  t.is(reportPath('/reports/plan.md', inCache('prod/app')), '/reports/prod/app/plan.md');
  t.is(reportPath('../plan.md', inCache('prod/db')), '/repo/prod/prod/db/plan.md');
  t.is(reportPath('/reports/plan.md', { cwd: '/repo/prod/app', env }), '/reports/plan.md');
});

test('under --download-dir, reports are still kept apart, and AZSTAGE_UNIT names the unit', (t) => {
  const cwd = temporaryFolder(t);
  writeFileSync(join(cwd, '.terragrunt-module-manifest'), '');
  t.is(reportPath('/reports/plan.md', { cwd, env }), `/reports${cwd}/plan.md`);
  t.is(terragruntUnit({ cwd, env: { ...env, AZSTAGE_UNIT: '/repo/prod/app' } })?.name, 'prod/app');
});
