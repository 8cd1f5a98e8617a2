import { stripVTControlCharacters } from 'node:util';
import { DISK_FULL, errorDiagnostic, OUTPUT_INCOMPLETE, type Diagnostic } from './diagnostic.js';
import type { Exit } from './process.js';
import { parseJson, toJson } from './values.js';

export interface StreamOutput {
  sensitive: boolean;
  value?: unknown;
  type?: unknown;
  action?: string;
}

/** One line of Terraform's `-json` stream; only the fields that azstage reads. */
export type Message = {
  type: string;
  '@message'?: string;
  diagnostic?: Diagnostic;
  change?: { resource: { addr: string }; action: string };
  hook?: {
    resource?: { addr: string; resource_type?: string };
    /** A step, or in the hooks of a provider's action, that action. */
    action?: string | { addr: string };
    lifecycle?: { resource: { addr: string } };
    id_value?: string;
    elapsed_seconds?: number;
    provisioner?: string;
    output?: string;
  };
  changes?: { operation: string };
  outputs?: Record<string, StreamOutput>;
  state?: unknown;
};

/** What one `plan` or `apply` came to. */
export interface CommandOutcome {
  /** It failed if there are any, whatever its exit code: a plan can exit 0 after a missing `-var-file`. */
  errors: Diagnostic[];
  warnings: Diagnostic[];
  outputs: Record<string, StreamOutput>;
  /** Whether the stream announced any change, read or action. */
  planned: boolean;
  /** The whole state as JSON, which Terraform prints when it can save it nowhere. */
  stateDump?: string;
  stderr: string;
}

/** Gathers an outcome from the lines of a stream, and hands every other message on. */
export class StreamReader {
  readonly #outcome: CommandOutcome = { errors: [], warnings: [], outputs: {}, planned: false, stderr: '' };
  readonly #stray: string[] = [];
  #isClosed = false;
  #hasCutLine = false;

  constructor(private readonly onMessage: (message: Message) => void) {}

  readonly read = (line: string): void => {
    const outcome = this.#outcome;
    const message = parseMessage(line);
    // A plan ends with its total, and then its outputs if it has any. An apply always ends with its outputs.
    this.#isClosed ||= message?.type === 'outputs' || message?.changes?.operation === 'plan';
    // Half a message may hold half a secret, which no mask would find.
    if (!message && line.includes('{"@')) this.#hasCutLine = true;
    else if (!message) this.#stray.push(line);
    else if (message.diagnostic) {
      const diagnostic = harmless(message.diagnostic);
      (diagnostic.severity === 'error' ? outcome.errors : outcome.warnings).push(diagnostic);
    } else if (message.state) outcome.stateDump = stateIn(line);
    else if (message.outputs) outcome.outputs = message.outputs;
    else {
      outcome.planned ||= message.type.startsWith('planned_');
      this.onMessage(message);
    }
  };

  /** Terraform does not notice when it cannot write its output, so the exit code alone proves nothing. */
  finish(exit: Exit): CommandOutcome {
    const stderr = [...this.#stray, exit.stderr].join('\n').trim();
    const { errors } = this.#outcome;
    const ending = (...own: Diagnostic[]) => ({ ...this.#outcome, errors: [...errors, ...own], stderr });
    // Errors that came before a kill or a crash must not be retried as if the state had been saved.
    if (exit.code !== 0 && exit.code !== 1) return ending(exitDiagnostic({ ...exit, stderr }));
    const succeeded = exit.code === 0 && errors.length === 0;
    const isCut = this.#hasCutLine || (succeeded && !this.#isClosed);
    const detail = `Terraform exited with code ${exit.code}, and may have done more than its output shows.`;
    if (exit.diskFull && (isCut || !succeeded)) return ending(errorDiagnostic(DISK_FULL, detail));
    if (isCut) return ending(errorDiagnostic(OUTPUT_INCOMPLETE, detail));
    return succeeded || errors.length > 0 ? ending() : ending(exitDiagnostic({ ...exit, stderr }));
  }
}

/** For a process that failed and said why, if at all, only in plain text. */
export function exitDiagnostic({ code, signal, stderr }: Exit): Diagnostic {
  const text = stripVTControlCharacters(stderr)
    .replace(/^[│╷╵] ?/gm, '')
    .trim();
  const error = /^Error: (.*)\n*([^]*)/m.exec(text);
  if (error?.[1] && !signal) return errorDiagnostic(error[1], error[2]);
  return errorDiagnostic(
    signal ? `Terraform was killed by ${signal}` : `Terraform exited with code ${code}`,
    text,
  );
}

function parseMessage(line: string): Message | undefined {
  try {
    const message = JSON.parse(line) as Partial<Message> | null;
    return typeof message?.type === 'string' ? (message as Message) : undefined;
  } catch {
    return undefined;
  }
}

/** Parsed a second time, because `JSON.parse` would round a long number in state. */
const stateIn = (line: string): string => toJson((parseJson(line) as Message).state);

/** Drops what leaks secrets: OpenTofu's `difference`, and lines quoted from a file of variable values. */
function harmless({ severity, summary, detail, address, range, snippet }: Diagnostic): Diagnostic {
  const quotesCode = /\.(tf|tofu)(\.json)?$/.test(range?.filename ?? '');
  return { severity, summary, detail, address, range, snippet: quotesCode ? snippet : undefined };
}
