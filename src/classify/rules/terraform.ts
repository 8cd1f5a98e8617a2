import type { RuleTable } from './rule.js';

/** Tried first and in order: Terraform's errors can quote a service's error, which must not decide their class. */
export const TERRAFORM: RuleTable = {
  title: 'Terraform',
  rules: [
    {
      id: 'terraform-state-not-saved',
      class: 'permanent',
      final: true,
      says: /^(?:Failed to (?:save state|persist state to backend|create local state file|serialize state|write state)|Error (?:saving|uploading|writing) state)/,
      advice:
        'Changes were made but not recorded, so another apply would create them again. Mend access to the backend, then run `terraform state push errored.tfstate` before anything else.',
      sample:
        'Failed to save state\n\nError saving state: write tcp 10.0.0.4:50112->192.0.2.7:443: broken pipe',
    },
    {
      id: 'terraform-killed',
      class: 'permanent',
      final: true,
      says: /^Terraform (?:was killed by SIG|exited with code (?:11|137)\b)/,
      advice:
        'Terraform crashed or was killed, often for lack of memory. The state may still be locked: the next run then prints the id for `terraform force-unlock`. What Terraform had not saved yet may exist outside the state, and then needs an import.',
      sample: 'Terraform was killed by SIGKILL',
    },
    {
      id: 'terraform-output-lost',
      class: 'permanent',
      final: true,
      says: /^(?:The disk of the temporary folder is full|Terraform's output is incomplete)/,
      advice:
        'Terraform writes its output to the temporary folder. Free some space there, or set TMPDIR to a folder on another disk, and run again. The next plan shows what is left to do.',
      sample: 'The disk of the temporary folder is full',
    },
    {
      id: 'terraform-lock-not-released',
      class: 'permanent',
      final: true,
      says: /^(?:Error releasing the state lock|Failed to unlock state)/,
      advice: 'The state is still locked. Once this run has ended, run `terraform force-unlock {ID}`.',
      sample: 'Error releasing the state lock\n\nError message: failed to retrieve lock info: i/o timeout',
    },
    {
      id: 'terraform-lock-without-owner',
      class: 'state-lock',
      // The backend takes the lease before it writes the lock's id, and clears the id before it lets go.
      rechecks: 2,
      says: /(?:already locked|LeaseAlreadyPresent).{0,1000}blob metadata <name> was empty/,
      advice:
        'The state blob has a lease with no lock id. That lasts a moment while another run locks or unlocks it. If it stays, no run will release it: make sure that nothing is running, then use `az storage blob lease break`.',
      sample:
        'Error acquiring the state lock\n\nError message: state blob is already locked; blob metadata "terraformlockid" was empty',
    },
    {
      id: 'terraform-state-locked',
      class: 'state-lock',
      says: /state blob is already locked|HTTP remote state already locked|(?:acquiring the state lock|locking state|failed to lock azure state).{0,2000}(?:Lock Info: ID: (?!Path:)|LeaseAlreadyPresent|already a lease present|already locked|resource temporarily unavailable)|^Error acquiring the state lock$/,
      advice:
        'The state is locked by {Who} since {Created}. Wait for that run, or raise -lock-timeout. Only if it has died, run `terraform force-unlock {ID}`.',
      sample:
        'Error acquiring the state lock\n\nError message: state blob is already locked\nLock Info:\n  ID:        5d1f0c1e-7a52-4c0b-9d11-0e6a8b7c2f90\n  Path:      state/orchard.tfstate\n  Operation: OperationTypeApply\n  Who:       runner@build-7\n  Version:   1.9.8\n  Created:   2026-03-02 09:14:55.120 +0000 UTC',
    },
    {
      id: 'terraform-unknown-instances',
      class: 'ordering',
      says: /^Invalid (?:count|for_each) argument.{0,2000}(?:determined until apply|known only after apply)|value of <name> cannot be computed/,
      advice:
        'The `count` or `for_each` depends on a value that exists only after an apply. Apply its source in an earlier stage, or build the keys from known values.',
      sample:
        'Invalid for_each argument\n\nThe "for_each" set includes values derived from resource attributes that cannot be determined until apply.',
    },
    {
      id: 'terraform-vanished-after-apply',
      class: 'propagation',
      says: /^Provider produced inconsistent result after apply.{0,2000}was present, but now absent/,
      advice:
        'The write succeeded, but reading it back found nothing, so it is missing from the state. If the next attempt says that it already exists, import it.',
      sample:
        'Provider produced inconsistent result after apply\n\nWhen applying changes to azurerm_route.egress, provider "azurerm" produced an unexpected new value: Root object was present, but now absent.',
    },
    {
      id: 'terraform-provider-inconsistent',
      class: 'permanent',
      says: /^Provider (?:produced (?:inconsistent|invalid|null)|returned invalid)/,
      advice:
        'The provider returned something other than it had planned. Write the attribute as Azure spells it, or upgrade the provider.',
      sample:
        'Provider produced inconsistent final plan\n\nWhen expanding the plan for azurerm_route.egress to include new values learned so far during apply, provider "azurerm" produced an invalid new value for .name.',
    },
    {
      id: 'terraform-provider-not-started',
      class: 'contention',
      says: /timeout while waiting for plugin to start|: text file busy/,
      advice:
        'The machine is overloaded, or another `init` is writing the provider into a shared plugin cache.',
      sample:
        'Failed to load plugin schemas\n\nfailed to instantiate provider: timeout while waiting for plugin to start',
    },
    {
      id: 'terraform-provider-crashed',
      class: 'permanent',
      says: /^(?:Plugin did not respond|Plugin error|The terraform-provider-\S{1,100} plugin crashed|panic: )|rpc error: code = Unavailable desc = (?:transport is closing|error reading from server)/,
      advice:
        'The provider crashed or was killed. Look for a panic trace, check the memory of the machine, and try another provider version. What it was creating may exist outside the state.',
      sample: 'Plugin did not respond\n\nThe plugin failed to respond to the ApplyResourceChange call.',
    },
    {
      id: 'terraform-interrupted',
      class: 'permanent',
      says: /^(?:execution halted|operation canceled|Request cancelled|error asking for approval)|(?:Original Error|<url>|executing request): context canceled$/,
      advice: 'The run was interrupted or could not ask for approval. Run it again.',
      sample: 'execution halted',
    },
    {
      id: 'terraform-plan-unusable',
      class: 'permanent',
      says: /^(?:Saved plan (?:is stale|does not match)|Cannot apply incomplete plan|Failed to (?:load <name> as a plan file|read plan from plan file))/,
      advice: 'The saved plan cannot be applied to this state. Make a new plan.',
      sample: 'Saved plan is stale\n\nThe state was changed by another operation after the plan was created.',
    },
    {
      id: 'terraform-needs-init',
      class: 'permanent',
      says: /^(?:Inconsistent dependency lock file|Backend (?:initialization required|configuration changed)|Module (?:not installed|source has changed)|Required plugins are not installed|Missing required provider|Could not load plugin)/,
      advice: 'Run `terraform init`, with -upgrade or -reconfigure if the text asks for it.',
      sample: 'Module not installed\n\nThis module is not yet installed.',
    },
    {
      id: 'terraform-version-unavailable',
      class: 'permanent',
      says: /does not have a provider named|no available releases match|does not match configured version constraint|match any of the checksums|^(?:Incompatible provider version|Unsupported (?:Terraform|OpenTofu) Core version|Module not found|Unresolvable module version)/,
      advice: 'Check the source address, the version constraints and the lock file.',
      sample:
        'Failed to query available provider packages\n\nCould not retrieve the list of available versions for provider acme/orchard: no available releases match the given constraints 9.9.9',
    },
    {
      id: 'terraform-state-too-new',
      class: 'permanent',
      says: /state snapshot was created by \w{1,20} v\S{1,30} which is newer|^Resource instance managed by newer provider version/,
      advice: 'A newer version wrote this state. Use that version or a later one.',
      sample: 'Resource instance managed by newer provider version\n\nIt cannot be decoded.',
    },
    {
      id: 'module-source-refused',
      class: 'permanent',
      says: /^Failed to download module.{0,2000}(?:Permission denied \(publickey|Authentication failed|could not read (?:Username|Password)|Host key verification failed|[Rr]epository (?:\S{1,300} )?not found|invalid ref|pathspec <name> did not match|must be available and on the PATH|command not found|download not supported)/,
      advice:
        "Check the module's address and ref, and that Git is installed and has credentials on this machine.",
      sample:
        'Failed to download module\n\ngit exited with 128: Permission denied (publickey). The remote end hung up',
    },
    {
      id: 'registry-unreachable',
      class: 'network',
      says: /^(?:Failed to (?:query available provider packages|install provider|download module|resolve provider packages)|Error accessing remote module registry).{0,2000}(?:(?:error|code|status):? (?:429|50[0234])\b|429 Too Many|50[0234] (?:Internal|Bad|Service|Gateway)|context deadline exceeded|no such host|: EOF\b|request failed after \d{1,3} attempts)|^[Rr]egistry service (?:is )?unreachable/,
      unless: /x509: /,
      advice:
        'The registry or its download host is failing. A plugin cache or a mirror makes `init` less exposed.',
      sample:
        'Failed to install provider\n\nError while installing acme/orchard v1.2.0: unsuccessful request to https://downloads.example/orchard.zip: 502 Bad Gateway',
    },
    {
      id: 'terraform-command-line',
      class: 'permanent',
      says: /^(?:Failed to parse <name> (?:flags|options)|Too many command line arguments|Incompatible (?:plan mode|refresh|command line) options|Value for undeclared variable)/,
      advice: 'Correct the command line, or what `TF_CLI_ARGS` adds to it.',
      sample: 'Failed to parse command-line flags\n\nflag provided but not defined: -paralelism',
    },
    {
      id: 'terraform-condition-failed',
      class: 'permanent',
      says: /^(?:(?:Resource|Module output value) (?:pre|post)condition failed|Invalid value for (?:input )?variable|Instance cannot be destroyed)/,
      advice: 'A condition, a validation or `prevent_destroy` in the configuration forbids this.',
      sample: 'Resource precondition failed\n\nThe service is temporarily unavailable in this region.',
    },
    {
      id: 'terraform-configuration',
      class: 'permanent',
      says: /^(?:Unsupported (?:argument|attribute|block type)|Missing (?:required argument|resource instance key|newline)|Reference to undeclared|Invalid (?:(?:count|for_each|enabled) argument|<name> (?:block definition|string)|character|reference|index|function argument|expression|template|resource type|data source|target|block definition|operand|combination of arguments)|Incorrect attribute value type|Duplicate (?:resource|variable|output|provider|object key)|No value for required variable|Error in function call|Call to unknown function|Cycle: |Conflicting configuration arguments|Argument or block definition required|Unclosed configuration block|Inconsistent conditional result|Attempt to (?:get attribute|index)|(?:Insufficient|Too many) \w{1,60} blocks|Output refers to sensitive|Provider configuration not present|Moved resource instances excluded|Cannot import non-existent|Configuration for import target does not exist|No configuration files|Failed to read variables file|Resource already managed by)/,
      advice: 'Correct the configuration or its variables at the place that Terraform names.',
      sample: 'Unsupported argument\n\nAn argument named "retries" is not expected here.',
    },
  ],
};
