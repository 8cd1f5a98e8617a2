import type { RuleTable } from './rule.js';

/** Azure relays what the user's own code or endpoint said, so a 429 or a 503 in these is not Azure's. */
export const WORKLOADS: RuleTable = {
  title: 'Scripts, endpoints and pods that Azure calls',
  rules: [
    {
      id: 'script-failed',
      class: 'permanent',
      explainedBy: [],
      says: /The provided script failed|^External Program Execution Failed(?!.{0,2000}Error Message: \S)|error executing <name>: Process exited with status/,
      inProviderWords: true,
      advice: "The script ended with an error. Read the script's own output.",
      sample: 'Code="DeploymentScriptError" Message="The provided script failed: Internal Server Error"',
    },
    {
      id: 'endpoint-not-validated',
      class: 'permanent',
      says: /validation handshake failed|attempt to validate the provided (?:azure )?endpoint/i,
      advice:
        "Event Grid calls the endpoint before it subscribes. Deploy the endpoint's code first, and check its key and firewall.",
      sample:
        'Message="The validation handshake failed for https://orchard.example/: 503 Service Unavailable"',
    },
    {
      id: 'pod-not-evicted',
      class: 'permanent',
      explainedBy: [],
      says: /\b(?:evict|drain).{0,600}disruption ?budget/i,
      advice: 'A disruption budget keeps a node from draining. Relax it, or add replicas.',
      sample: 'Code="UpgradeFailed" Message="Eviction got Too Many Requests from a Pod Disruption Budget."',
    },
    {
      id: 'service-cut-off',
      class: 'permanent',
      says: /Failed to connect to management endpoint|Connectivity to \w{1,30} failed|Unable to establish (?:outbound )?connection from agents/,
      advice:
        "The service cannot reach its dependencies from the subnet. Check the subnet's security rules, routes and DNS.",
      sample: 'Code="ActivationFailed" Message="Connectivity to Storage failed. Please retry later."',
    },
  ],
};
