import test from 'ava';
import fc from 'fast-check';
import { InstancesByKey } from '../../src/plan/keys/instances-by-key.js';
import { Keys } from '../../src/plan/keys/keys.js';
import { change, stages, workOf } from './build.js';

const yaml = stages('name: s, targets: ["module.m", "t.*"], rollout: { batch: 1 }');
const key = fc.constantFrom('', '[0]', '[1]', '[2]', '[3]');
const address = fc.oneof(
  fc.tuple(fc.constantFrom('t.a', 't.b'), key).map((parts) => parts.join('')),
  fc
    .tuple(key, fc.constantFrom('t.c', 't.d'), key)
    .map(([outer, block, own]) => `module.m${outer}.${block}${own}`),
);

test('the index finds the same instances as comparing with each of them', (t) => {
  let [tied, apart] = [0, 0];
  const property = fc.property(fc.uniqueArray(address, { minLength: 6, maxLength: 20 }), (addresses) => {
    const changes = addresses.map((it) => change(it));
    const keys = new Keys(workOf({ changes, yaml }));
    const all = changes.map((it) => ({ levels: keys.of(it.address) }));
    const index = new InstancesByKey(all, keys);
    for (const { levels } of all) {
      const used = all.filter((it) => !keys.areApart(levels, it.levels));
      t.deepEqual(index.usedBy(levels), used);
      t.deepEqual(
        index.using(levels),
        all.filter((it) => !keys.areApart(it.levels, levels)),
      );
      tied += used.length;
      apart += all.length - used.length;
    }
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
  t.true(tied > 1000 && apart > 1000, `${tied} tied, ${apart} apart`);
});

test('an extension is compared only with its own machine, however many there are', (t) => {
  const instances = (block: string) => Array.from({ length: 200 }, (_, i) => change(`${block}[${i}]`));
  const [machines, extensions] = [instances('t.machine'), instances('t.extension')];
  const keys = new Keys(workOf({ changes: [...machines, ...extensions], yaml }));
  let comparisons = 0;
  const counting = { areApart: (a, b) => (comparisons++, keys.areApart(a, b)) };
  const [ofMachines, ofExtensions] = [machines, extensions].map((some) =>
    some.map(({ address }) => ({ levels: keys.of(address) })),
  );
  const [used, users] = [ofMachines, ofExtensions].map((some) => new InstancesByKey(some, counting));
  t.deepEqual(
    ofExtensions.flatMap(({ levels }) => used.usedBy(levels)),
    ofMachines,
  );
  t.deepEqual(
    ofMachines.flatMap(({ levels }) => users.using(levels)),
    ofExtensions,
  );
  t.true(comparisons <= 5 * 200, `${comparisons} comparisons`);
});
