// What Terraform wrote may be cut short, damaged, or from a later version.
import test from 'ava';
import { zipSync } from 'fflate';
import { difference } from '../../src/run/approval/difference.js';
import { countsOf } from '../../src/run/summary/counts.js';
import { UserError } from '../../src/terraform/diagnostic.js';
import { isStateTrouble } from '../../src/terraform/known-diagnostics.js';
import { PlanFile } from '../../src/terraform/plan-file.js';
import { parsePlan } from '../../src/terraform/plan-json.js';
import { destroys, writes } from '../../src/terraform/plan.js';
import { StreamReader } from '../../src/terraform/stream.js';

const changesOf = (actions: string[], address = 't.a') => {
  const change = { actions, before: { id: '1' }, after: {} };
  return parsePlan(JSON.stringify({ resource_changes: [{ address, change }] })).changes;
};

test('forget and create, in either order, destroys nothing and does not approve a destroy', (t) => {
  const history = { failedCreate: false, done: false };
  const [destroying] = changesOf(['delete', 'create']);
  for (const actions of [
    ['forget', 'create'],
    ['create', 'forget'],
  ]) {
    const [change] = changesOf(actions);
    t.deepEqual(countsOf(change), { add: 1, change: 0, destroy: 0, import: 0, forget: 1 });
    t.deepEqual([writes(change), destroys(change), change.createFirst], [true, false, false]);
    t.is(difference(change, change, history), undefined);
    t.regex(difference(destroying, change, history) ?? '', /old object would be destroyed/);
    t.regex(difference(change, destroying, history) ?? '', /old object would be forgotten/);
  }
});

test('an action or a JSON format that azstage does not know is refused', (t) => {
  t.throws(() => changesOf(['archive']), { instanceOf: UserError, message: /action "archive" for t\.a/ });
  t.throws(() => changesOf(['update', 'create']), { message: /"update, create"/ });
  t.throws(() => parsePlan('{"format_version":"2.0"}'), { message: /JSON format 2\.0/ });
  t.deepEqual(parsePlan('{"format_version":"1.9"}').changes, []);
  t.deepEqual(changesOf(['open'], 'ephemeral.t.a'), []);
});

function planFile(entries: Record<string, string>) {
  const all = { tfplan: '\x08\x03', tfstate: '{"serial":1}', 'tfconfig/modules.json': '[]', ...entries };
  const zip = zipSync(
    Object.fromEntries(Object.entries(all).map(([name, text]) => [name, Buffer.from(text, 'latin1')])),
  );
  return new PlanFile(Buffer.from(zip));
}

test('a plan file of a later format is refused, and a damaged entry is named without being quoted', (t) => {
  t.like(planFile({}).scope(), { mode: 'normal' });
  t.throws(() => planFile({ tfplan: '\x08\x04' }).scope(), { message: /file format 4/ });
  t.throws(() => planFile({ tfplan: '\x88\x01\x07' }).scope(), { message: /planning mode 7/ });
  for (const tfstate of ['{"password": hush', 'null']) {
    const message = 'The plan file is damaged: its entry "tfstate" cannot be read';
    t.throws(() => planFile({ tfstate }).state(), { instanceOf: UserError, message });
  }
  t.throws(() => planFile({ 'tfconfig/modules.json': '{}' }).modules(), { message: /modules\.json/ });
});

test('a stream that is cut or never closed, or whose process was killed, stops the run', (t) => {
  const line = (message: object) => JSON.stringify({ '@level': 'info', ...message });
  const total = (operation: string) => line({ type: 'change_summary', changes: { operation } });
  const outputs = line({ type: 'outputs', outputs: {} });
  const busy = line({ type: 'diagnostic', diagnostic: { severity: 'error', summary: 'busy', detail: '' } });
  const stops = (lines: string[], exit: object) => {
    const reader = new StreamReader(() => undefined);
    for (const it of lines) reader.read(it);
    const { errors, stderr } = reader.finish({ stdout: '', stderr: '', ...exit });
    t.is(stderr, '');
    return errors.some(isStateTrouble);
  };
  t.false(stops([total('plan')], { code: 0 }));
  t.false(stops([total('apply'), outputs], { code: 0 }));
  t.false(stops([busy], { code: 1 }));
  t.true(stops([], { code: 0 }));
  t.true(stops([total('apply')], { code: 0 }));
  t.true(stops([busy.slice(0, 30) + total('apply'), outputs], { code: 0 }));
  t.true(stops([busy, busy.slice(0, 30)], { code: 1 }));
  t.false(stops([total('apply'), outputs], { code: 0, diskFull: true }));
  t.true(stops([], { code: 1, diskFull: true }));
  t.true(stops([busy], { signal: 'SIGKILL' }));
});
