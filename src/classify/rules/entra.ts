import { ACCESS } from '../context/access.js';
import { IDENTITY } from '../context/missing.js';
import type { RuleTable } from './rule.js';

/** The provider's own words show that it has just made the object. */
const JUST_CREATED =
  /waiting for .{1,80} to be replicated|corresponding MSA application does not exist|Failed to patch .{1,200} after creating/;
const REPLICATION = 'The new object has not reached every replica of the directory yet.';

export const ENTRA: RuleTable = {
  title: 'Entra ID and Microsoft Graph',
  rules: [
    {
      id: 'oidc-token-expired',
      class: 'permanent',
      explainedBy: [],
      final: true,
      codes: ['AADSTS700024'],
      advice:
        "The pipeline's OIDC token has expired, and each new Terraform process signs in with it again. Let the provider fetch tokens itself (ARM_OIDC_REQUEST_URL and ARM_OIDC_REQUEST_TOKEN) in place of a fixed ARM_OIDC_TOKEN.",
      sample: 'AADSTS700024: The assertion is outside its valid time range.',
    },
    {
      id: 'sign-in-unknown-credential',
      class: 'propagation',
      onlyAfter: IDENTITY,
      codes: ['AADSTS7000215', 'AADSTS700016', 'AADSTS70021', 'AADSTS700211', 'AADSTS700213', 'AADSTS70025'],
      advice:
        "Check the tenant, the client id, and the secret's value or the federated credential's issuer and subject.",
      sample:
        'received HTTP status 401 with response: {"error_description": "AADSTS7000215: The secret is wrong."}',
    },
    {
      id: 'sign-in-service-fault',
      class: 'server',
      codes: ['AADSTS90033', 'AADSTS90024', 'AADSTS90012', 'AADSTS90006', 'AADSTS50087'],
      advice: 'The sign-in service failed on its side.',
      sample: 'AADSTS90033: A passing fault. Please try again.',
    },
    {
      id: 'sign-in-throttled',
      class: 'throttling',
      codes: ['AADSTS90055'],
      advice: 'The tenant is sending too many sign-in requests.',
      sample: 'AADSTS90055: There are excessive requests.',
    },
    {
      id: 'sign-in-refused',
      class: 'permanent',
      explainedBy: ['create', 'update'],
      codeLike: /^AADSTS\d/,
      advice: 'Sign-in was refused. Look the number up at https://login.microsoftonline.com/error.',
      sample: 'AADSTS7000222: The client secret has expired.',
    },
    {
      id: 'not-signed-in',
      class: 'permanent',
      explainedBy: [],
      says: /run (?:<name>|`az login`) to set ?up|Azure CLI is only supported as a User|executable file not found|no Authorizer could be configured|dial tcp 169\.254\.169\.254:80|\bIdentity not found/,
      inProviderWords: true,
      advice:
        'No credentials or no such program were found. Sign in or set the ARM_* variables, and check PATH.',
      sample: `could not configure AzureCli Authorizer: ERROR: Please run 'az login' to setup account.`,
    },
    {
      id: 'access-token-expired',
      class: 'server',
      codes: ['ExpiredAuthenticationToken'],
      advice: 'The access token ran out during a long operation. A new attempt signs in again.',
      sample: 'Status=401 Code="ExpiredAuthenticationToken" Message="The token ended at 09:00."',
    },
    {
      id: 'graph-denied',
      class: 'propagation',
      onlyAfter: ACCESS,
      codes: ['Authorization_RequestDenied'],
      advice:
        "Give the identity the Microsoft Graph permission that the resource's page lists, with admin consent.",
      sample:
        'unexpected status 403 (403 Forbidden) with error: Authorization_RequestDenied: Too few privileges.',
    },
    {
      id: 'graph-application-not-visible',
      class: 'propagation',
      onlyAfter: IDENTITY,
      codes: ['Authorization_RequestDenied', 'Request_BadRequest'],
      says: /backing application|does not reference a valid application|Not a valid reference update/,
      advice: "Check the application's client id and tenant.",
      sample:
        'unexpected status 400 with OData error: Request_BadRequest: The appId does not reference a valid application object.',
    },
    {
      id: 'graph-replication',
      class: 'propagation',
      says: JUST_CREATED,
      inProviderWords: true,
      advice: REPLICATION,
      sample: 'Timed out whilst waiting for new group to be replicated in Azure AD',
    },
    {
      id: 'graph-new-object-not-found',
      class: 'propagation',
      codes: ['Request_ResourceNotFound'],
      says: JUST_CREATED,
      inProviderWords: true,
      advice: REPLICATION,
      sample:
        'Failed to patch application after creating\n\nunexpected status 404 with error: Request_ResourceNotFound: It does not exist.',
    },
    {
      id: 'graph-object-exists',
      class: 'exists',
      codes: ['Request_MultipleObjectsWithSameKeyValue', 'ObjectConflict'],
      advice:
        'The directory has an object with this unique value. Import it, or restore or purge a deleted one.',
      sample: 'unexpected status 409 with OData error: Request_MultipleObjectsWithSameKeyValue: It is taken.',
    },
    {
      id: 'graph-reference-exists',
      class: 'exists',
      says: /added object references already exist|Permission being assigned already exists/,
      advice: 'The member, owner or permission is already there. Import it, and manage it in one place only.',
      sample: 'Code="Request_BadRequest" Message="Some added object references already exist in owners."',
    },
    {
      id: 'graph-change-not-visible',
      class: 'propagation',
      says: /^Waiting for (?:update|creation|deletion|removal) of .{1,600}\(last state: <name>, timeout: /,
      inProviderWords: true,
      advice: 'The directory took the change but did not show it in time.',
      sample:
        "Waiting for update of Group (Group: \"pickers\")\n\ntimeout while waiting for state to become 'Done' (last state: 'Waiting', timeout: 5m0s)",
    },
  ],
};
