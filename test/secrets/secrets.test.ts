import test from 'ava';
import fc from 'fast-check';
import { Secrets } from '../../src/secrets/secrets.js';
import { TextIndex } from '../../src/secrets/text-index.js';

const MASK = '(sensitive value)';

function masked(secret: string, text: string) {
  const secrets = new Secrets();
  secrets.add([secret]);
  return secrets.mask(text);
}

test('a secret is masked in any letter case, in any script', (t) => {
  const quotes = [
    ['Ärger-Passwort1', 'ärger-passwort1'],
    ['ärger-passwort1', 'ÄRGER-PASSWORT1'],
    ['Пароль-1', 'пАРОЛЬ-1'],
    ['ΚΩΔΙΚΟΣ', 'κωδικοσ'],
    ['İzmir-1', 'izmir-1'],
    ['ılık-su', 'ILIK-SU'],
    ['Straße-1', 'STRASSE-1'],
    ['A\u0308rger-1', 'Ärger-1'],
    ['Ärger-1', '%C3%A4rger-1'],
    ['Ärger-1', '\\u00c4rger-1'],
  ];
  for (const [secret, quote] of quotes) t.is(masked(secret, `İß <${quote}>`), `İß <${MASK}>`, secret);
});

test("a secret is masked as Go's, JavaScript's and a form's URL encoders spell it", (t) => {
  for (const quote of ['a%2A~+%28b', 'a*~%20(b', 'a*%7E+%28b']) t.is(masked('a*~ (b', quote), MASK, quote);
});

test('of thousands of ids that begin alike, only the sensitive ones are masked', (t) => {
  const ids = Array.from({ length: 2000 }, (_, i) => `/subscriptions/1/resourceGroups/rg/vaults/v${i}/x`);
  const secrets = new Secrets();
  secrets.add(ids.filter((_, i) => i % 2 === 0));
  t.is(secrets.mask(ids.join('\n')), ids.map((id, i) => (i % 2 === 0 ? MASK : id)).join('\n'));
});

test('the index finds the longest text at each place, short or long', (t) => {
  const unit = fc.constantFrom('a', 'b', 'á', 'ab'.repeat(62), 'a'.repeat(252));
  const text = (minLength: number, maxLength: number) => fc.string({ unit, minLength, maxLength });
  const property = fc.property(fc.array(text(4, 6), { maxLength: 20 }), text(0, 4), (texts, between) => {
    const index = new TextIndex();
    for (const it of texts) index.add(it);
    const subject = texts.slice(0, 3).join(between).slice(0, -1);
    const places = Array.from({ length: subject.length }, (_, at) => at);
    const expected = (at: number) =>
      Math.max(0, ...texts.map((it) => (subject.startsWith(it, at) ? it.length : 0)));
    t.deepEqual(
      places.map((at) => index.longestAt(subject, at)),
      places.map(expected),
    );
  });
  fc.assert(property, { seed: 7, numRuns: 40 });
});

test('what a write waits for, and the cause of a retry, are masked', (t) => {
  const secrets = new Secrets();
  secrets.add(['hush-1']);
  t.deepEqual(secrets.maskAll({ waitsFor: 'lane hush-1', retries: [{ cause: 'hush-1 is busy' }] }), {
    waitsFor: `lane ${MASK}`,
    retries: [{ cause: `${MASK} is busy` }],
  });
});

test('a secret is masked however an error quotes it', (t) => {
  const secrets = new Secrets();
  const secret = 'P@ss "w<rd" 1/2';
  secrets.add([{ nested: [secret, 987654, true, 'no'] }, 'first line\nsecond line']);
  const quoted = [
    secret,
    secret.toLowerCase(),
    JSON.stringify(secret).slice(1, -1),
    encodeURIComponent(secret),
    btoa(secret),
    '987654',
    'second line',
  ];
  for (const text of quoted) t.is(secrets.mask(`<${text}>`), '<(sensitive value)>');
  t.is(secrets.mask('true, no'), 'true, no');
});

test('a secret as long as a certificate is masked, and so are two that overlap', (t) => {
  const secrets = new Secrets();
  const long = 'MIIE'.repeat(20_000);
  secrets.add([long, 'abcd-ef', 'ef-ghij']);
  t.is(secrets.mask(`İ ${long}. abcd-ef-ghij.`), 'İ (sensitive value). (sensitive value).');
});

test("masking leaves an event's own words alone, but nothing in an output's value", (t) => {
  const secrets = new Secrets();
  secrets.add(['failed', 4711]);
  const event = {
    result: 'failed',
    cause: 'it failed',
    attempts: 4711,
    outputs: { name: { value: { type: 'failed', pin: 4711 } } },
  };
  const MASK = '(sensitive value)';
  t.deepEqual(secrets.maskAll(event), {
    ...event,
    cause: `it ${MASK}`,
    outputs: { name: { value: { type: MASK, pin: MASK } } },
  });
});
