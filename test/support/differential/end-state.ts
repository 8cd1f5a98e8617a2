// After exit 0, state and outputs are those of one `terraform apply`.
import type { Project } from '../project.js';
import type { Facts } from './facts.js';
import { terraform } from './plain.js';
import { isTargeted, withKnownCounts } from './scenario.js';
import { differences, snapshot, STATE } from './state.js';

const FLAG = 'create_before_destroy';

/** The `-target` workaround can itself repeat a diff, so the result of one plan with the counts known is right too. */
export async function endDifferences(p: Project, facts: Facts, stagedState: string): Promise<string[]> {
  const { scenario, dayOne, plain } = facts;
  const found = await stateDifferences(p, facts, plain.state, stagedState);
  if (found.length === 0 || !plain.workaround) return found;
  p.write({ ...withKnownCounts(scenario.after), [STATE]: dayOne });
  await terraform(p, ['apply', '-auto-approve', ...(scenario.flags ?? [])]);
  p.write(scenario.after);
  return (await stateDifferences(p, facts, p.read(STATE), stagedState)).length === 0 ? [] : found;
}

async function stateDifferences(
  p: Project,
  { scenario, dayOne }: Facts,
  plainState: string,
  stagedState: string,
) {
  // Terraform's targeted apply stores an inherited flag that its next targeted plan clears again.
  const read = (text: string) => snapshot(text, dayOne, isTargeted(scenario) ? [FLAG] : []);
  const [expected, actual] = [read(plainState), read(stagedState)];
  const found = differences(expected, actual);
  const isBookkeeping = (text: string) =>
    /^\S+ (\(deposed \w+\) )?(dependencies|create_before_destroy)\n/.test(text);
  if (found.length === 0 || !found.every(isBookkeeping)) return found;

  // Terraform brings these two up to date one run later, for an object that it did not write or did not plan whole.
  const settled = async (state: string) => {
    p.write({ [STATE]: state });
    await terraform(p, [
      'apply',
      '-auto-approve',
      ...(scenario.flags ?? []).filter((it) => it.startsWith('-target=')),
    ]);
    return read(p.read(STATE));
  };
  const later = differences(await settled(plainState), await settled(stagedState));
  return found.filter((text) => later.some((it) => it.split('\n')[0] === text.split('\n')[0]));
}
