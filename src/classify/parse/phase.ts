/** How far the provider had come, as far as its wording shows. */
export type Phase =
  /** Azure took the write, and waiting for it to finish failed. */
  | 'polling'
  /** Azure took the write, with a status such as 201 that the provider did not expect. */
  | 'answered'
  /** Reading the resource itself: after its create, but also in a refresh or before an update. */
  | 'reading'
  /** Terraform checked the result of a finished write. */
  | 'checking-result'
  | 'other';

/**
 * The provider's own words end where a server's answer begins. An answer can quote any wording, such as the
 * failed polling of some other operation.
 */
const ANSWER =
  /unexpected status|the Azure API returned|Original Error|Service returned|\bCode=|RESPONSE \d|Message[=:]|\{/;
const NOT_A_WRITE =
  /\b(?:checking|existing|deleting|removing|purging|recovering|registering|retrieving.{1,600}polling)\b|polling after \w{0,60}Delete/i;
const WRITING = /^(?:creating|updating)\b|^waiting for .{1,600} to be (?:created|updated): /i;
const POLLING =
  /: polling (?:failed|was cancelled)|dropped connection when polling|: no applicable pollers were found/;
const SUCCESS = /^unexpected status 20[0-2]\b/;
const AFTER_WRITE =
  /(?:^|: )polling after \w{0,60}(?:Create|Update|Put)\w{0,60}: |^waiting (?:for|on) (?:the )?(?:creat(?:e|ion)|update|provisioning state)\b/;
/** azapi shows the request that failed: in a write, a GET of an operation is its polling. */
const AZAPI_POLLING =
  /^Failed to (?:(?:create|update|create\/update) resource (?:creating|updating)|perform action performing).{1,2000}?\)"?: GET https:\/\/\S{1,1000}?\/(?:async|azureAsync)?operation(?:s|Results|Status(?:es)?)\//i;
const READING =
  /^(?:retrieving|reading|making Read request on)(?: Azure(?: ?RM)?)? ([a-z ]{3,80}?)(?: \(| <|:)/i;

const AZAPI_READING = /^Failed to retrieve resource reading Resource: /;

function readsItself(own: string, type: string | undefined): boolean {
  if (type === 'azapi_resource') return AZAPI_READING.test(own);
  const noun = READING.exec(own)?.[1];
  if (noun === undefined || type === undefined || type.startsWith('data.')) return false;
  return type.endsWith(`_${noun.toLowerCase().replaceAll(' ', '_')}`);
}

/** What the provider says it was doing, without the service's answer. */
export function ownWordsIn(prose: string): string {
  const answer = prose.search(ANSWER);
  return prose
    .slice(0, answer < 0 ? undefined : answer)
    .replace(/^(?:\* )?(?:<address>\S{0,200} )?(?:Error )?/, '');
}

export function phaseOf(flat: string, prose: string, type: string | undefined): Phase {
  if (flat.startsWith('Provider produced inconsistent result after apply')) return 'checking-result';
  if (AZAPI_POLLING.test(flat)) return 'polling';
  const [answer, own] = [prose.search(ANSWER), ownWordsIn(prose)];
  if (NOT_A_WRITE.test(own)) return 'other';
  if (AFTER_WRITE.test(own) || (WRITING.test(own) && POLLING.test(own))) return 'polling';
  if (WRITING.test(own) && !/retrieving|reading|listing/.test(own) && SUCCESS.test(prose.slice(answer)))
    return 'answered';
  return readsItself(own, type) ? 'reading' : 'other';
}
