import test from 'ava';
import fc from 'fast-check';
import { formatUserError, formatUserErrorAsJson } from '../../src/report/diagnostic.js';
import { createTerminalStyle, hang, PLAIN } from '../../src/report/style.js';
import { clip, inert, inertInColour, inertJson } from '../../src/report/text.js';
import { commandsIn, CONTROL, hostileText, SEEDED } from './hostile.js';

const OFTEN = { ...SEEDED, numRuns: 3000 };

test('inert text holds no command and no control character, and stays as it is', (t) => {
  fc.assert(
    fc.property(hostileText, (text) => {
      const safe = inert(text);
      return commandsIn(safe).length === 0 && !CONTROL.test(safe) && inert(safe) === safe;
    }),
    OFTEN,
  );
  t.is(inert('a\r::error::b ##vso[c]'), 'a\n: :error::b ## vso[c]');
});

test('ordinary text is left alone', (t) => {
  const text = 'std::vector "é" 🙂\tand\n  # a[0] ## b, fe80::1';
  t.is(inert(text), text);
});

test('colours survive where they may, and no other sequence does', (t) => {
  t.is(inertInColour('\u001b[32m+\u001b[0m a\u001b[2J\u001b]0;title\u0007b'), '\u001b[32m+\u001b[0m ab');
  t.is(inert('\u001b[32m+\u001b[0m'), '+');
});

test('inert JSON parses to the same value', (t) => {
  fc.assert(
    fc.property(hostileText, (text) => {
      const line = inertJson({ [text]: text });
      t.deepEqual(JSON.parse(line), { [text]: text });
      return commandsIn(line).length === 0 && !CONTROL.test(line) && !/[\n\u2028]/.test(line);
    }),
    OFTEN,
  );
});

test('clipping never leaves half a character', (t) => {
  t.is(clip('ab🙂cd', 4), 'ab…');
  t.is(clip('abcd', 4), 'abcd');
});

test('prose wraps between words on a terminal, and not in a log', async (t) => {
  const text = 'one two three a-very-long-identifier four';
  t.is(
    hang('Id: ', text, await createTerminalStyle(false, 14)),
    'Id: one two\n    three\n    a-very-long-identifier\n    four',
  );
  t.is(hang('', 'a\n  one two', await createTerminalStyle(false, 8)), 'a\n  one\n  two');
  t.is(hang('Id: ', text, PLAIN), `Id: ${text}`);
});

test('a refusal looks like any fatal error, and has a JSON form', (t) => {
  t.is(formatUserError('Bad flag', 'One.\n::two', false), 'Error: Bad flag\n\n  One.\n  : :two\n');
  const [version, error] = formatUserErrorAsJson('Bad flag', 'One.')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  t.is(version.type, 'version');
  t.regex(version['@message'], /^azstage \d+\.\d+\.\d+/);
  t.like(error, {
    '@level': 'error',
    type: 'diagnostic',
    diagnostic: { summary: 'Bad flag', detail: 'One.' },
  });
});
