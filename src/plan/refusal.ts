import { UserError } from '../terraform/diagnostic.js';

/** Why azstage itself refused a plan or stopped a run. */
export type StopKind =
  | 'delete-order'
  | 'create-before-destroy'
  | 'depends-on-later'
  | 'shared-value'
  | 'perpetual-diff'
  | 'ties-batches'
  | 'protected'
  | 'unapproved'
  | 'state-changed'
  | 'ahead-of-gate'
  | 'deferred'
  | 'move'
  | 'one-pass'
  | 'other-key'
  | 'no-progress';

/** azstage cannot do what was asked and keep its promises. `advice` holds the ways out. */
export class Refusal extends UserError {
  constructor(
    readonly kind: StopKind,
    readonly addresses: string[],
    cause: string,
    advice: string,
  ) {
    super(cause, advice);
  }
}

/** The first few of a list, for a sentence. */
export function listed(addresses: string[], most = 5): string {
  const more = addresses.length > most ? ` and ${addresses.length - most} more` : '';
  return addresses.slice(0, most).join(', ') + more;
}
