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
