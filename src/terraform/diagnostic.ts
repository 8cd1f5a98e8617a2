/** An error or warning, in the shape of Terraform's `-json` stream. */
export interface Diagnostic {
  severity: string;
  summary: string;
  detail: string;
  address?: string;
  range?: {
    filename: string;
    start: { line: number; column: number };
    end?: { line: number; column: number };
  };
  snippet?: {
    context: string | null;
    code: string;
    start_line: number;
    values?: { traversal: string; statement: string }[];
  };
}

/** azstage's own errors about a Terraform process. Rules of the classifier give their advice. */
export const OUTPUT_INCOMPLETE = "Terraform's output is incomplete";
export const DISK_FULL = 'The disk of the temporary folder is full';

export function errorDiagnostic(summary: string, detail = ''): Diagnostic {
  return { severity: 'error', summary, detail };
}

/** Ends a command with a message for the user, and no stack trace. */
export class UserError extends Error {
  constructor(
    summary: string,
    readonly detail = '',
  ) {
    super(summary);
  }
}

/** For a plan from a later Terraform, which may mean something that azstage would get wrong. */
export function unknownToAzstage(what: string): UserError {
  return new UserError(
    `The plan has ${what}, which this version of azstage does not know`,
    'azstage applies nothing of this plan. Upgrade azstage, or plan and apply with Terraform itself.',
  );
}
