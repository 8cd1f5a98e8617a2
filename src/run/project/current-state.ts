import { parseState, type State } from '../../terraform/state.js';
import { readIfThere } from '../../terraform/workdir.js';
import { flagValue } from '../request.js';
import type { Session } from '../session.js';

export async function currentState({
  request,
  project,
}: Pick<Session, 'request' | 'project'>): Promise<State> {
  // `state pull` does not take the flag.
  const file = flagValue(request, 'state');
  return parseState(
    file ? (readIfThere(project.workdir.path(file)) ?? '') : await project.terraform.pullState(),
  );
}
