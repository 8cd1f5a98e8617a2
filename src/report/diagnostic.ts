// Errors and warnings as people read them. Only azstage's own words ever start a line.
import type { Failure, Note } from '../run/summary/types.js';
import { type Diagnostic, errorDiagnostic } from '../terraform/diagnostic.js';
import { diagnosticMessage, serialise, versionMessage } from './json/messages.js';
import { createStyle, hang, type Style } from './style.js';
import { clip, indent, inert, lines, oneLine, paragraphs, printable } from './text.js';
import { failureRows, sourceLine } from './words/failure.js';

const HEADLINE_LIMIT = 160;

function banner(label: 'Error' | 'Warning', text: string, style: Style): string {
  const colour = label === 'Error' ? 'red' : 'yellow';
  return `${style.paint(['bold', colour], `${label}:`)} ${style.paint('bold', text)}`;
}

/** Terraform's "with ADDRESS, on FILE line N" and the source lines. */
function source(diagnostic: Diagnostic, address = diagnostic.address): string {
  const { snippet } = diagnostic;
  const where = sourceLine(diagnostic);
  const code = snippet ? printable(snippet.code).split('\n') : [];
  return lines(
    address && `  with ${oneLine(address)}${where ? ',' : ''}`,
    where &&
      `  on ${where}${snippet?.context ? `, in ${oneLine(snippet.context)}` : ''}${snippet ? ':' : ''}`,
    ...code.map((line, index) => `${String((snippet?.start_line ?? 1) + index).padStart(4)}: ${line}`),
    ...(snippet?.values ?? []).map((value) => `      ${oneLine(`${value.traversal} ${value.statement}`)}`),
  );
}

const verbatim = (text = '', columns = 2): string => indent(printable(text).trimEnd(), columns);

/** A provider may put its whole error in the summary; what the title cannot hold goes into the body. */
function titleAndBody({ summary, detail }: Diagnostic): { title: string; body: string } {
  const whole = printable(summary).trim();
  const title = clip(whole.split('\n', 1).join(''), HEADLINE_LIMIT);
  return { title, body: paragraphs(title !== whole && whole, printable(detail).trimEnd()) };
}

export function formatRows(rows: [string, string][], style: Style, margin = 2): string {
  const width = Math.max(...rows.map(([label]) => label.length)) + 2;
  return lines(...rows.map(([label, text]) => hang(indent(`${label}:`.padEnd(width), margin), text, style)));
}

/** The rows of a failure that add to its diagnostic. azstage's own errors are their own cause and advice. */
function news(failure: Failure): [string, string][] {
  const { summary, detail } = failure.diagnostic;
  const isSaid = (text: string) =>
    [summary, detail, `${summary}: ${detail}`].map(oneLine).includes(oneLine(text));
  const { cause, advice } = failure;
  const said = [isSaid(cause) && 'Cause', isSaid(advice) && 'What to do'];
  return failureRows(failure).filter(([label]) => !said.includes(label));
}

export function formatFailure(failure: Failure, style: Style): string {
  const { title, body } = titleAndBody(failure.diagnostic);
  return paragraphs(
    banner('Error', title, style),
    source(failure.diagnostic, failure.address),
    formatRows(news(failure), style),
    verbatim(failure.adopt, 4),
    verbatim(failure.snippet, 4),
    verbatim(body),
  );
}

export function formatWarning(diagnostic: Diagnostic, style: Style, compact = false): string {
  const { title, body } = titleAndBody(diagnostic);
  const head = banner('Warning', title, style);
  if (!compact) return paragraphs(head, source(diagnostic), body && hang('  ', body, style));
  const where = sourceLine(diagnostic);
  return where ? `${head} (on ${where})` : head;
}

export function formatNote({ level, text, snippet }: Note, style: Style): string {
  const label = level === 'warning' ? 'Warning:' : 'Note:';
  const prose = hang('', `${label} ${printable(text)}`, style, 2).slice(label.length);
  const painted = style.paint(['bold', level === 'warning' ? 'yellow' : 'cyan'], label);
  return paragraphs(painted + prose, verbatim(snippet, 4));
}

/** For stderr: an error found before the run began. Ends with a line feed. */
export function formatUserError(summary: string, detail: string, color: boolean): string {
  const { title, body } = titleAndBody(errorDiagnostic(summary, detail));
  return `${paragraphs(banner('Error', inert(title), createStyle(color)), indent(inert(body)))}\n`;
}

/** For stdout under `-json`: the same error as a whole event stream. Ends with a line feed. */
export function formatUserErrorAsJson(summary: string, detail: string): string {
  return [versionMessage(), diagnosticMessage(errorDiagnostic(summary, detail))].map(serialise).join('');
}

/** All that Terraform said, for a report. */
export function fullText(diagnostic: Diagnostic): string {
  return paragraphs(diagnostic.summary.trim(), source(diagnostic), diagnostic.detail.trimEnd());
}
