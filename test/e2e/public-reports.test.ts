// Deploys that failed for someone in public. Terraform must fail on the model of each. azstage must get through,
// or stop where no retry can help.
import { MORE_PUBLIC_REPORTS } from '../fixtures/more-public-reports.js';
import { PUBLIC_REFUSALS } from '../fixtures/public-refusals.js';
import { PUBLIC_REPORTS } from '../fixtures/public-reports.js';
import { unwrapped } from '../fixtures/steps.js';
import * as hcl from '../support/hcl.js';
import { project } from '../support/project.js';
import test from '../support/serial.js';

const FLAGS = ['-auto-approve', '-no-color'];
const configuration = (blocks: string) => ({ 'main.tf': `${hcl.providers()}${blocks}\n` });

for (const report of [...PUBLIC_REPORTS, ...MORE_PUBLIC_REPORTS, ...PUBLIC_REFUSALS]) {
  const { title, source, blocks, seed, faults, service, destroy, error, stops } = report;
  const { before = destroy ? blocks : undefined } = report;
  test(`${title} (${source}) [extra]`, async (t) => {
    async function deploy(tool: 'terraform' | 'azstage') {
      const azure = { seed, faults: service && [service] };
      const p = await project(t, { keepProviders: true, files: configuration(before ?? blocks), azure });
      if (before) {
        const first = await p.terraform('apply', ...FLAGS);
        t.is(first.exitCode, 0, first.all);
      }
      p.write(configuration(blocks));
      p.azure.faults.unshift(...faults());
      return { p, ...(await p[tool](destroy ? 'destroy' : 'apply', ...FLAGS)) };
    }
    const plain = await deploy('terraform');
    t.is(plain.exitCode, 1);
    t.regex(unwrapped(plain.stderr), error);

    const { p, exitCode, all } = await deploy('azstage');
    t.is(exitCode, stops ? 1 : 0, all);
    if (stops) {
      t.regex(p.report().failures[0].cause, error);
      t.true(p.azure.writes(stops.on).length <= stops.writes, all);
      return;
    }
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
