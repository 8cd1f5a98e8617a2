import test from 'ava';
import fc from 'fast-check';
import { change, GATE, scheduled, stages, VERIFY, workOf } from './build.js';

const block = fc.record({
  action: fc.constantFrom('create', 'update', 'replace', 'delete'),
  createFirst: fc.boolean(),
  parents: fc.array(fc.nat(), { maxLength: 2 }),
  stage: fc.nat(3),
});
const checkpoint = fc.constantFrom('', '', GATE, VERIFY, "after: [['true']]");

test('passes keep dependencies, the order of deletes and every checkpoint, or the plan is refused', (t) => {
  let refused = 0;
  const property = fc.property(
    fc.array(block, { minLength: 1, maxLength: 8 }),
    fc.tuple(checkpoint, checkpoint, checkpoint),
    (blocks, checks) => {
      const name = (i: number) => `t.s${blocks[i].stage}_${i}`;
      const changes = blocks.map(({ action, createFirst }, i) =>
        change(name(i), action, { createFirst: createFirst && action === 'replace' }),
      );
      const edges = blocks.flatMap(({ parents }, i) =>
        i > 0 ? parents.map((it) => `${name(i)} > ${name(it % i)}`) : [],
      );
      const yaml = stages(...checks.map((check, i) => `name: s${i}, targets: ['t.s${i}*'], ${check}`));
      const { schedule, refusals } = scheduled({ changes, edges, yaml, relayed: () => true });
      if (refusals.length > 0) return ++refused > 0 && checks.some(Boolean);

      const { passes } = schedule;
      const placed = passes.flatMap(({ items }, pass) => items.map((item) => ({ ...item, pass })));
      t.is(placed.filter(({ old }) => !old).length, changes.length);
      const { graph } = workOf({ changes, edges });
      const writes = ({ change, old }) => !old && change.action !== 'delete';
      const deletes = ({ change, old }) =>
        old || change.action === 'delete' || (change.action === 'replace' && !change.createFirst);
      for (const child of placed) {
        const above = graph.above([child.address.block]);
        for (const parent of placed.filter(({ address }) => above.has(address.block))) {
          if (writes(child) && writes(parent) && parent.pass > child.pass) return false;
          const holdsOn = deletes(child) || (parent.old && child.change.action !== 'create');
          if (deletes(parent) && holdsOn && parent.pass < child.pass) return false;
        }
      }
      return passes.every(({ opens, closes }, pass) => {
        const earliest = (from: string, strictly: boolean) =>
          Math.min(
            ...placed
              .filter(({ owner }) => owner && (strictly ? owner.name > from : owner.name >= from))
              .map((it) => it.pass),
          );
        return (
          opens.every(
            ({ stage, items }) =>
              stage.gates.length * items.length === 0 || earliest(stage.name, false) >= pass,
          ) &&
          closes.every(
            ({ stage, verifies, runsAfter }) => !(verifies || runsAfter) || earliest(stage.name, true) > pass,
          )
        );
      });
    },
  );
  fc.assert(property, { seed: 7, numRuns: 1000 });
  t.true(refused > 50 && refused < 500, `${refused} were refused`);
});
