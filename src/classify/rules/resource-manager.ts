import { ACCESS } from '../context/access.js';
import { IDENTITY, NAMED } from '../context/missing.js';
import type { RuleTable } from './rule.js';

const NAME_TAKEN =
  'The name must be unique, often across Azure, and is held elsewhere or by a deleted resource. Choose another.';

export const RESOURCE_MANAGER: RuleTable = {
  title: 'Azure Resource Manager',
  rules: [
    {
      id: 'needs-import',
      class: 'exists',
      says: /(?:resource|association) needs to be imported into the State|resource with the ID <name> already exists|^Resource already exists|An existing <name> with name <name>/i,
      advice:
        'If the object is yours, adopt it with an `import` block; if a failed create left it broken, delete it. Otherwise choose another name.',
      sample:
        'a resource with the ID "/subscriptions/0/resourceGroups/rg-orchard" already exists - to be managed via Terraform this resource needs to be imported into the State',
    },
    {
      id: 'role-assignment-exists',
      class: 'exists',
      codes: ['RoleAssignmentExists', 'RoleDefinitionWithSameNameExists'],
      advice:
        'Find its id with `az role assignment list --scope SCOPE` or `az role definition list`, and import it.',
      sample: 'unexpected status 409 (409 Conflict) with error: RoleAssignmentExists: It is there.',
    },
    {
      id: 'arm-throttled',
      class: 'throttling',
      codes: [
        'TooManyRequests',
        'SubscriptionRequestsThrottled',
        'TenantRequestsThrottled',
        'ResourceRequestsThrottled',
        'ResourceCollectionRequestsThrottled',
        'TooManyRequestsReceived',
      ],
      advice:
        "Azure's request limit was reached. Lower -parallelism, or keep runs on one subscription apart.",
      sample: `Code="SubscriptionRequestsThrottled" Message="Too many writes. Please try again after '17' seconds."`,
    },
    {
      id: 'arm-concurrent-write',
      class: 'contention',
      codes: [
        'RequestConflict',
        'EtagMismatch',
        'ConcurrencyConflict',
        'DeploymentActive',
        'DeploymentActiveAndUneditable',
        'OperationPreempted',
        'ConcurrentFederatedIdentityCredentialsWritesForSingleManagedIdentity',
      ],
      advice: 'Two writes to one parent overlapped. Put them in one lane.',
      sample:
        'unexpected status 409 (409 Conflict) with error: RequestConflict: The parent is being changed.',
    },
    {
      id: 'arm-not-authorized',
      class: 'propagation',
      onlyAfter: ACCESS,
      codes: ['AuthorizationFailed', 'LinkedAuthorizationFailed'],
      advice: 'Give the identity that Terraform uses a role with the named action on the named scope.',
      sample: `Status=403 Code="AuthorizationFailed" Message="The client 'deployer' may not perform this action."`,
    },
    {
      id: 'provider-registration-denied',
      class: 'permanent',
      explainedBy: [],
      codes: ['AuthorizationFailed'],
      says: /register(?:ing)? (?:resource )?provider/i,
      inProviderWords: true,
      advice:
        'The identity may not register resource providers. Have them registered once, and set `resource_provider_registrations = "none"`.',
      sample:
        'registering resource provider "Microsoft.Orchard": unexpected status 403 with error: AuthorizationFailed: No.',
    },
    {
      id: 'provider-not-registered',
      class: 'propagation',
      onlyAfter: NAMED,
      says: /Resource Provider was not registered|not registered to use namespace|Subscription .{0,80}not registered/i,
      inProviderWords: true,
      advice: 'Register the namespace with `az provider register --namespace NAME`.',
      sample: `Code="MissingSubscriptionRegistration" Message="It is not registered to use namespace 'Microsoft.Orchard'."`,
    },
    {
      id: 'principal-not-found',
      class: 'propagation',
      onlyAfter: IDENTITY,
      codes: [
        'PrincipalNotFound',
        'ServicePrincipalNotFound',
        'InvalidPrincipalId',
        'FailedIdentityOperation',
      ],
      advice:
        'Check the id: a role assignment takes the object id of the service principal, not an application id.',
      sample:
        'unexpected status 400 (400 Bad Request) with error: PrincipalNotFound: It is not in the directory.',
    },
    {
      id: 'hierarchy-not-spread',
      class: 'propagation',
      says: /allow up to \d{1,3} minutes for the hierarchy changes/,
      advice:
        'Azure Policy learns of a change to management groups late. If it lasts, move the definition to the scope of the assignment or above.',
      sample:
        'Code="InvalidCreatePolicyAssignmentRequest" Message="It is out of scope. Please allow up to 30 minutes for the hierarchy changes to apply."',
    },
    {
      id: 'unexpected-success',
      class: 'server',
      phases: ['answered'],
      retries: 2,
      advice:
        'Azure took the write, but the provider did not expect its status. Import the object, or upgrade the provider.',
      sample:
        'creating Web Test (Name: "ping"): unexpected status 201 (201 Created) with response: {"name":"ping"}',
    },
    {
      id: 'id-not-returned',
      class: 'propagation',
      says: /Cannot read (?:ID (?:for|of) |.{1,200}\) ID$)/,
      advice:
        'The provider read the resource back before Azure showed it. If the next attempt says that it exists, import it.',
      sample: 'Cannot read ID for Route "crates" (Resource Group "rg-orchard")',
    },
    {
      id: 'resource-group-not-empty',
      class: 'permanent',
      says: /Resource Group still contains Resources/,
      advice:
        'Delete or move the listed resources, or turn off the `prevent_deletion_if_contains_resources` feature.',
      sample: 'deleting Resource Group "rg-orchard": the Resource Group still contains Resources.',
    },
    {
      id: 'scope-locked',
      class: 'permanent',
      explainedBy: ['delete'],
      codes: ['ScopeLocked', 'DenyAssignmentAuthorizationFailed'],
      advice: 'A management lock or a deny assignment covers the scope. `az lock list` shows the locks.',
      sample: 'Status=409 Code="ScopeLocked" Message="Remove the lock and try again."',
    },
    {
      id: 'policy-denied',
      class: 'permanent',
      explainedBy: [],
      codes: ['RequestDisallowedByPolicy', 'RequestDisallowedByAzure'],
      advice: 'Azure Policy denies the request. Meet the named policy, or ask its owner for an exemption.',
      sample: 'unexpected status 403 with error: RequestDisallowedByPolicy: A tag is missing.',
    },
    {
      id: 'unavailable-in-region',
      class: 'permanent',
      explainedBy: [],
      codes: [
        'SkuNotAvailable',
        'LocationNotAvailableForResourceType',
        'LocationNotAvailableForResourceGroup',
        'LocationIsOfferRestricted',
        'ProvisioningDisabled',
        'RegionDoesNotAllowProvisioning',
        'NoRegisteredProviderFound',
      ],
      advice:
        'The subscription cannot have this size or API version in this region. Choose another, or ask for access.',
      sample: 'Status=409 Code="SkuNotAvailable" Message="The size is temporarily unavailable in northpole."',
    },
    {
      id: 'name-taken',
      class: 'permanent',
      explainedBy: ['delete'],
      says: /is already (?:taken|in use|used by another)|name (?:\S{1,100} )?is not (?:available|unique)|same name cannot be created in location/i,
      unless: /\b(?:port|priority|address|subnet|prefix) (?:\S{1,100} )?is already/i,
      advice: NAME_TAKEN,
      sample: 'Code="Conflict" Message="The site name orchard is already taken."',
    },
    {
      id: 'global-name-taken',
      class: 'permanent',
      explainedBy: ['delete'],
      codes: [
        'StorageAccountAlreadyTaken',
        'StorageAccountAlreadyExists',
        'StorageAccountInAnotherResourceGroup',
        'VaultAlreadyExists',
        'DnsRecordInUse',
        'AlreadyInUse',
        'NameAlreadyExists',
        'ServerNameAlreadyExists',
        'ServerGroupDropping',
      ],
      advice: NAME_TAKEN,
      sample: 'Code="StorageAccountAlreadyTaken" Message="Someone has storchard."',
    },
    {
      id: 'subscription-unusable',
      class: 'permanent',
      explainedBy: [],
      codes: [
        'SubscriptionNotFound',
        'InvalidSubscriptionId',
        'ReadOnlyDisabledSubscription',
        'DisabledSubscription',
      ],
      advice: "Check the subscription's id, its tenant, and that it is enabled.",
      sample: 'Status=404 Code="SubscriptionNotFound" Message="There is no such subscription."',
    },
    {
      id: 'resource-group-being-deleted',
      class: 'permanent',
      explainedBy: [],
      codes: ['ResourceGroupBeingDeleted'],
      advice: 'The resource group is being deleted. Plan again once it is gone.',
      sample: 'Status=409 Code="ResourceGroupBeingDeleted" Message="The group is being deprovisioned."',
    },
  ],
};
