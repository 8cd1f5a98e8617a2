// What the summary says about objects that may be in Azure but not in state. A failure that has an `--adopt` flag
// has said it already.
import { leftBehindAdvice } from '../../recover/advice.js';
import { adoptFlag, UNKNOWN_ID } from '../../terraform/import-file.js';
import { isDone, type Resource } from '../state/resource.js';
import type { Resources } from '../state/run-state.js';
import type { Note } from '../summary/types.js';

const isInFailure = ({ status }: Resource) =>
  status.kind === 'failed' && status.failures.some(({ adopt }) => adopt !== undefined);

export function leftBehindNotes({ resources }: Resources): Note[] {
  const all = [...resources].filter(([, resource]) => !isInFailure(resource));
  const leftovers = all.flatMap(([address, { leftover }]) => (leftover ? { address, id: leftover.id } : []));
  const unsaved = all.flatMap(([, it]) => (it.leftover || isDone(it) ? [] : (it.unsavedCreate ?? [])));
  const inFlight = unsaved.filter(({ fate }) => fate.result === 'interrupted' && fate.identity !== 'action');
  const risky = inFlight.filter(({ fate }) => fate.identity !== 'fixed');
  const listOf = (some: typeof unsaved) => some.map(({ change }) => change.address.text).join(', ');

  const notes = [
    leftovers.length > 0 && {
      text: 'This run may have left these in Azure but not in state. If they are there, add this to the next run:',
      snippet: leftovers.map(adoptFlag).join(' '),
    },
    inFlight.length > 0 && {
      text:
        `Interrupted while creating ${listOf(inFlight)}. A provider that stops waiting can leave the object in Azure but not in state. ` +
        (risky.length > 0
          ? `Look for ${listOf(risky)} before you run again, or you may get a second one. `
          : '') +
        'If the next run says that one already exists, add its flag with its id:',
      snippet: inFlight
        .map(({ change }) => adoptFlag({ address: change.address.text, id: UNKNOWN_ID }))
        .join('\n'),
    },
    ...unsaved
      .filter((it) => !inFlight.includes(it))
      .map((it) => leftBehindAdvice(it, resources.get(it.change.address.text)?.recovered?.at(-1)))
      .map(({ advice, adopt }) => ({ text: advice, ...(adopt && { snippet: adopt }) })),
  ];
  return [...notes, ...keptUnseen(all)].flatMap((note) => (note ? { level: 'warning', ...note } : []));
}

/** An object in Azure's Failed state imports as if it were healthy. */
function keptUnseen(resources: [string, Resource][]): { text: string }[] {
  return resources
    .filter(([, it]) => it.unsavedCreate?.fate.result === 'unanswered' && isDone(it))
    .filter(([, it]) => it.writes.findLast(({ action }) => action !== 'update')?.action === 'import')
    .map(([address]) => ({
      text: `${address} was imported after the answer to its create was lost. It has the planned values, but nobody saw that create end, so check that it is healthy.`,
    }));
}
