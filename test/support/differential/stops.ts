// Where azstage may stop short of plain Terraform's result. Terraform itself must bear out each reason.
import type { Project } from '../project.js';
import { terraform, UNKNOWN_COUNT, type Reference } from './plain.js';
import type { Scenario } from './scenario.js';
import type { Staged } from './staged.js';

export const STATE = 'terraform.tfstate';
export const SET_OFF = /^(\S+): it would be replaced, not updated$/gm;

export const STOPS = {
  trigger: 'stopped at a trigger that a saved plan did not show',
  move: 'stopped before a move that would keep a destroyed object',
  deposed: 'stopped at a deposed object that -target hid from a saved plan',
  cycle: 'stopped at a cycle that plain Terraform has too',
};

function namedBy({ summary }: Staged, pattern: RegExp): string[] {
  return summary.failures.flatMap(({ advice }) => [...advice.matchAll(pattern)].map(([, it]) => it));
}

function destroysAll({ steps }: Reference, addresses: string[]): boolean {
  const destroyed = (address: string) => steps.some((it) => it.action === 'delete' && it.address === address);
  return addresses.length > 0 && addresses.every(destroyed);
}

/** What Terraform would change once more, right after a run, never settles. */
export async function perpetualIn(p: Project): Promise<string[]> {
  return (await terraform(p, ['plan'], UNKNOWN_COUNT)).changes.map(({ resource }) => resource.addr);
}

/** The refusal to destroy something under deferred instances. */
export function isTrueHazard(staged: Staged, plain: Reference): boolean {
  return destroysAll(
    plain,
    namedBy(staged, /^(\S+) would be \w+ under deferred resources that depend on it/gm),
  );
}

/** Which of `STOPS` explains a failed run, if any. */
export async function promisedStop(
  p: Project,
  { flags = [] }: Scenario,
  { plain, staged }: { plain: Reference; staged: Staged },
  { dayOne, plainState }: Record<string, string>,
): Promise<string | undefined> {
  if (destroysAll(plain, namedBy(staged, /^(\S+) would be destroyed and made again as /gm))) {
    return p.read(STATE) === dayOne ? STOPS.move : undefined;
  }
  if (staged.summary.failures.every(({ cause }) => cause.startsWith('Cycle: '))) {
    const { stdout } = await p.terraform('plan', '-json');
    return String(stdout).includes('"summary":"Cycle: ') ? STOPS.cycle : undefined;
  }
  const hidden = namedBy(staged, /^(\S+): a deposed object would be destroyed/gm);
  if (destroysAll(plain, hidden)) {
    p.write({ [STATE]: dayOne });
    const { changes } = await terraform(p, ['plan', ...flags]);
    // The stream does not say which deletes are of deposed objects, so they are counted.
    const isShown = hidden.some(
      (address) =>
        changes.filter((it) => ['delete', 'replace'].includes(it.action) && it.resource.addr === address)
          .length >= plain.steps.filter((it) => it.action === 'delete' && it.address === address).length,
    );
    return isShown ? undefined : STOPS.deposed;
  }
  const named = namedBy(staged, SET_OFF);
  if (named.length === 0) return undefined;
  p.write({ [STATE]: plainState });
  const next = await perpetualIn(p);
  return named.every((address) => next.includes(address)) ? STOPS.trigger : undefined;
}
