import { ACCESS, ROUTE } from '../context/access.js';
import { IDENTITY } from '../context/missing.js';
import { anyWording, type RuleTable } from './rule.js';

export const DATABRICKS: RuleTable = {
  title: 'Databricks',
  rules: [
    {
      id: 'databricks-host-unknown',
      class: 'ordering',
      explainedBy: [],
      says: /cannot configure default credentials|authentication is not configured for provider|workspace is most likely not created yet|no host configured|resource id is not set|requires a workspace_id, but none/i,
      unless: /i\/o timeout|handshake timeout|Client\.Timeout|connection reset|: EOF|dial tcp/,
      inProviderWords: true,
      advice:
        'The provider has no host yet. Apply the workspace in an earlier stage. If it exists, the credentials are really missing: check the provider block and DATABRICKS_* variables.',
      sample: 'cannot read current user: default auth: cannot configure default credentials',
    },
    {
      id: 'databricks-warming-up',
      class: 'propagation',
      says: /Worker environment (?:overlay )?.{0,100}not found|worker env .{1,100} not found|Unknown ?worker ?environment|does not have any associated worker environments|no worker environment with id/i,
      advice: 'A new workspace answers like this, on and off, for its first minutes.',
      sample: 'cannot create cluster: Worker environment overlay workerenv-42 not found temporarily',
    },
    {
      id: 'databricks-cluster-in-transition',
      class: 'contention',
      says: /(?:but is|unexpected state) (?:RESIZING|PENDING|RESTARTING|TERMINATING)|ClusterNotReadyException|Cluster \S{1,60} (?:is )?(?:currently )?not ready/i,
      advice: 'The cluster is starting, stopping or resizing.',
      sample: 'cannot create library: Cluster 0302-0914-orchard1 is in unexpected state Pending.',
    },
    {
      id: 'databricks-cluster-launch-fault',
      class: 'server',
      says: anyWording(
        /\b(?:(?:SELF_)?BOOTSTRAP_(?:FAILURE|TIMEOUT)|INSTANCE_UNREACHABLE|DRIVER_UNREACHABLE|CONTAINER_LAUNCH_FAILURE|UNEXPECTED_LAUNCH_FAILURE|AZURE_RESOURCE_(?:MANAGER|PROVIDER)_THROTTLING|CLUSTER_OPERATION_(?:THROTTLED|TIMEOUT)|COMMUNICATION_LOST|CLOUD_PROVIDER_SHUTDOWN|SPOT_INSTANCE_TERMINATION|SLOW_IMAGE_DOWNLOAD|SPARK_IMAGE_DOWNLOAD_THROTTLED|STORAGE_DOWNLOAD_FAILURE_(?:SLOW|THROTTLED))\b/,
        // Newer providers print the cluster's state message without the code.
        /got (?:TERMINATED|TERMINATING|ERROR): .{0,300}(?:bootstrap (?:timed out|timeout|failure)|(?:instances?|driver) (?:was |were |is )?(?:unreachable|not reachable|unresponsive)|unexpected (?:launch )?failure|container launch failure|communication lost|throttl)/,
      ),
      advice:
        "The cluster's machines did not come up. If it lasts, check the subnets' outbound routes and firewall.",
      sample:
        'cannot create cluster: failed to reach RUNNING, got TERMINATED. Termination info: code: INSTANCE_UNREACHABLE',
    },
    {
      id: 'databricks-cluster-cannot-launch',
      class: 'permanent',
      explainedBy: [],
      says: anyWording(
        /_DUE_TO_MISCONFIG\b|\b(?:(?:GLOBAL_)?INIT_SCRIPT_FAILURE|AZURE_(?:OPERATION_NOT_ALLOWED_EXCEPTION|VNET_CONFIGURATION_FAILURE|BYOK_KEY_PERMISSION_FAILURE|INVALID_DEPLOYMENT_TEMPLATE)|(?:NETWORK_CONFIGURATION|SUBNET_EXHAUSTED|IP_EXHAUSTION|DOCKER_IMAGE_PULL)_FAILURE|SECRET_(?:RESOLUTION_ERROR|PERMISSION_DENIED)|INSTANCE_POOL_MAX_CAPACITY_REACHED|UNSUPPORTED_INSTANCE_TYPE|TRIAL_EXPIRED|AZURE_QUOTA_EXCEEDED_EXCEPTION|CLOUD_PROVIDER_RESOURCE_STOCKOUT|NPIP_TUNNEL_SETUP_FAILURE|SECURITY_DAEMON_REGISTRATION_EXCEPTION)\b/,
        /got (?:TERMINATED|TERMINATING|ERROR): .{0,300}(?:init.?script|misconfig|network configuration|docker image pull|secret resolution)/,
      ),
      advice:
        "The cluster's event log has the reason: an init script, a secret, quota, capacity or the network setup.",
      sample: 'cannot create cluster: Please try again later. Termination info: code: INIT_SCRIPT_FAILURE',
    },
    {
      id: 'databricks-throttled',
      class: 'throttling',
      codes: ['REQUEST_LIMIT_EXCEEDED', 'TOO_MANY_REQUESTS'],
      advice:
        "The workspace's API limit was reached. Lower the stage's `parallelism` or the provider's `rate_limit`.",
      sample: 'cannot read user: REQUEST_LIMIT_EXCEEDED: The bucket is empty.',
    },
    {
      id: 'databricks-concurrent-write',
      class: 'contention',
      says: /Link ID conflict|\bABORTED: |Concurrent(?:Modification|Update)Exception|Failed to acquire (?:a |the )?lock/,
      advice: 'Two writes to one object overlapped. Put them in one lane.',
      sample: 'cannot update grants: ABORTED: The securable was changed meanwhile.',
    },
    {
      id: 'databricks-service-fault',
      class: 'server',
      says: /taking too long to process your request|request has to be retried|No webapps are available|\bDEADLINE_EXCEEDED: |: Timed out after \d/,
      advice: 'The Databricks control plane is slow or failing. Fewer parallel requests may help.',
      sample: 'cannot create job: The service is taking too long to process your request.',
    },
    {
      id: 'databricks-no-metastore',
      class: 'propagation',
      onlyAfter: ACCESS,
      says: /No metastore assigned|METASTORE_DOES_NOT_EXIST|Permission assignment(?: APIs are not available|s not supported)|Unity Catalog is not enabled/i,
      advice: 'Assign a metastore to the workspace in an earlier stage.',
      sample: 'cannot create catalog: No metastore assigned for the current workspace.',
    },
    {
      id: 'databricks-assignment-not-visible',
      class: 'propagation',
      says: /cannot create (?:mws )?permission assignment: Principal \S{1,40} not in workspace/,
      advice: 'The workspace does not show the assignment that was just made.',
      sample: 'cannot create mws permission assignment: Principal 4711 not in workspace 42',
    },
    {
      id: 'databricks-not-the-api',
      class: 'permanent',
      says: /(?:unexpected error handling request|^cannot (?:create|read|update|delete) [a-z ]{1,60}): invalid character <name> looking for beginning of value/,
      unless: /\b(?:429|50[0234]) (?:Too|Internal|Bad|Service|Gateway)/,
      inProviderWords: true,
      advice:
        "A web page answered in place of the API. Check the provider's host, whether the resource needs the account or a workspace, and private link.",
      sample:
        "cannot read group: unexpected error handling request: invalid character '<' looking for beginning of value",
    },
    {
      id: 'databricks-storage-denied',
      class: 'propagation',
      onlyAfter: ACCESS,
      says: /Failed to access cloud storage|AbfsRestOperationException|Credential does not have .{1,60} permission/i,
      inProviderWords: true,
      advice:
        "Give the access connector's identity Storage Blob Data Contributor, and let it through the firewall.",
      sample: 'cannot create external location: Failed to access cloud storage: [AbfsRestOperationException]',
    },
    {
      id: 'databricks-network-denied',
      class: 'propagation',
      onlyAfter: ROUTE,
      says: /Unauthorized network access to workspace|blocked by Databricks IP ACL|Configured privacy settings disallow access/i,
      advice:
        'Run from a network that the workspace admits, and check that its name resolves to the private endpoint.',
      sample: 'cannot read node type: Unauthorized network access to workspace: 42',
    },
    {
      id: 'databricks-denied',
      class: 'propagation',
      onlyAfter: ACCESS,
      says: /User does not have [A-Z][A-Z_ ]{2,60} (?:privilege )?on |PERMISSION_DENIED|User not authorized|Unauthorized access to (?:workspace|Org)|is not an (?:account admin|owner of)|only accessible by admins|does not have \S{1,40} permissions? on/,
      advice:
        'Grant the privilege to the identity that Terraform uses, or add the identity to the workspace.',
      sample: "cannot create schema: User does not have CREATE SCHEMA on Catalog 'orchard'.",
    },
    {
      id: 'databricks-principal-not-found',
      class: 'propagation',
      onlyAfter: IDENTITY,
      says: /Could not find principal with name|Principal: \w{1,30}\(.{1,200}\) does not exist/,
      advice: 'Check the name, and that the principal is in the account and assigned to the workspace.',
      sample: 'cannot create grants: Could not find principal with name pickers',
    },
    {
      id: 'databricks-grants-differ',
      class: 'permanent',
      explainedBy: [],
      says: /permissions for \S{1,400} are .{1,4000}but have to be/,
      advice:
        'The grants read back differ from those written. Spell privileges with underscores and principals as Databricks does, and let one resource manage the grants of a securable.',
      sample:
        'cannot create grants: permissions for catalog-orchard are &{[]}, but have to be {[{pickers [USE CATALOG]}]}',
    },
    {
      id: 'databricks-wrong-level',
      class: 'permanent',
      explainedBy: [],
      says: /accountId could not be retrieved|invalid Databricks (?:Account|Workspace) configuration|API is disabled for users without account admin/i,
      advice:
        "Check whether the resource needs the account's provider or a workspace's, and that the identity is an admin there.",
      sample: 'cannot read metastore: invalid Databricks Account configuration',
    },
  ],
};
