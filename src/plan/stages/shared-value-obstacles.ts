// Resources that share an ephemeral value must share a pass. Here is what can stand in the way.
import { sends } from '../../terraform/one-time-values.js';
import { schedule } from '../schedule.js';
import { sharings, sharingText } from '../targeting/shared-values.js';
import type { Work } from '../work.js';
import type { Placed } from './place.js';

const ADVICE = 'Or store the value in a Key Vault, and read it from there.';

export function sharedValueObstacles(work: Work): string[] {
  return [...withDeferredUsers(work), ...withSkippedGates(work)];
}

function withDeferredUsers({ oneTimeValues = [], changes, deferred }: Work): string[] {
  return oneTimeValues.flatMap((value) => {
    const now = changes.find((change) => sends(value, change));
    const later = [...value.users.keys()].find((block) => deferred.has(block));
    if (!now || !later) return [];
    const why = sharingText(value.name, [now.address.text, later]);
    return `${why}, but ${later} cannot be planned yet. First apply what it waits for, with -target. ${ADVICE}`;
  });
}

/** Going past a gate is not for azstage to decide. */
function withSkippedGates(work: Work): string[] {
  const shared = sharings(work.oneTimeValues, work.changes);
  if (shared.length === 0) return [];
  const gatesBefore = (item?: Placed) =>
    item ? [item.group, ...item.group.needs].flatMap(({ gated }) => gated) : [];
  const together = schedule(work).placed;
  const skipped = [...schedule({ ...work, oneTimeValues: [] }).placed].flatMap(([address, apart]) => {
    const kept = gatesBefore(together.get(address));
    return apart.owner ? gatesBefore(apart).filter((stage) => !kept.includes(stage)) : [];
  });
  if (skipped.length === 0) return [];
  const why = shared.map(({ name, changes }) =>
    sharingText(
      name,
      changes.map(({ address }) => address.text),
    ),
  );
  const stages = [...new Set(skipped.map(({ name }) => name))].join(', ');
  return [
    `${why.slice(0, 3).join('. ')}. That would skip the gate of stage ${stages}. Put them in one stage. ${ADVICE}`,
  ];
}
