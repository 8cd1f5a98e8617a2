// What an error's text shows about the write that failed. src/recover/fate.ts draws the conclusions.
import type { ParsedError } from './parse/index.js';
import { ownWordsIn } from './parse/phase.js';
import type { Rule } from './rules/rule.js';
import type { Context, Verdict } from './types.js';

/**
 * Types whose create, in azurerm 4.74 and azapi 2.12, reads the resource in these words only after writing it. Some other
 * types word their existence check the same way, so for them a failed read proves nothing.
 */
const READS_ONLY_AFTER_WRITING = new Set([
  'azapi_resource',
  'azurerm_databricks_workspace',
  'azurerm_kusto_cluster_principal_assignment',
  'azurerm_kusto_database_principal_assignment',
  'azurerm_private_endpoint',
  'azurerm_subnet',
  'azurerm_virtual_network_peering',
]);

const VANISHED = /was present, but now absent/;
/** The answer to a read can quote the failure of the write before it. */
const QUOTES_FAILURE = /\bFailed\b(?! to)|Internal Server Error/;

const EXISTENCE_CHECK = /check(?:ing)? for (?:the )?(?:presen(?:ce|t) of|existence of|existing)/i;
const FINISHED = /^unexpected status 20[01]\b/;
const UNFINISHED = /"(?:provisioningState|status)": ?"(?!Succeeded")/i;

const NO_CONNECTION = /\bdial tcp|no such host|TLS handshake timeout|x509: |proxyconnect|connection refused/;
const NOT_SIGNED_IN = /authorizing request|could not acquire access token|cannot request token/;
/** The provider has repeated the request by itself, and the error tells only of the last time. */
const REPEATED = /giving up after (?:[2-9]|\d{2,4}) attempt/;
/** Azure's verdict on an operation, in the words of go-azure-sdk and of autorest. */
const VERDICT = /: polling failed(?:: the Azure API returned|$)|^[^=]{1,2000}: Code=/;
/** Another write to the same object ended the operation, so the object may be in use. */
const OVERTAKEN = /Preempted|Superseded/;
/** A gateway gives these when the service behind it has not answered. */
const NO_ANSWER = [408, 502, 503, 504];

const AFTER_FIRST_WRITE =
  /\b(?:polling|waiting|failed to reach)\b|\bafter creat|^(?:failed to )?(?:setting|tagging|patch)|: GET <url>/i;
/** The request that failed was the write itself, and no read before it. */
const WRITING =
  /^(?:creating|updating|performing (?:Create|Put)|Failed to create\/update resource)|^Put <url>/i;
const READING = /retriev|reading|listing|checking|\bGet <url>/i;
/** The verb with which a provider says what it was doing: "creating", "cannot read", "Could not add". */
const DOING =
  /^(?:error )?(?:(?:failed to|could not|cannot|unable to) (\w+)|(?:failed |failure )?(\w+ing)\b)/i;
/** The first write, and what comes before it. Any other verb may be that of a later step. */
const UP_TO_FIRST_WRITE =
  /^(?:creat|add|assign|writ|put|post|perform|send|mak|generat|instantiat|check|list|find|pars|build|configur|validat)/i;
/** Rules for errors that have no status, and that may come after a write. */
const AFTER_WRITE_RULES =
  /^(?:terraform-(?:provider-(?:crashed|inconsistent)|interrupted|killed)|id-not-returned|operation-timed-out|databricks-(?:assignment-not-visible|grants-differ|cluster-cannot-launch))/;

/** `rule` is the built-in one: an entry in the manifest changes an error's class, but not what has happened. */
function isRefusal(error: ParsedError, rule: Rule | undefined, own: string): boolean {
  const { status, prose, type = '' } = error;
  if (NOT_SIGNED_IN.test(own)) return !AFTER_FIRST_WRITE.test(own);
  const [, afterModal, gerund] = DOING.exec(own) ?? [];
  const verb = afterModal ?? gerund;
  // azuread reads a parent before it adds to it. By the time of its other reads it has returned the new object.
  const readsParent = type.startsWith('azuread_') && verb === 'Retrieving';
  const isFirstWrite = verb === undefined || readsParent || UP_TO_FIRST_WRITE.test(verb);
  if (!isFirstWrite || AFTER_FIRST_WRITE.test(own) || REPEATED.test(prose)) return false;
  if (status !== undefined) return status < 500 && status !== 408;
  if (rule === undefined || rule.class === 'network') return NO_CONNECTION.test(prose);
  return rule.class !== 'server' && !AFTER_WRITE_RULES.test(rule.id);
}

type Signs = Pick<
  Verdict,
  | 'writeRefused'
  | 'writeMayHaveLanded'
  | 'writeSent'
  | 'writeAccepted'
  | 'writeSucceeded'
  | 'operationFailed'
  | 'answerLost'
  | 'connectionLost'
  | 'inExistenceCheck'
>;

/** These let azstage repeat a create, or import or delete a leftover, so any doubt gives false. */
export function signsOfWrite(
  error: ParsedError,
  rule: Rule | undefined,
  action: Context['action'] = 'create',
): Signs {
  const { phase, prose, status, fromProvisioner, type = '' } = error;
  const own = ownWordsIn(prose);
  const wrote = !fromProvisioner && (action === 'create' || action === 'update');
  const readBack = phase === 'reading' && action === 'create' && READS_ONLY_AFTER_WRITING.has(type);
  const vanished = phase === 'checking-result' && VANISHED.test(prose);
  const answered = phase === 'answered' && FINISHED.test(error.answer) && !UNFINISHED.test(error.flat);
  const writeAccepted = wrote && (readBack || (phase !== 'reading' && phase !== 'other'));
  const inExistenceCheck = EXISTENCE_CHECK.test(own);
  const connectionLost = rule?.class === 'network' && status === undefined;
  const hasVerdict = phase === 'polling' && VERDICT.test(prose) && !connectionLost;
  const isLaterStep = AFTER_FIRST_WRITE.test(own) || AFTER_WRITE_RULES.test(rule?.id ?? '');
  const isLate = rule?.id === 'request-timed-out' || NO_ANSWER.includes(status ?? 0);
  return {
    writeRefused: !fromProvisioner && !writeAccepted && (inExistenceCheck || isRefusal(error, rule, own)),
    writeMayHaveLanded: writeAccepted || (status ?? 0) >= 500 || isLaterStep,
    writeSent: writeAccepted || (wrote && WRITING.test(own) && !READING.test(own)),
    writeAccepted,
    writeSucceeded: wrote && (vanished || answered || (readBack && !QUOTES_FAILURE.test(prose))),
    operationFailed: wrote && hasVerdict && !OVERTAKEN.test(error.flat),
    answerLost: !hasVerdict && (connectionLost || isLate),
    connectionLost,
    inExistenceCheck,
  };
}
