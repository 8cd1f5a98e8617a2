// Azure's transient errors, from the scriptable provider and from provisioners.
import { anotherOperation, concurrentUpdate, internalServerError } from '../azure/errors.js';
import type { Project } from '../project.js';
import type { Fault, Scenario } from './scenario.js';

const ERRORS = [anotherOperation, () => internalServerError, () => concurrentUpdate];
/** Long enough for writes that Terraform starts together to overlap. */
const WRITE_MS = 15;

function errorText(turn: number): string {
  const { code, message } = ERRORS[turn % ERRORS.length]();
  return `polling failed: the Azure API returned the following error: Status: "Failed" Code: "${code}" Message: "${message}"`;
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
    // Only a write conflicts, so a read always gets the server's error.
    const textOf = (i: number) => errorText(refusal.action === 'read' ? 1 : offset + i);
    for (let i = 0; i < times; i++) p.scriptable.refuse({ ...refusal, text: textOf(i) });
  });
  if (collisions) p.scriptable.collide();
  if (collisions || lane?.names.length) p.scriptable.writeMs = WRITE_MS;
}
