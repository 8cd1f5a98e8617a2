// `apply --resume FILE`: the file is the approval, and a new plan tells what is left of it.
import { isDeepStrictEqual } from 'node:util';
import type { Schedule } from '../../plan/schedule.js';
import { instancesIn } from '../../terraform/state.js';
import { acceptFullPlan } from '../full-plan/accept.js';
import { currentState } from '../project/state-watch.js';
import type { Tools } from '../project/tools.js';
import { updateEach, type RunState } from '../state/run-state.js';
import { readSavedPlan, type Opened } from './saved.js';

/** Checks the file as for any apply, but for the state's serial, and gives the state that the run starts in. */
export async function resumeFrom(tools: Tools, start: RunState, opened: Opened): Promise<RunState> {
  const made = await readSavedPlan(tools, opened);
  const { changes } = made.plan;
  const then = opened.zip ? [opened.zip.state(), opened.zip.previousState()].map(instancesIn) : [];
  const now = instancesIn(await currentState(tools.project, start.request));
  const isAsPlanned = (address: string) =>
    then.some((it) => isDeepStrictEqual(it.get(address), now.get(address)));

  // State remembers neither `-replace` nor a trigger of `replace_triggered_by` that has been applied. Such a
  // replacement is still to be made where state holds the very object that the plan was made for.
  const asked = changes.filter(
    ({ reason }) => reason === 'replace_by_triggers' || reason === 'replace_by_request',
  );
  const { schedule } = acceptFullPlan({ ...start, request: { ...start.request, until: undefined } }, made);
  const replaces = [
    ...new Set([...asked.map(({ address }) => address.text), ...start.request.replaces]),
  ].filter(
    (address) => now.has(address) && [address, ...changedAfterDelete(schedule, address)].every(isAsPlanned),
  );
  return {
    ...updateEach(start, changes, (resource, approved) => ({ ...resource, approved })),
    request: { ...start.request, replaces },
    pendingReplacements: new Set(replaces),
  };
}

/**
 * A machine's extension has the same attributes after its replacement as before. But it is deleted before the
 * machine changes, so once the machine has changed, the extension in state is the new one.
 */
function changedAfterDelete({ placed, ties, isFirm }: Schedule, address: string): string[] {
  const item = placed.get(address);
  const all = item
    ? ties.walk('later', (kind) => kind === 'delete-order' || kind === 'delete-first')(item)
    : [];
  // `--until` can part any two changes that are neither firmly tied nor in one batch.
  const inOneBatch = (other: string) =>
    placed.get(other)?.batch === item?.batch && (item?.owner ?? !item?.batch);
  return all
    .filter((tie) => isFirm(tie) || inOneBatch(tie.later.address.text))
    .map(({ later }) => later.address.text);
}
