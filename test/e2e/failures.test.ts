// The failures that azstage exists for. Each is shown with plain Terraform, and then with azstage from
// a fresh start, with a manifest, with none, and without the relay.
import type { ExecutionContext } from 'ava';
import { project, type Project, type ProjectOptions } from '../support/project.js';
import * as scenarios from '../support/scenarios.js';
import test from '../support/serial.js';

const apply = ['apply', '-auto-approve', '-no-color'];

interface Failure {
  title: string;
  scenario: () => ProjectOptions;
  /** What plain Terraform fails with. */
  error: RegExp;
  stages: object[];
  /** Whether azstage should get through. */
  recovers: boolean;
  check(t: ExecutionContext, p: Project, output: string): void;
}

/** Every write that Azure received, as the object's name and the answer's status. */
const writes = (p: Project) => p.azure.writes().map(({ id, status }) => `${id.split('/').at(-1)} ${status}`);

const failures: Failure[] = [
  {
    title: 'two private endpoints on one workspace [core]',
    scenario: scenarios.endpoints,
    error: /ConcurrentUpdateError/,
    stages: [
      { name: 'workspace', targets: ['azurerm_databricks_workspace.this'] },
      { name: 'links', targets: ['azurerm_private_endpoint.*'], parallelism: 1 },
    ],
    recovers: true,
    check(t, p) {
      t.is(p.azure.conflicts, 0);
      t.deepEqual(p.azure.states(), { lake: 'Succeeded', ui: 'Succeeded', auth: 'Succeeded' });
      t.deepEqual(writes(p).sort(), ['auth 200', 'lake 200', 'ui 200']);
    },
  },
  {
    title: 'a workspace and its objects in one configuration [core]',
    scenario: scenarios.ordering,
    error: /failed to configure Vault address/,
    stages: [
      { name: 'workspace', targets: ['azurerm_databricks_workspace.this'] },
      { name: 'objects', providers: ['vault'] },
    ],
    recovers: true,
    check(t, p, output) {
      t.deepEqual(writes(p), ['lake 200', 'readers 400', 'readers 204']);
      t.regex(output, /Worker environment overlay/);
    },
  },
  {
    title: 'subnets of a network that someone else is writing to',
    scenario: scenarios.subnets,
    error: /AnotherOperationInProgress/,
    stages: [{ name: 'network', targets: ['azurerm_virtual_network.this', 'azurerm_subnet.*'] }],
    recovers: true,
    check(t, p) {
      const [network, refused, ...subnets] = writes(p);
      t.is(network, 'vnet 200');
      t.regex(refused, /^[abc] 409$/);
      t.deepEqual(subnets.sort(), ['a 200', 'b 200', 'c 200']);
    },
  },
  {
    title: 'a Kusto principal assignment with a hidden server error',
    scenario: scenarios.kusto,
    error: /polling failed/,
    stages: [{ name: 'access', targets: ['azurerm_kusto_database_principal_assignment.*'] }],
    recovers: true,
    check(t, p, output) {
      t.deepEqual(writes(p), ['viewer 200', 'viewer 200']);
      t.regex(output, /Internal Server Error/);
    },
  },
  {
    title: 'an occupied deployment slot',
    scenario: scenarios.slot,
    error: /deployment slot Production is occupied/,
    stages: [{ name: 'swap', targets: ['azurerm_web_app_active_slot.this'] }],
    recovers: false,
    check(t, p, output) {
      t.deepEqual(writes(p), ['slotsswap 409']);
      const [failure] = p.report().failures;
      t.like(failure, { address: 'azurerm_web_app_active_slot.this', class: 'permanent', attempts: 1 });
      t.true(output.replace(/\s+/g, ' ').includes(failure.advice), output);
    },
  },
  {
    title: 'a web app that names the same operation time after time',
    scenario: scenarios.stuckWebApp,
    error: /another operation is in progress/,
    stages: [{ name: 'app', targets: ['azurerm_linux_web_app.this'] }],
    recovers: false,
    check(t, p, output) {
      const [failure] = p.report().failures;
      t.like(failure, { address: 'azurerm_linux_web_app.this', attempts: writes(p).length });
      t.true(failure.attempts > 1, 'one refusal alone looks like contention');
      t.regex(output, /stuck/);
    },
  },
];

for (const { title, scenario, error, stages, recovers, check } of failures) {
  test(`${title}: plain Terraform fails`, async (t) => {
    const p = await project(t, scenario());
    const { exitCode, stderr } = await p.terraform(...apply);
    t.is(exitCode, 1);
    t.regex(stderr, error);
  });

  const variants = [
    { variant: 'with a manifest', files: { 'stages.yaml': JSON.stringify({ stages }) }, relay: true },
    { variant: 'with none', files: {}, relay: true },
    { variant: 'without the relay [extra]', files: {}, relay: false },
  ];
  for (const { variant, files, relay } of variants) {
    test(`${title}: azstage ${recovers ? 'gets through' : 'stops'} ${variant}`, async (t) => {
      const p = await project(t, { keepProviders: !relay, ...scenario() });
      p.write(files);
      const { exitCode, all } = await p.azstage(...apply, ...(relay ? [] : ['--no-relay']));
      t.is(exitCode, recovers ? 0 : 1, all);
      check(t, p, all);
      for (const { inPlace } of p.report().retries) t.is(inPlace, relay);
      if (recovers) t.like(await p.terraform('plan', '-detailed-exitcode'), { exitCode: 0 });
    });
  }
}
