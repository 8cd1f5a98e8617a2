import { ACCESS, ROUTE } from '../context/access.js';
import type { RuleTable } from './rule.js';

export const STORAGE: RuleTable = {
  title: 'Storage',
  rules: [
    {
      id: 'storage-account-busy',
      class: 'contention',
      codes: ['StorageAccountOperationInProgress', 'StorageAccountIsNotProvisioned'],
      advice: 'A storage account takes one management write at a time, private endpoints included.',
      sample: 'Status=409 Code="StorageAccountOperationInProgress" Message="The account is occupied."',
    },
    {
      id: 'storage-name-still-held',
      class: 'contention',
      says: /specified (?:container|share|queue|table|file ?system) is being deleted/,
      advice: 'The name stays taken for half a minute or more after a delete.',
      sample: 'Status=409 Code="ShareOperationFailure" Message="The specified share is being deleted."',
    },
    {
      id: 'storage-data-role',
      class: 'propagation',
      onlyAfter: ACCESS,
      codes: ['AuthorizationPermissionMismatch'],
      advice:
        'Give the identity a data role such as Storage Blob Data Contributor. Owner and Contributor do not include one.',
      sample:
        'Status=403 Code="AuthorizationPermissionMismatch" Message="This permission does not allow it."',
    },
    {
      id: 'storage-firewall',
      class: 'propagation',
      onlyAfter: ROUTE,
      codes: ['AuthorizationFailure'],
      advice: "The account's firewall refuses this machine. Run from a network that it admits.",
      sample: 'Status=403 Code="AuthorizationFailure" Message="The request may not do this."',
    },
    {
      id: 'storage-credentials',
      class: 'permanent',
      codes: ['KeyBasedAuthenticationNotPermitted', 'AuthenticationFailed'],
      advice:
        'The key or token is refused. If shared keys are off, set `storage_use_azuread` on the provider or `use_azuread_auth` on the backend.',
      sample: 'unexpected status 403 with error: KeyBasedAuthenticationNotPermitted: Keys are off.',
    },
    {
      id: 'storage-lease-lost',
      class: 'permanent',
      explainedBy: [],
      codes: [
        'LeaseIdMissing',
        'LeaseLost',
        'LeaseIdMismatchWithBlobOperation',
        'LeaseIdMismatchWithLeaseOperation',
      ],
      advice: 'Someone else holds a lease on the blob. Find out who before breaking it.',
      sample: 'Status=412 Code="LeaseIdMissing" Message="The blob has a lease."',
    },
    {
      id: 'storage-data-plane-not-ready',
      class: 'propagation',
      status: [404],
      says: /waiting for the (?:Data Plane|\w{1,20} Service) .{0,600}to become available/,
      inProviderWords: true,
      advice: "A new account's blob, file, queue and table services come up after Azure reports it created.",
      sample: 'waiting for the File Service to become available: unexpected status 404 (404 Not Found)',
    },
  ],
};
