// What the summary says about objects that may be in Azure but not in state. It leaves out those whose failure
// already has an `--adopt` flag.
import { leftBehindAdvice } from '../../recover/advice.js';
import type { UnsavedCreate } from '../../recover/leftover.js';
import { adoptFlag, UNKNOWN_ID } from '../../terraform/import-file.js';
import { isDone, type Resource } from '../state/resource.js';
import { at, type Resources } from '../state/run-state.js';
import type { Note } from '../summary/types.js';

interface LeftBehind {
  text: string;
  flags: string[];
}

export function leftBehindNotes(state: Resources): Note[] {
  return [...leftBehind(state), ...keptUnseen(state)].map(({ text, flags }) => ({
    level: 'warning',
    text,
    ...(flags.length > 0 && { snippet: flags.join(' ') }),
  }));
}

export function leftBehindFlags(state: Resources): string[] | undefined {
  const flags = leftBehind(state).flatMap((it) => it.flags);
  return flags.length > 0 ? flags : undefined;
}

const hasFlag = ({ status }: Resource) =>
  status.kind === 'failed' && status.failures.some(({ adopt }) => adopt);

function leftBehind(state: Resources): LeftBehind[] {
  const untold = [...state.resources].filter(([, resource]) => !hasFlag(resource));
  const leftovers = untold.flatMap(([address, { leftover }]) =>
    leftover ? adoptFlag({ address, id: leftover.id }) : [],
  );
  const unsaved = untold.flatMap(([, it]) => (it.leftover || isDone(it) ? [] : (it.unsavedCreate ?? [])));
  // An interrupt can end fifty creates at once, so those share one note.
  const wasInFlight = ({ fate }: UnsavedCreate) =>
    fate.result === 'interrupted' && fate.identity !== 'action';
  const text =
    'This run may have left these in Azure but not in state. If they are there, add this to the next run:';
  return [
    ...(leftovers.length > 0 ? [{ text, flags: leftovers }] : []),
    ...inFlight(unsaved.filter(wasInFlight)),
    ...unsaved
      .filter((it) => !wasInFlight(it))
      .map((it) => leftBehindAdvice(it, at(state, it.change.address.text).recovered?.at(-1)))
      .map(({ advice, adopt }) => ({ text: advice, flags: adopt ? [adopt] : [] })),
  ];
}

function inFlight(creates: UnsavedCreate[]): LeftBehind[] {
  if (creates.length === 0) return [];
  const addressesOf = (some: UnsavedCreate[]) => some.map(({ change }) => change.address.text);
  const risky = addressesOf(creates.filter(({ fate }) => fate.identity !== 'fixed'));
  const sentences = [
    `Interrupted while creating ${addressesOf(creates).join(', ')}.`,
    'A provider that stops waiting can leave the object in Azure but not in state.',
    ...(risky.length > 0
      ? [`Look for ${risky.join(', ')} before you run again, or you may get a second one.`]
      : []),
    'To adopt one that exists, add its flag with its id:',
  ];
  const flags = addressesOf(creates).map((address) => adoptFlag({ address, id: UNKNOWN_ID }));
  return [{ text: sentences.join(' '), flags }];
}

/** An object in Azure's Failed state imports as if it were healthy. */
function keptUnseen({ resources }: Resources): LeftBehind[] {
  return [...resources]
    .filter(([, it]) => it.unsavedCreate?.fate.result === 'unanswered' && isDone(it))
    .filter(([, it]) => it.writes.findLast(({ action }) => action !== 'update')?.action === 'import')
    .map(([address]) => ({
      text: `${address} was imported after the answer to its create was lost. It has the planned values, but nobody saw that create end, so check that it is healthy.`,
      flags: [],
    }));
}
