import { changeAt, type Attempt, type Resource } from '../state/resource.js';

/** Remembers whether a failed create may have left an object of this run's making in Azure, and in what shape. */
export function withAcceptedCreate(resource: Resource, { step, errors }: Attempt): Resource {
  const [verdicts, change] = [errors.map(({ verdict }) => verdict), changeAt(resource)];
  // The update that finishes a kept leftover can break it.
  if (step === 'update' && !verdicts.every((it) => it.writeSucceeded))
    return { ...resource, acceptedCreate: undefined };
  if (step !== 'create' || verdicts.some((it) => it.class === 'exists')) return resource;
  if (change && verdicts.some((it) => it.writeAccepted)) {
    return { ...resource, acceptedCreate: { change, succeeded: verdicts.every((it) => it.writeSucceeded) } };
  }
  // An attempt that got past the existence check found nothing there, so whatever turns up later is not from before it.
  return verdicts.every((it) => it.inExistenceCheck) ? resource : { ...resource, acceptedCreate: undefined };
}
