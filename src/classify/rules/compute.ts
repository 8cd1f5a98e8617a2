import { ACCESS, ROUTE } from '../context/access.js';
import type { RuleTable } from './rule.js';

export const COMPUTE: RuleTable = {
  title: 'Virtual machines, containers, App Service and API Management',
  rules: [
    {
      id: 'vm-provisioning-failed',
      class: 'permanent',
      explainedBy: [],
      codes: [
        'VMExtensionProvisioningError',
        'VMExtensionHandlerNonTransientError',
        'VMExtensionProvisioningTimeout',
        'OSProvisioningTimedOut',
        'OSProvisioningClientError',
      ],
      advice: "The failure is inside the machine. Read the extension's output or the boot diagnostics.",
      sample: 'Code="VMExtensionProvisioningError" Message="The script said: connection refused"',
    },
    {
      id: 'vm-image',
      class: 'permanent',
      explainedBy: ['create', 'update'],
      codes: [
        'ImageNotFound',
        'PlatformImageNotFound',
        'MarketplacePurchaseEligibilityFailed',
        'ResourcePurchaseValidationFailed',
      ],
      advice: 'Check the image reference for this region, and accept its marketplace terms.',
      sample: 'Status=404 Code="PlatformImageNotFound" Message="No such image."',
    },
    {
      id: 'disk-attached',
      class: 'permanent',
      says: /Disk \S{1,100} is (?:already )?attached to/,
      advice: 'Detach the disk, or delete or deallocate the machine that has it.',
      sample: 'Status=409 Code="OperationNotAllowed" Message="Disk crates-0 is attached to VM picker."',
    },
    {
      id: 'image-pull-denied',
      class: 'propagation',
      onlyAfter: ACCESS,
      says: /unable to pull image using Managed identity|UNAUTHORIZED: authentication required/i,
      advice: 'Give the identity AcrPull on the registry, and check the image name.',
      sample:
        'Code="ContainerAppOperationError" Message="Unable to pull image using Managed identity picker."',
    },
    {
      id: 'container-did-not-start',
      class: 'permanent',
      explainedBy: [],
      says: /Failed to provision revision for container app.{0,300}Operation expired/,
      advice:
        "The revision never became ready. Check the app's system log, its probes and its access to the registry.",
      sample: `Message="Failed to provision revision for container app 'crates'. Error details: Operation expired."`,
    },
    {
      id: 'custom-domain-unverified',
      class: 'propagation',
      onlyAfter: ROUTE,
      says: /(?:TXT|CNAME) record (?:pointing )?(?:from|for) .{1,300}(?:was not found|does not exist)|couldn't find a DNS record/i,
      advice: 'Create the DNS records that prove ownership of the domain before binding it.',
      sample:
        'Code="BadRequest" Message="A TXT record pointing from asuid.fruit.example to 0A1B was not found."',
    },
    {
      id: 'deployment-slot-occupied',
      class: 'permanent',
      explainedBy: [],
      says: /deployment slot \S{1,100} is occupied/,
      advice:
        'This looks like contention but fails alone too: a classic cloud service holds one deployment per slot. Add the machine to that deployment, give it its own service, or move to azurerm.',
      sample: 'Code: ConflictError, Message: The deployment slot Staging is occupied.',
    },
    {
      id: 'site-operation-in-progress',
      class: 'contention',
      stuckAfter: 4,
      says: /Cannot modify this (?:site|web hosting plan|server ?farm) because another operation|exclusive lock to create, update or delete this/i,
      advice:
        'Apps on one plan take one write at a time. If the same operation id comes back, it is stuck: look for a setting that the plan does not support.',
      sample:
        'Status=409 Code="Conflict" Message="Cannot modify this site because another operation is running."',
    },
    {
      id: 'api-management-busy',
      class: 'contention',
      codes: ['PessimisticConcurrencyConflict', 'ServiceLocked'],
      advice:
        'API Management takes one write to a service or an API at a time. Put these resources in one lane.',
      sample: 'unexpected status 409 (409 Conflict) with error: ServiceLocked: The service is transitioning.',
    },
    {
      id: 'changed-since-read',
      class: 'contention',
      status: [412],
      says: /(?:was|been|being) (?:modified|updated|changed)|etag (?:\S{1,40} ){0,6}(?:mis)?match|(?:conditional header\(s\)|specified precondition) is not met/i,
      advice: 'Something changed the resource between the read and the write. A new attempt reads it again.',
      sample:
        'unexpected status 412 with error: PreconditionFailed: The API was modified since it was fetched.',
    },
  ],
};
