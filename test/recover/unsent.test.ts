import test from 'ava';
import { unsentSecrets } from '../../src/run/retry/unsent.js';
import { change } from '../plan/build.js';

/** The values before the failed update, in state after it, and in the retry's plan. */
function unsent(original: object, stored: object, wanted: object, afterSensitive = {}) {
  const retry = change('t.a', 'update', { before: stored, after: wanted, afterSensitive });
  return unsentSecrets(change('t.a', 'update', { before: original }), retry);
}

test('a secret that only state has taken is unsent, also beside a visible change in its block', (t) => {
  const login = (password: string, user: string) => ({ login: [{ password, user }] });
  const marks = { login: [{ password: true }] };
  t.deepEqual(unsent(login('old', 'a'), login('new', 'a'), login('new', 'b'), marks), ['login.0.password']);
});

test('so is the version of a write-only argument', (t) => {
  const version = (n: number) => ({ password_wo_version: n });
  t.deepEqual(unsent(version(1), version(2), version(2)), ['password_wo_version']);
});

test('what never changed, is sent again, or is read back, is not', (t) => {
  const marks = { same: true, again: true };
  const [original, wanted] = [
    { same: 1, again: 1, size: 1 },
    { same: 1, again: 2, size: 2 },
  ];
  t.deepEqual(unsent(original, { ...wanted, again: 1 }, wanted, marks), []);
});
