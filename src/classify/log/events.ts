import type { RawError, RecentWrite } from '../types.js';

/** A write that the log shows as finished. */
export type LoggedWrite = Pick<RecentWrite, 'address' | 'action' | 'id'>;

/** What a line of Terraform's `-json` stream means to a reader of errors. */
export interface StreamEvent {
  error?: RawError;
  written?: LoggedWrite;
}

function field(value: unknown, ...path: string[]): unknown {
  return path.reduce((inner, key) => (inner as Record<string, unknown> | null | undefined)?.[key], value);
}

function text(value: unknown, ...path: string[]): string {
  const found = field(value, ...path);
  return typeof found === 'string' ? found : '';
}

/** Undefined for a line that is not from the stream. Most are of no interest and are not parsed. */
export function eventIn(line: string): StreamEvent | undefined {
  if (!line.startsWith('{') || !/"@level"|"type": ?"diagnostic"/.test(line)) return undefined;
  if (!/"type": ?"(?:diagnostic|apply_complete)"|"@level": ?"error"/.test(line)) return {};
  let event: unknown;
  try {
    event = JSON.parse(line);
  } catch {
    // CI systems cut long lines; what is left of an error can still be classified.
    const start = /"@level": ?"error", ?"@message": ?"(?:Error: )?/.exec(line);
    return start === null
      ? {}
      : { error: { summary: line.slice(start.index + start[0].length), detail: '' } };
  }
  const action = text(event, 'hook', 'action');
  if (text(event, 'type') === 'apply_complete' && (action === 'create' || action === 'update')) {
    return {
      written: {
        address: text(event, 'hook', 'resource', 'addr'),
        action,
        id: text(event, 'hook', 'id_value'),
      },
    };
  }
  const diagnostic = field(event, 'diagnostic');
  if (text(diagnostic, 'severity') !== 'error') return {};
  const address = text(diagnostic, 'address');
  return {
    error: {
      summary: text(diagnostic, 'summary'),
      detail: text(diagnostic, 'detail'),
      ...(address && { address }),
    },
  };
}
