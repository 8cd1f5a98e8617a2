// A few of the cases that `npm run soak` generates by the hundred.
import { PROVIDER_FAULT } from '../support/differential/coverage.js';
import { check } from '../support/differential/property.js';
import test from '../support/serial.js';

/** A change to the generator gives each seed another case, so each names what its case has to exercise. */
const CASES = [
  {
    seed: 2013,
    claim: '[core] stages by key, a gate, a lane and retries in place keep the promise',
    shows: ['stages parted a block by key', 'a gate opened', 'writes shared a strict lane', PROVIDER_FAULT],
  },
  {
    seed: 2001,
    claim: '[core] a rollout stops at a sick batch, and --resume finishes it',
    shows: ['a rollout of resources, in several batches', 'a verify failed', 'a failure, then --resume'],
  },
  {
    seed: 2055,
    claim: 'failing provisioners keep the promise',
    shows: ['Terraform saw a create fail', PROVIDER_FAULT],
  },
  {
    seed: 2016,
    claim: 'without the relay, a lane and retries keep the promise [extra]',
    shows: ['no relay', 'writes shared a strict lane', PROVIDER_FAULT],
  },
];

for (const { seed, claim, shows } of CASES) {
  test(`${claim} (seed ${seed})`, async (t) => {
    const { problems, story, features } = await check(seed);
    t.deepEqual(problems, [], story);
    t.like(features, Object.fromEntries(shows.map((name) => [name, true])), story);
  });
}
