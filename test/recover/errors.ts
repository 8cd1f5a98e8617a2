// The ways in which a create ends badly, in azurerm's words.
import { classify } from '../../src/classify/classify.js';
import { fateOf, type FailedWrite } from '../../src/recover/fate.js';
import type { DeletePolicy } from '../../src/recover/safe-to-delete.js';

const reset = 'HTTP response was nil; connection may have been reset';
const operation = (code: string) =>
  `polling after Create: polling failed: the Azure API returned the following error:\n\nStatus: "${code}"\nCode: ""\nMessage: "It went wrong."`;

/** `object` is how the provider names what it writes, and `id` is where it writes it. */
export function errorsAbout(object: string, id: string) {
  const url = `"https://management.azure.com${id}?api-version=2024-01-01"`;
  const status = (text: string) => `creating ${object}: performing Create: unexpected status ${text}`;
  return {
    lostCheck: `checking for presence of existing ${object}: Get ${url}: ${reset}`,
    lostRead: `retrieving Parent (Name: "p"): Get ${url}: ${reset}`,
    unreachable: `creating ${object}: performing Create: Put ${url}: dial tcp 192.0.2.7:443: i/o timeout`,
    refused: status('409 (409 Conflict) with error: AnotherOperationInProgress: Busy.'),
    lost: `creating ${object}: performing Create: Put ${url}: ${reset}`,
    gatewayTimeout: status('504 (504 Gateway Timeout) received with no body'),
    serverError: status('500 (500 Internal Server Error) with error: InternalServerError: Oops.'),
    lostWhilePolling: `creating ${object}: polling after Create: experienced a dropped connection when polling`,
    timedOut: `creating ${object}: polling after Create: context deadline exceeded`,
    failed: `creating ${object}: ${operation('InternalServerError')}`,
    preempted: `creating ${object}: ${operation('OperationPreempted')}`,
    throttledLater: `setting tags on ${object}: unexpected status 429 (429 Too Many Requests) received with no body`,
    vanished: 'Provider produced inconsistent result after apply: Root object was present, but now absent.',
  };
}

export const ERRORS = errorsAbout('Thing (Name: "ui")', '/things/ui');

export function fate(
  change: FailedWrite['change'],
  summary: string,
  { step = 'create', match, ...policy }: DeletePolicy & { step?: FailedWrite['step']; match?: RegExp } = {},
) {
  const diagnostic = { summary, detail: '', address: change.address.text };
  const verdict = classify(diagnostic, { action: step, userRules: match && [{ match, class: 'server' }] });
  return fateOf({ change, step, errors: [{ diagnostic, verdict }] }, policy);
}
