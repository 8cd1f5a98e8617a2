import { checkName, hookName, type ProgressEvent, progressLine, verbs } from '../progress.js';
import { type Colour, hang, type Style } from '../style.js';
import { lines, oneLine } from '../text.js';
import { seconds, time } from '../words/basic.js';
import { causeWithIds } from '../words/retries.js';
import { batchName, keyNames } from '../words/rollout.js';
import type { Board } from './board.js';
import { RETRY_ICON } from './listr.js';

/** The line that an event leaves behind on a terminal. Shorter than a log's, so that it seldom wraps. */
export function scrollbackLine(
  event: ProgressEvent,
  board: Board,
  now: number,
  style: Style,
): string | undefined {
  const mark = (ok: boolean) => (ok ? style.paint('green', '✔') : style.paint('red', '✖'));
  const line = (icon: string, name: string, news: string, colour: Colour = 'dim') => {
    const fits = name.length + news.length + 4 <= (style.width ?? Infinity);
    return `${icon} ${name}${fits ? '  ' : '\n'}${style.paint(colour, fits ? news : hang('  ', news, style))}`;
  };
  switch (event.type) {
    case 'resource': {
      if (event.phase === 'start' || event.phase === 'progress') return undefined;
      const ok = event.phase === 'complete';
      const waitedMs = board.waits.waitedMs(event.address, now);
      const waited =
        waitedMs >= 1000 ? `, ${seconds(Math.min(waitedMs, event.elapsedMs))} of it waiting` : '';
      const news = `${ok ? `${verbs(event.action).done} in` : 'failed after'} ${seconds(event.elapsedMs)}${waited}`;
      return line(mark(ok), oneLine(event.address), news);
    }
    case 'gate':
      if (event.phase === 'start' || event.phase === 'probe') return undefined;
      if (event.phase === 'open' && board.isBaking(event.stage)) return undefined;
      return line(mark(event.phase === 'open'), checkName(event), oneLine(event.detail));
    case 'bake': {
      if (event.phase === 'start') return undefined;
      const news = event.ok ? `verify kept passing for ${time(event.durationMs)}` : 'did not complete';
      return line(mark(event.ok === true), `bake of ${keyNames(event.keys)}`, news);
    }
    case 'batch':
      if (event.phase === 'start') return undefined;
      return line(
        mark(event.ok === true),
        `${oneLine(event.stage)}, ${batchName(event.batch)}`,
        keyNames(event.batch.keys),
      );
    case 'retry': {
      const news = `${event.class}: attempt ${event.attempt + 1} in ${time(event.delayMs)}`;
      return lines(
        line(style.paint('yellow', RETRY_ICON), oneLine(event.address ?? 'Terraform'), news, 'yellow'),
        style.paint('dim', hang('  ', causeWithIds(event), style)),
      );
    }
    case 'hook':
      if (event.phase === 'start') return undefined;
      if (event.phase === 'output') return progressLine(event, style);
      return line(mark(event.phase === 'complete'), hookName(event), oneLine(event.hook));
    case 'provisioner':
      return progressLine(event, style);
    default:
      return undefined;
  }
}
