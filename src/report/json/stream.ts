import type { RunEvent } from '../../run/events.js';
import type { Summary } from '../../run/summary/types.js';
import type { Page } from '../human/page.js';
import { progressLine } from '../progress.js';
import type { Renderer } from '../renderer.js';
import type { Sink } from '../sink.js';
import { PLAIN } from '../style.js';
import { plural } from '../words/basic.js';
import { hasRun, verdict } from '../words/run.js';
import { applyTotal, planTotal } from '../words/totals.js';
import {
  changeSummaryMessage,
  diagnosticMessage,
  logMessage,
  type Message,
  outputsMessage,
  serialise,
  versionMessage,
} from './messages.js';

function ending(summary: Summary): Message[] {
  const { command, mode, result, plan, failures, outputs, stages, remaining, savedPlan } = summary;
  const messages = failures.map(({ diagnostic, address, ...failure }) => ({
    ...diagnosticMessage({ ...diagnostic, address: diagnostic.address ?? address, severity: 'error' }),
    azstage: failure,
  })) as Message[];
  if (command === 'plan' && plan) {
    messages.push(changeSummaryMessage(planTotal(plan), plan, 'plan'));
    if (Object.keys(outputs).length > 0) messages.push(outputsMessage(outputs));
  } else if (command === 'apply' && result === 'succeeded') {
    const operation = mode === 'destroy' ? 'destroy' : 'apply';
    messages.push(changeSummaryMessage(applyTotal(summary), summary, operation), outputsMessage(outputs));
  }
  const data = { type: 'summary', result, savedPlan, ...(hasRun(summary) && { stages, remaining }) };
  return [...messages, logMessage(`azstage: ${verdict(summary)}`, data)];
}

function messagesOf(event: RunEvent): Message[] {
  switch (event.type) {
    case 'message':
      return [event.message];
    case 'warning':
      return [diagnosticMessage(event.diagnostic)];
    case 'summary':
      return ending(event.summary);
    case 'note':
      return [logMessage(event.note.text, event, event.note.level === 'warning' ? 'warn' : 'info')];
    case 'plan': {
      const { stages, passes, lanes, notes } = event.view;
      const text = `Scheduled ${plural(stages.length, 'stage')} in ${plural(passes.length, 'pass', 'passes')}`;
      return [
        logMessage(text, { type: event.type, first: event.first, stages, passes, lanes }),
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

/** One Terraform event stream for the whole run, however many Terraform processes it took. */
export function createJsonRenderer(stdout: Sink, page: Page): Renderer {
  /** What came before the version message, which has to be first. */
  let held: Message[] | undefined = [];
  const release = (version: Message) => {
    stdout.write([version, ...(held ?? [])].map(serialise).join(''));
    held = undefined;
  };
  return {
    emit(event) {
      if (event.type === 'stderr') page.relay(event.text);
      if (held && event.type === 'summary') release(versionMessage(event.summary.tool));
      for (const message of messagesOf(event)) {
        if (message.type === 'version') {
          if (held) release(message);
        } else if (held) {
          held.push(message);
        } else {
          stdout.write(serialise(message));
        }
      }
    },
  };
}
