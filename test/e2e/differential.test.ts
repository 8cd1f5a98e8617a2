// A few of the cases that `npm run soak` generates by the hundred.
import { PROVIDER_FAULT } from '../support/differential/coverage.js';
import { check } from '../support/differential/property.js';
import test from '../support/serial.js';

/** A change to the generator gives each seed another case, so each names what its case has to exercise. */
const CASES = [
  { seed: 100, claim: 'retries by planning again change nothing', shows: ['no relay', PROVIDER_FAULT] },
];

for (const { seed, claim, shows } of CASES) {
  test(`[core] seed ${seed}: ${claim}`, async (t) => {
    const { problems, story, features, staging } = await check(seed);
    t.deepEqual(problems, [], story);
    t.like({ ...features, ...staging }, Object.fromEntries(shows.map((name) => [name, true])), story);
  });
}
