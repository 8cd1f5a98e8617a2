// Terraform deletes a public IP before it updates the interface that lets go of it, so Azure refuses for ever.
// This finds the updates, still to come in the plan, that a refused delete has to follow.
import type { Change } from '../../terraform/plan.js';
import { entriesOf } from '../../terraform/values.js';
import type { ParsedError } from '../parse/index.js';
import { IN_USE } from '../rules/phrases.js';
import type { Context, ResourceFacts, RecentWrite } from '../types.js';
import { mentionsIn } from './mentions.js';
import { MENTIONED } from './named.js';
import type { Evidence } from './prerequisite.js';
import { letGo, RELEASED } from './released.js';
import { namesOf, factsOf } from './resource.js';

function timesIn(value: unknown, names: string[]): number {
  if (typeof value === 'string') return Number(names.includes(value.toLowerCase()));
  return entriesOf(value).reduce((sum, [, member]) => sum + timesIn(member, names), 0);
}

/** Some resources refer to another by its name, as a Data Factory dataset does to its linked service. */
function dropsName({ old, values }: RecentWrite, target: ResourceFacts): boolean {
  const names = namesOf(target);
  return timesIn(values, names) < timesIn(old.values, names);
}

const asWritten = (change: Change): RecentWrite => ({
  ...factsOf(change.address.text, change, 'update'),
  action: 'update',
  overlapped: false,
});

/** The addresses of the planned updates that would explain the error, if they had just been applied. */
export function updatesToFollow(error: ParsedError, context: Context): string[] {
  const { action, earlier = [], plannedUpdates = [], run } = context;
  if (action !== 'delete' || plannedUpdates.length === 0 || run === undefined) return [];
  const said = mentionsIn(error);
  const now: Evidence = { ...run(said), error, said, action, earlier };
  const planned = plannedUpdates.map(asWritten);
  const byId = planned.filter((it) => letGo(it, now));
  const byName = planned.filter((it) => !byId.includes(it) && dropsName(it, now.target));
  const after = (updates: RecentWrite[]): Evidence => ({ ...now, writes: [...now.writes, ...updates] });
  const explaining =
    (IN_USE.test(error.answer) ? RELEASED.find(after(byId)) : undefined) ??
    MENTIONED.find(after([...byId, ...byName]));
  const named = explaining?.writes.filter((it) => planned.includes(it)) ?? [];
  // Azure often names only the first of several users.
  return named.length === 0 ? [] : [...new Set([...named, ...byId])].map(({ address }) => address);
}
