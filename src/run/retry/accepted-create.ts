import { changeAt, type Attempt, type Resource } from '../state/resource.js';

/** Remembers whether a failed create may have left an object of this run's making in Azure. */
export function withAcceptedCreate(resource: Resource, { step, errors }: Attempt): Resource {
  if (step !== 'create' || errors.some(({ verdict }) => verdict.class === 'exists')) return resource;
  if (errors.some(({ verdict }) => verdict.writeAccepted)) {
    return { ...resource, acceptedCreate: changeAt(resource) };
  }
  const failedInExistenceCheck = errors.every(({ diagnostic: { summary, detail } }) =>
    /checking for (the )?presence of/i.test(`${summary} ${detail}`),
  );
  // An attempt that got past that check found nothing there, so whatever turns up later is not from before it.
  return failedInExistenceCheck ? resource : { ...resource, acceptedCreate: undefined };
}
