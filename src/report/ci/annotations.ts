import { isAbsolute, relative, resolve, sep } from 'node:path';
import type { RunEvent } from '../../run/events.js';
import type { Failure, Note } from '../../run/summary/types.js';
import type { Diagnostic } from '../../terraform/diagnostic.js';
import { clip, inert, lines, oneLine } from '../text.js';
import { failureRows, subject } from '../words/failure.js';
import type { Annotation } from './systems.js';

// GitHub and Azure Pipelines both drop what is beyond these.
const PER_LEVEL = 10;
const MESSAGE_LIMIT = 3800;
const TITLE_LIMIT = 200;

/** Turns events into annotations, as many as a step can have. Diagnostics name files relative to `dir`. */
export function createAnnotator(dir: string, checkout: string): (event: RunEvent) => Annotation[] {
  let warnings = 0;

  function locate(range: Diagnostic['range']): Annotation['at'] {
    if (!range?.filename) return undefined;
    const path = relative(checkout, resolve(dir, range.filename));
    const parts = path.split(sep);
    if (parts[0] === '..' || isAbsolute(path)) return undefined;
    return { file: inert(parts.join('/')), line: range.start.line, column: range.start.column };
  }

  function annotation(level: Annotation['level'], title: string, message: string, about?: Diagnostic) {
    return {
      level,
      title: clip(inert(oneLine(title)), TITLE_LIMIT),
      message: clip(inert(message), MESSAGE_LIMIT),
      at: locate(about?.range),
    };
  }

  function warning(title: string, message: string, about?: Diagnostic): Annotation[] {
    return ++warnings > PER_LEVEL ? [] : [annotation('warning', title, message, about)];
  }

  const note = ({ level, text }: Note) => (level === 'warning' ? warning('azstage', text) : []);

  function errors(failures: Failure[]): Annotation[] {
    const shown = failures.length > PER_LEVEL ? failures.slice(0, PER_LEVEL - 1) : failures;
    const others = failures.slice(shown.length).map(subject);
    const message = (failure: Failure) => lines(...failureRows(failure).map((row) => row.join(': ')));
    return [
      ...shown.map((failure) => annotation('error', subject(failure), message(failure), failure.diagnostic)),
      ...(others.length > 0 ? [annotation('error', `${others.length} more errors`, others.join('\n'))] : []),
    ];
  }

  return (event) => {
    switch (event.type) {
      case 'warning':
        return warning(event.diagnostic.summary, event.diagnostic.detail, event.diagnostic);
      case 'note':
        return note(event.note);
      case 'plan':
        return event.view.notes.flatMap(note);
      case 'summary':
        return errors(event.summary.failures);
      default:
        return [];
    }
  };
}
