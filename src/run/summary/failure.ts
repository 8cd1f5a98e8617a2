// Failures that azstage finds itself, where no error of Terraform's is to blame.
import { ManifestError } from '../../manifest/problems.js';
import { Refusal } from '../../plan/refusal.js';
import { errorDiagnostic, UserError } from '../../terraform/diagnostic.js';
import type { Failure } from './types.js';

export function ownFailure(cause: string, advice = ''): Failure {
  const diagnostic = errorDiagnostic(cause, advice);
  return { class: 'permanent', rule: 'azstage', cause, advice, ids: {}, attempts: 1, diagnostic };
}

/** Even a fault in azstage itself must not cost the user the summary of what was applied. */
export function failureOf(error: unknown, env: NodeJS.ProcessEnv): Failure {
  if (error instanceof Refusal)
    return {
      ...ownFailure(error.message, error.detail),
      stop: { kind: error.kind, addresses: error.addresses },
    };
  if (error instanceof UserError) return ownFailure(error.message, error.detail);
  if (error instanceof ManifestError) return manifestFailure(error);
  const { message, stack = '', syscall } = error as NodeJS.ErrnoException;
  if (syscall) return ownFailure(message);
  const advice = env.AZSTAGE_DEBUG ? stack : 'Set AZSTAGE_DEBUG=1 to see where.';
  return ownFailure(`azstage failed unexpectedly: ${message}`, advice);
}

function manifestFailure({ problems, message }: ManifestError): Failure {
  const count = problems.length === 1 ? 'a mistake' : `${problems.length} mistakes`;
  const failure = ownFailure(`The manifest has ${count}`, message);
  const place = problems[0]?.at;
  const range = place && { filename: place.file, start: { line: place.line, column: place.column } };
  return { ...failure, rule: 'manifest', diagnostic: { ...failure.diagnostic, range } };
}
