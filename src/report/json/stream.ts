import type { RunEvent } from '../../run/events.js';
import type { Summary } from '../../run/summary/types.js';
import type { Page } from '../human/page.js';
import { progressLine, stillWaiting } from '../progress.js';
import type { Renderer } from '../renderer.js';
import type { Sink } from '../sink.js';
import { PLAIN } from '../style.js';
import { Waits } from '../waits.js';
import { plural } from '../words/basic.js';
import { effortOf } from '../words/effort.js';
import { passCount } from '../words/passes.js';
import { hasRun, timedOutcome } from '../words/run.js';
import { applyTotal, planTotal } from '../words/totals.js';
import {
  changeSummaryMessage,
  diagnosticMessage,
  logMessage,
  type OutgoingMessage,
  outputsMessage,
  serialise,
  versionMessage,
} from './messages.js';

function closingMessages(summary: Summary): OutgoingMessage[] {
  const { command, mode, result, plan, failures, outputs, stages, remaining, savedPlan } = summary;
  const { writes, folder, unit, until, resumable, replace, adopt, next } = summary;
  const messages = failures.map(({ diagnostic, address, ...failure }) => ({
    ...diagnosticMessage({ ...diagnostic, address: diagnostic.address ?? address, severity: 'error' }),
    azstage: failure,
  })) as OutgoingMessage[];
  if (command === 'plan' && plan) {
    messages.push(changeSummaryMessage(planTotal(plan), plan, 'plan'));
    if (Object.keys(outputs).length > 0) messages.push(outputsMessage(outputs));
  } else if (command === 'apply' && result === 'succeeded') {
    const operation = mode === 'destroy' ? 'destroy' : 'apply';
    messages.push(changeSummaryMessage(applyTotal(summary), summary, operation), outputsMessage(outputs));
  }
  const ran = hasRun(summary) && { stages, remaining, writes, effort: effortOf(summary) };
  const data = {
    type: 'summary',
    result,
    folder,
    unit,
    savedPlan,
    ...ran,
    until,
    resumable,
    replace,
    adopt,
    next,
  };
  return [...messages, logMessage(`azstage: ${timedOutcome(summary)}`, data)];
}

function messagesOf(event: RunEvent): OutgoingMessage[] {
  switch (event.type) {
    case 'message':
      return [event.message];
    case 'warning':
      return [diagnosticMessage(event.diagnostic)];
    case 'summary':
      return closingMessages(event.summary);
    case 'note':
      return [logMessage(event.note.text, event, event.note.level === 'warning' ? 'warn' : 'info')];
    case 'plan': {
      const { stages, steps, passes, lanes, until, commands, notes } = event.view;
      const text = `Scheduled ${plural(stages.length, 'stage')} in ${passCount(event.view)}`;
      return [
        logMessage(text, {
          type: event.type,
          first: event.first,
          stages,
          steps,
          passes,
          lanes,
          until,
          commands,
        }),
        ...notes.flatMap((note) => messagesOf({ type: 'note', note })),
      ];
    }
    // Terraform's own hooks tell of the first two.
    case 'resource':
    case 'provisioner':
    case 'stderr':
      return [];
    default: {
      const text = progressLine(event, PLAIN);
      return text ? [logMessage(text, { ...event })] : [];
    }
  }
}

/** Terraform's "Still creating..." for a write that only waits says what it waits for. */
function withWait(message: OutgoingMessage, waits: Waits, now: number): OutgoingMessage {
  if (message.type !== 'apply_progress') return message;
  const hook = message.hook as { resource?: { addr?: string }; elapsed_seconds?: number } | undefined;
  const address = hook?.resource?.addr ?? '';
  const wait = waits.of(address, now);
  if (!wait) return message;
  const { kind, waitsFor } = wait;
  const text = stillWaiting(address, waitsFor, (hook?.elapsed_seconds ?? 0) * 1000);
  return { ...message, '@message': text, azstage: { kind, waitsFor } };
}

/** One Terraform event stream for the whole run, however many Terraform processes it took. */
export function createJsonRenderer(stdout: Sink, page: Page): Renderer {
  /** What came before the version message, which has to be first. */
  let early: OutgoingMessage[] | undefined = [];
  const release = (version: OutgoingMessage) => {
    stdout.write([version, ...(early ?? [])].map(serialise).join(''));
    early = undefined;
  };
  const waits = new Waits();
  return {
    emit(event) {
      const now = performance.now();
      // In a lane, what a write waits for changes at every turn. Telling each would grow with the square of its length.
      const isRepeat = event.type === 'held' && waits.of(event.address, now)?.kind === event.kind;
      waits.record(event, now);
      if (isRepeat) return;
      if (event.type === 'stderr') page.relay(event.text);
      if (early && event.type === 'summary') release(versionMessage(event.summary.tool));
      for (const message of messagesOf(event).map((it) => withWait(it, waits, now))) {
        if (message.type === 'version') {
          if (early) release(message);
        } else if (early) {
          early.push(message);
        } else {
          stdout.write(serialise(message));
        }
      }
    },
  };
}
