import { ROUTE } from '../context/access.js';
import type { RuleTable } from './rule.js';

export const DATABASES: RuleTable = {
  title: 'Databases, Synapse and Data Explorer',
  rules: [
    {
      id: 'server-busy',
      class: 'contention',
      codes: [
        'ServerBusy',
        'ServerIsBusy',
        'ServiceBusy',
        'SeverBusyWithOtherOperation',
        'ConflictingServerOperation',
        'ConflictingDatabaseOperation',
        'ElasticPoolBusy',
      ],
      advice: 'The server takes one operation at a time. Put its databases, rules and settings in one lane.',
      sample: 'Status=409 Code="ConflictingServerOperation" Message="The server is occupied."',
    },
    {
      id: 'database-unavailable',
      class: 'server',
      says: /Database <name> on server <name> is not currently available|the database system is (?:starting up|shutting down)/,
      advice: 'The database is resuming, restarting or failing over.',
      sample: "mssql: login error: Database 'crates' on server 'orchard' is not currently available.",
    },
    {
      id: 'database-login-refused',
      class: 'permanent',
      says: /Login failed for user|password authentication failed for user|Access denied for user/,
      advice:
        "Check the provider's user, password and database, and which kinds of sign-in the server allows.",
      sample: 'pq: password authentication failed for user "picker"',
    },
    {
      id: 'database-firewall',
      class: 'propagation',
      onlyAfter: ROUTE,
      says: /Client IP address (?:not authorized|: )|Client with IP address <name> is not allowed to access/i,
      advice: "Add this machine's address to the firewall rules, or run from a network that they admit.",
      sample:
        'Status=403 Code="ClientIpAddressNotAuthorized" Message="Client Ip address not authorized: 192.0.2.7"',
    },
    {
      id: 'kusto-principal-not-visible',
      class: 'propagation',
      says: /(?:AAD|Entra) principal was not found|was not found in (?:AAD|Entra) tenant/i,
      advice:
        'Data Explorer learns of a new identity late. If it lasts, check `principal_id` (the client id for an app) and `tenant_id`.',
      sample: 'Code="BadRequest" Message="AAD principal was not found."',
    },
    {
      id: 'kusto-assignment-not-visible',
      class: 'server',
      status: [404],
      says: /^(?:retrieving|reading) (?:Database|Cluster) Principal Assignment|partially created but read failed/,
      inProviderWords: true,
      advice:
        'The 404 usually hides an internal error in the write, which the Activity Log shows. If it lasts, give the request ids to Azure support.',
      sample:
        'retrieving Database Principal Assignment (Cluster Name: "orchard"): unexpected status 404 (404 Not Found) with error: ResourceNotFound: It is not found.',
    },
  ],
};
