// The plan view, as people read it.
import test from 'ava';
import type { PlanView } from '../../src/run/summary/types.js';
import { endingIn, report } from './capture.js';
import { HEALTH, rolloutPlan } from './rollout-samples.js';
import * as sample from './samples.js';

const showPlan = async (view: PlanView, first = true, color = false) =>
  (await report([{ type: 'plan', view, first }], { color })).stdout;

/** The line that Atlantis adds up. */
const totals = (text: string) =>
  text.match(/Plan: (\d+ to import, )?\d+ to add, \d+ to change, \d+ to destroy.*/g) ?? [];

test('a staged plan shows stages, lanes, the diff, one total, and its warnings last', async (t) => {
  t.is(
    await showPlan(sample.stagedPlan),
    `azstage will apply this in 3 passes:

  1. workspace: 1 to add
     + azurerm_databricks_workspace.this
  2. links: 2 to add
     after: workspace
     + azurerm_private_endpoint.link["ui"]
     + azurerm_private_endpoint.link["auth"]
  3. objects: 1 deferred
     waits for its gate: https://lake.example/login.html
     ? databricks_instance_pool.small
       deferred (planned later): the host of its provider is not known yet

These changes share a lane, so they take turns:
  workspace: it takes one write at a time
     lake: azurerm_private_endpoint.link["ui"], azurerm_private_endpoint.link["auth"]

Terraform will perform the following actions:

  # azurerm_databricks_workspace.this will be created
  + resource "azurerm_databricks_workspace" "this" {
      + name = "lake"
    }

Plan: 3 to add, 0 to change, 0 to destroy.

Changes to Outputs:
  + url = (known after apply)

Warning: This plan is partial.

    deferred: create
`,
  );
});

for (const name of ['rest', 'destroy', 'network']) {
  test(`with only the stage ${name}, a plan is Terraform's and two lines`, async (t) => {
    const view = sample.simplePlan({ stages: [sample.stage(name, [sample.WORKSPACE])] });
    const summary = { ...sample.planned, plan: view, savedPlan: undefined, retries: [] };
    const { stdout } = await report(endingIn(summary, [{ type: 'plan', view, first: true }]));
    t.regex(
      stdout,
      /^Terraform will perform[^]*0 to destroy\.\n\nazstage: plan succeeded after 5s \(nothing to order\)\n.*\n$/,
    );
  });
}

test('the heading counts what the list numbers, also when stages share a pass', async (t) => {
  const [early, late] = [sample.stage('rest', ['a.early']), sample.stage('rest', ['a.late'])];
  const source = sample.stage('source', ['a.source'], { inferred: 'a provider is configured from it' });
  const gated = sample.stage('gated', ['a.gated'], { gates: ['command ping'] });
  const passes = [sample.pass([source, early]), sample.pass([gated, late])];
  const stages = [source, sample.stage('rest', ['a.early', 'a.late']), gated];
  t.is(
    await showPlan(sample.simplePlan({ stages, passes, diff: '' }), false),
    `azstage has planned again, and will apply this in 2 passes:

  1. source, rest (in no stage): 2 to add
     why: a provider is configured from it
     + a.source
     + a.early
  2. gated, rest (in no stage): 2 to add
     waits for its gate: command ping
     + a.gated
     + a.late
`,
  );
});

test('a reason is given once, however many passes or parents it holds for', async (t) => {
  const eleven = Array.from({ length: 11 }, (_, index) => `a.b[${index}]`);
  const text = await showPlan(
    sample.simplePlan({
      passes: eleven.map((address) => sample.pass([sample.stage('s', [address])], { reasons: ['too long'] })),
      lanes: eleven.map((parent) => ({ name: 'net', reason: 'one write', parent, addresses: ['x', 'y'] })),
    }),
  );
  t.deepEqual(text.match(/too long|one write/g), ['too long', 'one write']);
  t.regex(text, /11\. s: 1 to add\n +\+ a\.b\[10\]/);
});

test('only the first plan has a total, in the wording of its kind', async (t) => {
  t.deepEqual(totals(await showPlan(sample.stagedPlan, false)), []);
  t.deepEqual(
    totals(await showPlan(sample.simplePlan({ counts: sample.counts({ import: 1, forget: 2 }) }))),
    ['Plan: 1 to import, 0 to add, 0 to change, 0 to destroy.'],
  );
});

const NO_CHANGES = 'No changes. Your infrastructure matches the configuration.\n';
const nothing = { stages: [], counts: sample.counts(), diff: NO_CHANGES };

test('"No changes." is said only when nothing is deferred either', async (t) => {
  t.is(await showPlan(sample.simplePlan({ ...nothing, hasChanges: false })), NO_CHANGES);
  const deferred = await showPlan(
    sample.simplePlan({ ...nothing, stages: sample.stagedPlan.stages.slice(2) }),
  );
  t.notRegex(deferred, /No changes/);
  t.is(totals(deferred).length, 1);
});

test("the diff keeps Terraform's colours, and only those", async (t) => {
  const view = sample.simplePlan({ diff: '\u001b[32m+\u001b[0m a\u001b[2J' });
  t.true((await showPlan(view, false, true)).startsWith('\u001b[32m+\u001b[0m a\n'));
  t.is(await showPlan(view, false), '+ a\n');
});

test('a rollout shows each batch with its keys, checks and hooks, and the time of its bakes', async (t) => {
  t.is(
    await showPlan({ ...rolloutPlan, until: 'regions', commands: ['./drain.sh', 'terraform apply'] }),
    `azstage will apply this in 3 passes:

  1. regions, keys without changes (canary): no changes
     then verifies: ${HEALTH}
     then bakes: verify must keep passing for 10m
  2. regions, batch 1 of 2 (east, north): 2 to replace, 1 to destroy
     why: The canary must be healthy first.
     takes terraform_data.alert from stage alerts: It must be deleted first.
     first runs its hook: ./drain.sh
     waits for its gate: command ./window.sh
     -/+ module.region["east"].terraform_data.app
     -/+ module.region["north"].terraform_data.app
     - terraform_data.alert
     then verifies: ${HEALTH}
     then bakes: verify must keep passing for 10m
     then runs its hook: ./announce.sh
     finally runs its hook: ./undrain.sh
  3. regions, batch 2 of 2 (west): 1 to replace
     -/+ module.region["west"].terraform_data.app
     then verifies: ${HEALTH}

Baking will take at least 20m.
azstage will stop after stage regions, as --until asks.

Plan: 3 to add, 0 to change, 4 to destroy.

The passes amount to these commands:

./drain.sh
terraform apply
`,
  );
});
