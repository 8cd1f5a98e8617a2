import { ACCESS } from '../context/access.js';
import type { RuleTable } from './rule.js';

export const KUBERNETES: RuleTable = {
  title: 'AKS, Kubernetes and Helm',
  rules: [
    {
      id: 'kubernetes-host-unknown',
      class: 'ordering',
      explainedBy: [],
      says: /no configuration has been provided|cannot create REST client|Failed to construct REST client/,
      advice: 'The provider has no cluster yet. Apply the cluster in an earlier stage.',
      sample: 'Kubernetes cluster unreachable: invalid configuration: no configuration has been provided',
    },
    {
      id: 'kubernetes-kind-unknown',
      class: 'ordering',
      says: /no matches for kind|CRD may not be installed|ensure CRDs are installed first|Failed to determine GroupVersionResource/,
      advice:
        'Install the custom resource definition in an earlier stage, or correct `apiVersion` and `kind`.',
      sample: 'no matches for kind "Orchard" in group "fruit.example"',
    },
    {
      id: 'aks-nodes-not-ready',
      class: 'permanent',
      explainedBy: [],
      codes: ['NodesNotReady', 'ControlPlaneAddOnsNotReady'],
      advice: 'AKS has already waited for its nodes. Check their outbound routes, DNS and firewall.',
      sample: 'Code="ControlPlaneAddOnsNotReady" Message="Pods are not running: crates"',
    },
    {
      id: 'kubernetes-webhook-not-ready',
      class: 'propagation',
      says: /failed calling (?:admission )?webhook|no endpoints available for service/,
      inProviderWords: true,
      advice: "An admission webhook is not serving yet. If it lasts, look at the webhook's pods.",
      sample:
        'Internal error occurred: failed calling webhook "check.fruit.example": x509: unknown authority',
    },
    {
      id: 'kubernetes-write-conflict',
      class: 'contention',
      says: /the object has been modified|because it is being terminated|object is being deleted|while custom resource definition is terminating/,
      advice: 'A controller changed the object meanwhile, or is still deleting it.',
      sample: 'Operation cannot be fulfilled on configmaps "crates": the object has been modified',
    },
    {
      id: 'kubernetes-api-fault',
      class: 'server',
      says: /etcdserver: (?:request timed out|leader changed|no leader)|etcd cluster is unavailable|storage is \(re\)initializing|server is currently unable to handle the request|server was unable to return a response in the time allotted|has prevented the request from succeeding|Timeout: request did not complete within|resource quota evaluat\w{1,3} time|apiserver is shutting down|error dialing backend|No agent available|unable to retrieve the complete list of server APIs/,
      advice: "The cluster's API server is restarting or overloaded.",
      sample: 'etcdserver: leader changed',
    },
    {
      id: 'kubernetes-denied',
      class: 'propagation',
      onlyAfter: ACCESS,
      says: /is forbidden: User |server has asked for the client to provide credentials|^Unauthorized$/,
      advice: "Check the provider's credentials and the identity's role on the cluster.",
      sample: 'namespaces is forbidden: User "deployer" cannot create resource "namespaces"',
    },
    {
      id: 'kubernetes-account-not-ready',
      class: 'propagation',
      says: /error looking up service account \S{1,260}\/default: /,
      advice: 'A new namespace gets its default service account a moment later.',
      sample: 'pods "crates" is forbidden: error looking up service account orchard/default: not found',
    },
    {
      id: 'kubernetes-token-not-made',
      class: 'permanent',
      explainedBy: [],
      says: /Waiting for default secret of/,
      advice: 'Kubernetes 1.24 and later make no token for a service account. Upgrade the provider.',
      sample: 'Waiting for default secret of "orchard/picker" to appear',
    },
    {
      id: 'kubernetes-rejected',
      class: 'permanent',
      explainedBy: [],
      says: /admission webhook <name> denied the request|field is immutable|<name> is invalid: |violates PodSecurity|etcdserver: request is too large/,
      advice: 'The cluster refuses the object as it stands. Change what the message names.',
      sample: 'admission webhook "check.fruit.example" denied the request: try again later',
    },
    {
      id: 'helm-release-pending',
      class: 'permanent',
      explainedBy: [],
      says: /another operation \(install\/upgrade\/rollback\) is in progress/,
      advice:
        'An interrupted Helm run leaves the release pending for good. See `helm history`, then roll it back.',
      sample: 'another operation (install/upgrade/rollback) is in progress',
    },
    {
      id: 'helm-release-never-deployed',
      class: 'permanent',
      explainedBy: [],
      says: /has no deployed releases/,
      advice: 'The first install failed, so there is nothing to upgrade. Remove it with `helm uninstall`.',
      sample: '"orchard" has no deployed releases',
    },
    {
      id: 'helm-repository-failing',
      class: 'server',
      says: /failed to fetch <url> ?: (?:429|50[0234])\b/,
      advice: "The chart's repository is failing. A copy in your own registry is less exposed.",
      sample:
        '"https://charts.example" is not a valid chart repository: failed to fetch https://charts.example/index.yaml : 503',
    },
    {
      id: 'helm-release-exists',
      class: 'exists',
      says: /cannot re-?use a name that is still in use|exists and cannot be imported into the current release/,
      advice: 'Import the release, or remove what an earlier install left with `helm uninstall`.',
      sample: 'cannot re-use a name that is still in use',
    },
    {
      id: 'workload-not-ready',
      class: 'permanent',
      explainedBy: [],
      says: /timed out waiting for the condition|Waiting for rollout to finish|exceeded its progress deadline|(?:rate limiter Wait returned an error|installation failed|[Uu]pgrade failed|atomic being set):? context deadline exceeded/,
      advice: 'The workload did not become ready in time. Look at its pods and their events.',
      sample: 'failed post-install: timed out waiting for the condition',
    },
    {
      id: 'helm-chart-unusable',
      class: 'permanent',
      explainedBy: [],
      says: /Chart\.yaml file is missing|chart <name> (?:version <name> )?not found|no cached repo found|no chart (?:name|version) found|found in Chart\.yaml, but missing in charts|YAML parse error|(?:parse|execution) error (?:at|in) |error validating data|meet the specifications of the schema|could not download chart: failed to download <\w{3,4}>(?:$| at version| \(hint)/,
      advice:
        "Check the chart's name, version, repository and values. A local directory with the chart's name hides the repository's chart.",
      sample:
        'could not download chart: chart "orchard" version "9.9.9" not found in https://charts.example repository',
    },
  ],
};
