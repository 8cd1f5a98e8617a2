// A few of the cases that `npm run soak` generates by the hundred.
import { PROVIDER_FAULT } from '../support/differential/coverage.js';
import { check } from '../support/differential/property.js';
import test from '../support/serial.js';

/** A change to the generator gives each seed another case, so each names what its case has to exercise. */
const CASES = [
  {
    seed: 3,
    claim: 'stages, a lane and retries in place change nothing',
    shows: [
      'staged: several passes, retries aside',
      'writes shared a strict lane',
      'a write was held',
      PROVIDER_FAULT,
    ],
  },
  {
    seed: 5,
    claim: 'failing provisioners change nothing',
    shows: ['Terraform saw a create fail', PROVIDER_FAULT],
  },
  {
    seed: 28,
    claim: 'without the relay, a lane and retries change nothing',
    shows: ['no relay', 'writes shared a strict lane', PROVIDER_FAULT],
  },
];

for (const { seed, claim, shows } of CASES) {
  test(`[core] seed ${seed}: ${claim}`, async (t) => {
    const { problems, story, features } = await check(seed);
    t.deepEqual(problems, [], story);
    t.like(features, Object.fromEntries(shows.map((name) => [name, true])), story);
  });
}
