// What the plan view promises, against what the engine then does.
import test from 'ava';
import { BUILT_IN_LANES } from '../../src/lanes/table.js';
import { scripted } from '../run/scripted-terraform.js';
import { report } from './capture.js';

const config = {
  't.a': { value: '1' },
  't.early': { value: '1' },
  't.gated': { value: '1', needs: ['t.a'] },
  't.late': { value: '1', needs: ['t.gated'] },
};
const stages = [
  { name: 'one', targets: ['t.a'] },
  { name: 'two', targets: ['t.gated'], wait_for: [{ command: ['true'] }] },
];

test('the plan lists the changes in the order in which they are applied, the early part of rest too', async (t) => {
  const { events, steps } = await scripted({ config, manifest: { stages }, request: { env: process.env } });
  const { stdout } = await report(events.filter(({ type }) => type === 'plan'));
  t.deepEqual(steps, ['create t.a', 'create t.early', 'create t.gated', 'create t.late']);
  t.deepEqual(stdout.match(/\d\. \w+|t\.\w+/g), [
    ...['1. one', 't.a', '2. rest', 't.early'],
    ...['3. two', 't.gated', '4. rest', 't.late'],
  ]);
});

test("a healthy plan quotes no error code in a lane's reason", (t) => {
  t.deepEqual(
    BUILT_IN_LANES.filter(({ reason }) => /Error|Conflict|Failed|InProgress/.test(reason)),
    [],
  );
});
