// Texts as the providers' and backends' own source puts them together.
import test from 'ava';
import { nextDelay } from '../../src/classify/backoff.js';
import { classify } from '../../src/classify/classify.js';
import type { Verdict } from '../../src/classify/types.js';
import { id, raw } from './samples.js';

const verdictOf = (text: string) => classify(raw(text));

/** How many attempts a run makes when they fail with these texts, the last one over and over. */
function attemptsAt(...texts: string[]): number {
  const earlier: Verdict[] = [];
  for (let attempts = 1; ; attempts++) {
    const verdict = classify(raw(texts[attempts - 1] ?? texts.at(-1) ?? ''), { earlier });
    earlier.push(verdict);
    if (
      'giveUp' in
      nextDelay(
        [verdict],
        () => ({ attempts, elapsedMs: 0 }),
        {},
        () => 0,
      )
    )
      return attempts;
  }
}

test("a refusal in the provider's own words does not hide the answer", (t) => {
  for (const doing of [
    `checking if ${id('Route')} already exists`,
    'checking for the presence of an existing soft-deleted Key Vault "kv" (Location "westeurope")',
    'checking whether the name is already in use',
  ]) {
    t.is(
      verdictOf(`${doing}: unexpected status 500 (500 Internal Server Error) received with no body`).class,
      'server',
      doing,
    );
    t.is(
      verdictOf(`${doing}: Get "https://m.example/x": read: connection reset by peer`).class,
      'network',
      doing,
    );
  }
  t.false(verdictOf('creating Route: unexpected status 500 with response: The prefix is not valid.').retry);
});

test('polling with no verdict, and a 412 with no known wording, are retried until the same error comes back', (t) => {
  const polling = `creating ${id('Route')}: polling after CreateOrUpdate:`;
  const texts = [
    `${polling} internal-error: unimplemented polling status "Unknown"`,
    `${polling} internal-error: polling support for the Content-Type "" was not implemented`,
    `${polling} unmarshalling response body: unexpected end of JSON input`,
    `${polling} unmarshalling response body: invalid character '<' looking for beginning of value`,
    `creating ${id('Server')}: performing CreateOrUpdate: no applicable pollers were found for the response`,
    `${polling} expected either \`status\` or \`provisioningState\` to be returned from the LRO API but both were empty`,
    `creating ${id('Api')}: unexpected status 412 (412 Precondition Failed) with error: PreconditionFailed: No.`,
  ];
  t.deepEqual(
    texts.map((text) => attemptsAt(text)),
    texts.map(() => 2),
  );
  t.is(attemptsAt(...texts.slice(1, 5)), 3);
  t.is(attemptsAt(`${polling} polling failed`), 1);
});

test("Databricks' failure to get the workspace id has the class of the error inside it", (t) => {
  const outer = 'cannot create job: failed to resolve workspace_id: failed to get the workspace_id: ';
  const request = 'Get "https://adb-1.2.azuredatabricks.net/api/2.0/preview/scim/v2/Me": ';
  for (const [inner, expected] of [
    [`${request}dial tcp: lookup adb-1.2.azuredatabricks.net on 10.0.0.2:53: server misbehaving`, 'network'],
    [`${request}dial tcp: lookup adb-1.2.azuredatabricks.net: no such host`, 'permanent'],
    [`${request}dial tcp 192.0.2.7:443: connect: connection refused`, 'network'],
    [`${request}context deadline exceeded`, 'server'],
    ['default auth: cannot configure default credentials', 'ordering'],
    ['no host configured', 'ordering'],
  ] as const) {
    t.is(verdictOf(outer + inner).class, expected, inner);
  }
});

test("a cluster's failed launch is retried by its message alone, unless an init script failed", (t) => {
  const launch = (message: string) =>
    verdictOf(`cannot create cluster: failed to reach RUNNING, got TERMINATED: ${message}`);
  t.like(launch('Self-bootstrap timed out during launch.'), { class: 'server', retry: true });
  t.true(launch('Self-bootstrap failure during launch.').retry);
  t.false(
    launch('Init script failure: Cluster scoped init script a.sh failed. Please try again later.').retry,
  );
  t.false(launch('Cluster scoped init script bootstrap.sh failed: Script timed out.').retry);
});

test('a lease with no lock id is tried three times before the advice to break it', (t) => {
  const text =
    'Error acquiring the state lock\n\nError message: 2 errors occurred:\n* state blob is already locked\n* blob metadata "terraformlockid" was empty';
  t.is(attemptsAt(text), 3);
  t.like(
    nextDelay(
      [verdictOf(text)],
      () => ({ attempts: 3, elapsedMs: 0 }),
      { attempts: 50 },
      () => 0,
    ),
    { giveUp: '3 attempts used' },
  );
});

test('a success that the provider did not expect is accepted, and succeeded only if Azure says no other', (t) => {
  const answered = (status: number, state: string, doing = 'creating') =>
    verdictOf(
      `${doing} ${id('Web Test')}: unexpected status ${status} with response: {"properties":{"Timeout":30,"provisioningState":"${state}"}}`,
    );
  t.like(answered(201, 'Succeeded'), { retry: true, writeAccepted: true, writeSucceeded: true });
  t.like(answered(201, 'Creating'), { writeAccepted: true, writeSucceeded: false });
  t.like(answered(202, 'Succeeded'), { writeAccepted: true, writeSucceeded: false });
  t.false(answered(201, 'Succeeded', 'checking for presence of existing').writeAccepted);
});

test("an association that exists is imported by its subnet's id", (t) => {
  const text =
    'an association between "/subnets/a" and "/groups/b" already exists - to be managed via Terraform this association needs to be imported into the State.';
  t.is(verdictOf(text).existingId, '/subnets/a');
});

test('the advice fits the error', (t) => {
  const zone = verdictOf(
    'Status=409 Code="CannotDeleteResource" Message="Cannot delete resource while nested resources exist."',
  );
  t.notRegex(zone.advice, /subnet/);
  const version = verdictOf(
    'Status=400 Code="AgentPoolK8sVersionNotSupported" Message="Version 1.24.9 is not supported in this region."',
  );
  t.regex(version.advice, /^Choose a version/);
  t.like(verdictOf('Terraform was killed by SIGKILL\n\nconnection reset'), {
    class: 'permanent',
    rule: 'terraform-killed',
  });
});

test('an unknown error is not called permanent', (t) => {
  t.deepEqual(
    nextDelay(
      [verdictOf('Odd.')],
      () => ({ attempts: 1, elapsedMs: 0 }),
      {},
      () => 0,
    ),
    { giveUp: 'it is not known to be transient' },
  );
});

test('a pattern of the manifest that backtracks for ever is stopped, and named with its place', (t) => {
  const userRules = [
    {
      match: /The (\w+\s?)+ is busy/,
      class: 'contention' as const,
      at: { file: 'stages.yaml', line: 3, column: 12 },
    },
  ];
  const verdict = classify(raw(`The ${'very long sentence '.repeat(9)}ends here.`), { userRules });
  t.like(verdict, { retry: false, rule: 'manifest-too-slow' });
  t.true(verdict.advice.includes('/The (\\w+\\s?)+ is busy/ at stages.yaml:3'));
});

test('a code that no table lists is classed by its shape', (t) => {
  const codes = [
    'ContainerBeingDeleted',
    'ServiceIsInMaintenance',
    'Directory_ConcurrencyViolation',
    'OperationTimedOut',
  ];
  t.deepEqual(
    codes.map((code) => verdictOf(`Code="${code}" Message="No."`).class),
    ['contention', 'contention', 'contention', 'server'],
  );
});
