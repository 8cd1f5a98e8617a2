import type { ParsedError } from './parse/index.js';
import type { Context, Verdict } from './types.js';

/**
 * Types whose create, in azurerm 4.74, reads the resource in these words only after writing it. Some other
 * types word their existence check the same way, so for them a failed read proves nothing.
 */
const READS_ONLY_AFTER_WRITING = new Set([
  'azurerm_databricks_workspace',
  'azurerm_kusto_cluster_principal_assignment',
  'azurerm_kusto_database_principal_assignment',
  'azurerm_private_endpoint',
  'azurerm_subnet',
  'azurerm_virtual_network_peering',
]);

const VANISHED = /was present, but now absent/;
/** `Client.Timeout` is one request's limit, not the resource's. */
export const OUT_OF_TIME = /context deadline exceeded(?! \(Client\.Timeout)|timeout while waiting for state/;
/** The answer to a read can quote the failure of the write before it. */
const QUOTES_FAILURE = /\bFailed\b|Internal Server Error/;

const EXISTENCE_CHECK = /checking for (?:the )?presence of/i;
const FINISHED = /^unexpected status 20[01]\b/;
const UNFINISHED = /"(?:provisioningState|status)": ?"(?!Succeeded")/i;

type Fate = Pick<Verdict, 'writeAccepted' | 'writeSucceeded' | 'timedOut' | 'inExistenceCheck'>;

/** What the error proves about the write. These let azstage import or delete a leftover, so any doubt gives false. */
export function fateOfWrite(error: ParsedError, action: Context['action'] = 'create'): Fate {
  const { phase, prose, type = '' } = error;
  const wrote = !error.fromProvisioner && (action === 'create' || action === 'update');
  const readBack = phase === 'reading' && action === 'create' && READS_ONLY_AFTER_WRITING.has(type);
  const vanished = phase === 'checking-result' && VANISHED.test(prose);
  const answered = phase === 'answered' && FINISHED.test(error.answer) && !UNFINISHED.test(error.flat);
  return {
    writeAccepted: wrote && (readBack || (phase !== 'reading' && phase !== 'other')),
    writeSucceeded: wrote && (vanished || answered || (readBack && !QUOTES_FAILURE.test(prose))),
    timedOut: wrote && phase === 'polling' && OUT_OF_TIME.test(prose),
    inExistenceCheck: EXISTENCE_CHECK.test(error.flat),
  };
}
