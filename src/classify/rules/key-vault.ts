import { ACCESS, ROUTE } from '../context/access.js';
import type { RuleTable } from './rule.js';

export const KEY_VAULT: RuleTable = {
  title: 'Key Vault',
  rules: [
    {
      id: 'vault-access-denied',
      class: 'propagation',
      onlyAfter: ACCESS,
      says: /Caller is not authorized to perform action|not found on any access policy|does not have (?:secrets|keys|certificates) \w{1,30} permission on key vault/i,
      advice:
        'Give the identity a Key Vault data role or an access policy. Owner and Contributor do not include one.',
      sample:
        'Status=403 Code="Forbidden" Message="Caller is not authorized to perform action." InnerError={"code":"ForbiddenByRbac"}',
    },
    {
      id: 'vault-denies-service',
      class: 'propagation',
      onlyAfter: ACCESS,
      codes: ['KeyVaultAuthenticationFailure', 'KeyVaultAccessForbidden', 'UserErrorCMKKeyVaultAuthFailure'],
      advice:
        "Give the resource's own identity access to the key or secret, and let it through the vault's firewall.",
      sample: 'Status=400 Code="KeyVaultAuthenticationFailure" Message="The vault turned the account away."',
    },
    {
      id: 'vault-denies-gateway',
      class: 'propagation',
      onlyAfter: ACCESS,
      says: /Access denied for KeyVault Secret|accessing and validating KeyVault Secrets/,
      advice:
        "Give the gateway's identity access to the secret, and let its subnet through the vault's firewall.",
      sample:
        'Code="ApplicationGatewayKeyVaultSecretException" Message="Access denied for KeyVault Secret crate."',
    },
    {
      id: 'vault-firewall',
      class: 'propagation',
      onlyAfter: ROUTE,
      codes: ['ForbiddenByFirewall', 'ForbiddenByConnection'],
      advice:
        'Run from a network that the vault admits, and check that its name resolves to the private endpoint.',
      sample:
        'Status=403 Code="Forbidden" Message="Not from here." InnerError={"code":"ForbiddenByFirewall"}',
    },
    {
      id: 'vault-object-in-transition',
      class: 'contention',
      says: /is (?:currently )?being (?:recovered|purged)|(?:Secret|Key|Certificate) (?:\S{1,130} )?is currently being deleted/,
      advice: 'The vault is still deleting, recovering or purging an object of this name.',
      sample: 'Status=409 Code="Conflict" Message="Key crate-key is currently being deleted."',
    },
    {
      id: 'vault-parallel-write',
      class: 'contention',
      says: /changed from the point the operation began|parallel operations are being performed/,
      advice: 'Two writes to the vault overlapped. Put the vault and its access policies in one lane.',
      sample: 'Code="ConflictError" Message="The vault changed from the point the operation began."',
    },
    {
      id: 'vault-unreachable',
      class: 'propagation',
      onlyAfter: ROUTE,
      says: /#GetCertificateContacts: .{0,100}StatusCode=0 .{0,40}context deadline exceeded/,
      inProviderWords: true,
      advice:
        "The vault's own endpoint never answered. Run from a network that reaches it, and check what its name resolves to.",
      sample:
        'keyvault.BaseClient#GetCertificateContacts: StatusCode=0 -- Original Error: context deadline exceeded',
    },
  ],
};
