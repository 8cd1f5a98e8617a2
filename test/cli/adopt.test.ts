import test from 'ava';
import { split } from 'shlex';
import { parseRun } from '../../src/cli/run-arguments.js';
import { adoptFlag } from '../../src/terraform/import-file.js';
import type { UserError } from '../../src/terraform/diagnostic.js';

const adopted = (args: string[], AZSTAGE_ADOPT?: string) =>
  parseRun('apply', args, { cwd: '/', env: { AZSTAGE_ADOPT } }, () => '').request.adopt;

const ODD = { address: 'module.m["a=b,c.d=e"].t.a["it\'s $${x}"]', id: '/x/y|a=b,c d' };

test('--adopt is repeatable, and the flag that azstage prints reads back the same', (t) => {
  t.deepEqual(adopted([...split(adoptFlag(ODD)), '--adopt=t.b[0]=/b', '--adopt', 't.b[0]=/b']), [
    ODD,
    { address: 't.b[0]', id: '/b' },
  ]);
});

test('AZSTAGE_ADOPT is split at line breaks, and at a comma only before another address', (t) => {
  t.deepEqual(adopted([], `${ODD.address}=${ODD.id}, t.b=/b,\r\n\n t.c=/c\n`), [
    ODD,
    { address: 't.b', id: '/b' },
    { address: 't.c', id: '/c' },
  ]);
});

test('the variable gives way to the flag, and is ignored where nothing can be imported', (t) => {
  t.deepEqual(adopted(['--adopt=t.a=/a'], 't.b=/b'), [{ address: 't.a', id: '/a' }]);
  t.deepEqual([adopted(['saved.tfplan'], 't.b=/b'), adopted(['-destroy'], 't.b=/b')], [[], []]);
});

test('a bad --adopt is refused with its cause', (t) => {
  const refusal = (args: string[], variable?: string) => {
    const { message, detail } = t.throws(() => adopted(args, variable)) as UserError;
    return `${message}: ${detail}`;
  };
  for (const value of ['', 't.a', '/id', 'module.m=/id', 't.a.id=/id', 't.a}=/id', 't.a["${x}"]=/id']) {
    t.regex(refusal(['--adopt', value]), /Invalid --adopt value: .* is not ADDRESS=ID\./);
  }
  t.regex(refusal(['--adopt', 't.a[web]=/id']), /a key needs double quotes/);
  t.regex(refusal(['--adopt', 't.a= ']), /has no id/);
  t.regex(refusal(['--adopt', 't.a=/a\nt.b=/b']), /line break/);
  t.regex(refusal(['--adopt', 'data.t.a=/id']), /managed resource/);
  t.regex(refusal([], 't.a=/a,t.a=/b'), /Invalid AZSTAGE_ADOPT value: t\.a is given two ids/);
  t.regex(refusal(['--adopt=t.a=/a', 'saved.tfplan']), /given at plan time/);
  t.regex(refusal(['--adopt=t.a=/a', '-destroy']), /in destroy mode/);
});
