// Azure's transient errors, from the scriptable provider and from provisioners.
import { anotherOperation, concurrentUpdate, internalServerError } from '../azure/errors.js';
import type { Project } from '../project.js';
import { refusalOf } from '../scriptable/index.js';
import type { Fault, Refusal, Scenario } from './scenario.js';

const ERRORS = [anotherOperation, () => internalServerError, () => concurrentUpdate];
/** Long enough for writes that Terraform starts together to overlap. */
const WRITE_MS = 15;

function errorText(turn: number): string {
  const { code, message } = ERRORS[turn % ERRORS.length]();
  return `polling failed: the Azure API returned the following error: Status: "Failed" Code: "${code}" Message: "${message}"`;
}

const HALF_MADE = 'waiting for the new object';

/** azstage does not know the scriptable provider's type. It replaces a tainted one only on the manifest's word. */
export function consentFor({ faults = [], refusals = [] }: Scenario): object | undefined {
  const isHalfMade = refusals.some(({ action, state }) => action === 'create' && state);
  if (!isHalfMade && !faults.some(({ when }) => when === 'create')) return undefined;
  return {
    leftovers: { replace: ['scriptable_thing'] },
    errors: isHalfMade ? [{ match: HALF_MADE, class: 'server' }] : undefined,
  };
}

function refusalText({ action, state }: Omit<Refusal, 'times'>, turn: number): string {
  // Only a write conflicts, so a read always gets the server's error.
  if (action !== 'create') return errorText(action === 'read' ? 1 : turn);
  // Any other error could mean that the create landed, and azstage would rightly stop.
  return state
    ? `${HALF_MADE}: ${errorText(turn)}`
    : refusalOf(turn % 2 ? concurrentUpdate : anotherOperation());
}

/** Goes in a resource's body. It succeeds unless `inject` says otherwise: each failure is a file, which failing uses up. */
export function flaky(name: string, when: Fault['when']): string {
  // Of instances that run at once, only the one whose `rm` succeeds has taken the failure.
  const command = `for f in fault-${when}-${name}-*; do { e=$(cat $f) && rm $f; } 2>/dev/null && echo $e && exit 1; done; true`;
  return `provisioner "local-exec" {\n${when === 'destroy' ? 'when = destroy\n' : ''}command = "${command}"\n}`;
}

export function inject(p: Project, { faults = [], refusals = [], collisions, lane }: Scenario): void {
  faults.forEach(({ name, when, times }, offset) => {
    for (let i = 0; i < times; i++) p.write({ [`fault-${when}-${name}-${i}`]: errorText(offset + i) });
  });
  p.scriptable.reset();
  refusals.forEach(({ times, ...refusal }, offset) => {
    for (let i = 0; i < times; i++)
      p.scriptable.refuse({ ...refusal, text: refusalText(refusal, offset + i) });
  });
  if (collisions) p.scriptable.collide();
  if (collisions || lane?.names.length) p.scriptable.writeMs = WRITE_MS;
}
