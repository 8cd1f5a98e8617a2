import type { RunEvent } from '../../run/events.js';
import type { PlanView } from '../../run/summary/types.js';
import { formatFailure, formatNote, formatWarning } from '../diagnostic.js';
import type { ProgressEvent } from '../progress.js';
import type { Renderer } from '../renderer.js';
import type { Style } from '../style.js';
import type { Page } from './page.js';
import { formatPlan } from './plan.js';
import { formatEnding, formatSummary } from './summary.js';

/** Shows work as it happens: as a log, or live on a terminal. */
export interface Progress {
  expect(plan: PlanView): void;
  show(event: ProgressEvent): void;
  /** Makes way for text that is written at once. */
  makeWay(): void;
  /** Makes way until the next `show`. */
  pause(): void;
}

interface RendererParts {
  page: Page;
  progress: Progress;
  style: Style;
  compactWarnings: boolean;
}

export function createHumanRenderer({ page, progress, style, compactWarnings }: RendererParts): Renderer {
  const say = (text: string) => {
    progress.makeWay();
    page.paragraph(text);
  };
  const emit = (event: RunEvent): void => {
    switch (event.type) {
      case 'message':
        return;
      case 'stderr':
        progress.makeWay();
        return page.relay(event.text);
      case 'plan':
        progress.pause();
        progress.expect(event.view);
        return say(formatPlan(event, style));
      case 'note':
        return say(formatNote(event.note, style));
      case 'warning':
        return say(formatWarning(event.diagnostic, style, compactWarnings));
      case 'summary':
        progress.pause();
        say(formatEnding(event.summary, style));
        for (const failure of event.summary.failures) page.error(formatFailure(failure, style));
        return say(formatSummary(event.summary, style));
      default:
        return progress.show(event);
    }
  };
  return { emit, pause: () => progress.pause() };
}
