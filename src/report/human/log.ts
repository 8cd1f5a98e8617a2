import type { CiSystem } from '../ci/systems.js';
import type { Style } from '../style.js';
import { inert } from '../text.js';
import { stagesTitle } from '../words/basic.js';
import { hasOrder } from '../words/passes.js';
import type { Progress } from './index.js';
import { createNarrator } from './narrator.js';
import type { Page } from './page.js';

/**
 * Progress as lines that are only ever added. Stages that share a pass share a section, because their
 * lines are mixed, and folds can neither nest nor overlap.
 */
export function createLog(page: Page, style: Style, ci?: CiSystem): Progress {
  const narrate = createNarrator(style);
  const active = new Set<string>();
  /** False while the run is one that plain Terraform would make just so; stages and passes go unnamed then. */
  let staged = false;
  let lastTitle: string | undefined;
  let folds = 0;
  let folded = false;

  function closeFold(): void {
    if (ci && folded) page.marker(ci.unfold(folds));
    folded = false;
  }

  /** Not before there is a line to put in it, so that no section is empty. */
  function enterSection(): void {
    if (active.size === 0 || folded) return;
    const title = inert(stagesTitle([...active]));
    if (ci) {
      page.marker(ci.fold(title === lastTitle ? `${title} (continued)` : title, ++folds));
      folded = true;
    } else if (staged && title !== lastTitle) {
      page.heading(style.paint('bold', title));
    }
    lastTitle = title;
  }

  return {
    expect(plan) {
      staged ||= hasOrder(plan);
    },
    show(event) {
      if (event.type === 'stage-start') {
        closeFold();
        active.add(event.stage);
        return;
      }
      const line = narrate(event, performance.now());
      if (event.type === 'stage-end') {
        closeFold();
        active.delete(event.stage);
        lastTitle = undefined;
        if (staged && line) page.line(style.paint(event.ok ? 'green' : 'red', line));
      } else if (line && (staged || event.type !== 'pass-start')) {
        enterSection();
        page.line(line);
      }
    },
    makeWay: closeFold,
    pause: closeFold,
  };
}
