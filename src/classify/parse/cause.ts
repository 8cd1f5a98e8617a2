import { type Fault, isSpecific } from './faults.js';
import type { ParsedError } from './index.js';
import { shortenInMiddle } from './text.js';

const LIMIT = 300;
/** What providers put before the reason: the resource's id in brackets, and the SDK's frames. */
const WRAPPER =
  /^.{0,2000}(?:(?<!\()"\): |Original Error: |Errors: \* )(?:(?:performing|polling after) \w+: |executing request: |autorest\/azure: |Service returned an error\. )*/;
/** Terraform 0.11 put the address, and a count of errors, before each one. */
const OLD_LEAD =
  /^(?:\* \S{1,500}(?: \(destroy\))?: (?:\d{1,4} error\S{0,3} occurred: (?:\* (?!\S{1,500}: ))?)?){1,5}/;
/** The installers' frames, which push the reason out of the line. */
const INSTALL_FRAMES =
  /(?<=Could not download module "[^"]{1,200}") \(\S{1,300}\) source code from "[^"]{1,1000}"|error downloading '[^']{1,1000}': |Could not retrieve the list of available versions for |Error while installing |could not query provider registry for \S{1,300} |the request failed after \d{1,3} attempts, please try again later: /g;
/** The answer says nothing, so the call and its status are all there is to show. */
const EMPTY_ANSWER = /(?:Status=<nil> <nil>|Code="" Message=""|Original Error: EOF)$/;
/** What follows the reason in a message, such as a link to the documentation or Terraform's lock info. */
const BOILERPLATE =
  /[.:]? (?:This is a bug in the provider|\w+ acquires a state lock|Please see the resource documentation|Please check https:|Lock Info:|Caller: appid)/;
/** A query string can hold a SAS token. */
const QUERY = /(\bhttps?:\/\/[^\s"'?]{1,2000})\?[^\s"']*?(?=:? |["']|$)/g;
/** All of an Azure id but its last kind and name. */
const ID_SCOPE =
  /\/subscriptions\/[^\s"']{1,1000}\/providers\/[^\s"']{1,1000}(?=\/[^\s"'/]{1,300}\/[^\s"'/])/gi;

/** `faults` is innermost first. */
function fromFaults(faults: readonly Fault[]): string | undefined {
  const worded = faults.filter((fault) => fault.message);
  const specific = faults.find(({ code }) => code !== undefined && isSpecific(code));
  // A 404 on reading back only follows from whatever failed inside it, and "multiple errors" only points there.
  const pointsInward =
    specific?.code?.endsWith('NotFound') || /multiple errors/i.test(specific?.message ?? '');
  const fault = pointsInward ? (worded[0] ?? specific) : (specific ?? worded[0]);
  const said = fault?.message || worded[0]?.message;
  if (!said) return specific?.code;
  // Services repeat their message further in, where a log may have cut it short.
  const whole = worded.findLast(({ message }) => message?.startsWith(said))?.message ?? said;
  const code = fault?.code ?? specific?.code;
  return code === undefined || /^\d+$/.test(code) ? whole : `${code}: ${whole}`;
}

/** One line: the innermost code and message, or else the text without its wrapping. */
export function causeOf({ summary, detail, faults }: ParsedError, decisive?: Fault): string {
  // Of several details side by side, the one that decided the class is the cause.
  const ranked =
    decisive !== undefined && decisive.depth > 0 && decisive.depth === faults[0]?.depth
      ? [decisive, ...faults]
      : faults;
  const text =
    summary !== '' && detail !== '' ? `${summary.replace(/[.:!]$/, '')}: ${detail}` : summary + detail;
  const unwrapped = () => text.replace(OLD_LEAD, '').replace(WRAPPER, '').replace(INSTALL_FRAMES, '');
  const bare = () => (EMPTY_ANSWER.test(text) ? text : unwrapped() || text);
  const reason = shortenInMiddle(fromFaults(ranked) ?? bare(), 10 * LIMIT);
  const [essence = ''] = reason.split(BOILERPLATE, 1);
  return (
    shortenInMiddle(essence.replace(QUERY, '$1').replace(ID_SCOPE, '…'), LIMIT) || 'The error has no text.'
  );
}
