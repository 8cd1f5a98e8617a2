// Messages in the shape of Terraform's machine-readable UI.
import { ownVersion } from '../../own-version.js';
import type { Summary } from '../../run/summary/types.js';
import type { Diagnostic } from '../../terraform/diagnostic.js';
import { inertJson } from '../text.js';

export type OutgoingMessage = Record<string, unknown>;

/** The oldest version of the format that holds every message made here. */
const UI_VERSION = '1.1';

function message(type: string, text: string, fields: OutgoingMessage, level = 'info'): OutgoingMessage {
  const timestamp = new Date().toISOString();
  return {
    '@level': level,
    '@message': text,
    '@module': 'terraform.ui',
    '@timestamp': timestamp,
    ...fields,
    type,
  };
}

export function serialise(message: OutgoingMessage): string {
  return `${inertJson(message)}\n`;
}

/** For a run that ended before Terraform sent its own. */
export function versionMessage(tool?: Summary['tool']): OutgoingMessage {
  if (tool) {
    const key = tool.name === 'OpenTofu' ? 'tofu' : 'terraform';
    return message('version', `${tool.name} ${tool.version}`, { [key]: tool.version, ui: UI_VERSION });
  }
  return message('version', `azstage ${ownVersion()}`, { ui: UI_VERSION });
}

/** `data` is the news for programs, as `text` is for people. */
export function logMessage(text: string, data: OutgoingMessage, level = 'info'): OutgoingMessage {
  return message('log', text, { '@module': 'azstage', azstage: data }, level);
}

export function diagnosticMessage(diagnostic: Diagnostic): OutgoingMessage {
  const [label, level] = diagnostic.severity === 'error' ? ['Error', 'error'] : ['Warning', 'warn'];
  return message('diagnostic', `${label}: ${diagnostic.summary}`, { diagnostic }, level);
}

export function changeSummaryMessage(
  text: string,
  { counts, invocations }: Pick<Summary, 'counts' | 'invocations'>,
  operation: string,
): OutgoingMessage {
  const { destroy: remove, ...others } = counts;
  return message('change_summary', text, {
    changes: { ...others, remove, action_invocation: invocations, operation },
  });
}

export function outputsMessage(outputs: Summary['outputs']): OutgoingMessage {
  return message('outputs', `Outputs: ${Object.keys(outputs).length}`, { outputs });
}
