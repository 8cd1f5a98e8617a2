// Deploys that failed for someone in public: Terraform must fail on the model of each, and azstage get through.
import { PUBLIC_REPORTS } from '../fixtures/public-reports.js';
import * as hcl from '../support/hcl.js';
import { project } from '../support/project.js';
import test from '../support/serial.js';

const FLAGS = ['-auto-approve', '-no-color'];

for (const { title, source, blocks, seed, faults, destroy, error } of PUBLIC_REPORTS) {
  test(`${title} (${source}) [extra]`, async (t) => {
    async function deploy(tool: 'terraform' | 'azstage') {
      const files = { 'main.tf': `${hcl.providers()}${blocks}\n` };
      const p = await project(t, { keepProviders: true, files, azure: { seed } });
      if (destroy) t.like(await p.terraform('apply', ...FLAGS), { exitCode: 0 });
      p.azure.faults.push(...faults());
      return { p, ...(await p[tool](destroy ? 'destroy' : 'apply', ...FLAGS)) };
    }
    const plain = await deploy('terraform');
    t.is(plain.exitCode, 1);
    t.regex(plain.stderr, error);

    const { p, exitCode, all } = await deploy('azstage');
    t.is(exitCode, 0, all);
    t.false(Object.values(p.azure.states()).some((state) => state !== 'Succeeded'));
    const plan = await p.terraform(
      'plan',
      '-detailed-exitcode',
      '-no-color',
      ...(destroy ? ['-destroy'] : []),
    );
    t.is(plan.exitCode, 0, plan.all);
  });
}
