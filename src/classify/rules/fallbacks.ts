import { ACCESS } from '../context/access.js';
import { FAULTY_REQUEST } from './faulty-request.js';
import { ACT_FIRST, NOT_FOUND, REFUSED, TRY_AGAIN, TRY_LATER } from './phrases.js';
import { anyWording, type Rule, type RuleTable } from './rule.js';

const SERVER_ADVICE = "The fault is on the service's side. If it lasts, give the request ids to its support.";

export const REJECTED: Rule = {
  id: 'code-rejected',
  class: 'permanent',
  codeLike:
    /Invalid|Malformed|Missing|Unsupported|Not_?(?:Supported|Allowed|Permitted|Valid|Enabled|Within|Eligible|Unique)|Disallowed|Disabled|Cannot|Must|Required|InUse|Quota|Limit_?(?:Exceeded|Reached)|Duplicate|Overlap|Validation|Immutable|Deprecated|Expired|TooLong|OutOfRange|BadArgument|BadParameter|SizeExceeded|Reserved|Inaccessible|Mismatching|NotInSame|NotImplemented|UserError|CouldNotBe|Not_?Match|Incompatible|Insufficient|Exceeds|NotAvailable(?:For|In)|Restricted|FatalError/i,
  advice: 'The service refuses the request as it stands. Change what the message names.',
  sample: 'Code="OrchardSizeNotSupported" Message="Pick another size and try again later."',
};

/** Tried last and in order: the shape of an unlisted code, then generic codes, the status and vague wording. */
export const FALLBACKS: RuleTable = {
  title: 'Fallbacks',
  rules: [
    {
      id: 'code-throttled',
      class: 'throttling',
      codeLike: /^(?!Invalid).{0,120}(?:Throttl|TooMany\w{0,40}Requests|Rate_?Limit|RequestRate)/i,
      advice: 'A rate limit was reached. Lower -parallelism if it keeps happening.',
      sample: 'Code="OrchardWritesThrottled" Message="Slow down."',
    },
    {
      id: 'code-busy',
      class: 'contention',
      codeLike: anyWording(
        /(?<!^No(?!t|de)\w{0,40}|Not_?)In_?Progress|Ongoing|(?:Operation|Creation|Update)Pending|Pending\w{0,20}Operation/,
        /^Concurren(?:t|cy)(?!\w{0,60}(?:Limit|Quota))|Concurren(?:t|cy)(?:Conflict|Violation|Error|Write|Update|Operation|Modification)/,
        /Conflicting\w{0,30}Operation|OperationConflict|IfMatchPreconditionFailed/,
        /Not_?Ready|NotYet|MustHaveProvisioned|Busy|InTransition|Transitioning|(?:In|Under)Maintenance/,
        /Being(?:Created|Updated|Modified|Provisioned|Deleted|Detached|Recovered)|(?:Updating|Resuming|Pausing|Scaling|Restarting|Upgrading|Dropping)(?:State)?$/,
      ),
      advice: 'Another operation holds the resource. Put writes that share a parent in one lane.',
      sample: 'Code="OrchardUpdateInProgress" Message="Not now."',
    },
    {
      id: 'code-exists',
      class: 'exists',
      codeLike: /Already_?Exists?$/i,
      advice: 'Import the object, or give this one another name.',
      sample: 'Code="OrchardAlreadyExists" Message="Choose again."',
    },
    {
      id: 'state-try-later',
      class: 'contention',
      codeLike: /State|Status|^Invalid(?:Resource)?Operation$/i,
      says: TRY_LATER,
      advice: 'The resource is in a state that will pass.',
      sample:
        'Code="InvalidOrchardState" Message="The orchard cannot take this now. Try again in a few minutes."',
    },
    {
      id: 'code-quota-or-policy',
      class: 'permanent',
      explainedBy: [],
      codeLike: /Quota|Limit_?(?:Exceeded|Reached)|Disallowed|PolicyViolation|DeniedByPolicy/i,
      advice: 'A quota, a limit or a policy forbids the request. The message says which.',
      sample: 'Code="OrchardQuotaReached" Message="No more trees fit."',
    },
    {
      id: 'code-name-taken',
      class: 'permanent',
      explainedBy: ['delete'],
      codeLike: /Name\w{0,20}(?:Taken|InUse|NotAvailable|Unavailable|NotUnique)|Duplicate\w{0,40}Name/i,
      advice: 'Something else has this name. Choose another.',
      sample: 'Code="OrchardNameNotAvailable" Message="Choose again."',
    },
    REJECTED,
    {
      id: 'status-throttled',
      class: 'throttling',
      status: [429],
      advice: 'A rate limit was reached. Lower -parallelism if it keeps happening.',
      sample: 'unexpected status 429 (429 Too Many Requests) received with no body',
    },
    {
      id: 'code-retryable',
      class: 'server',
      codes: ['RetryableError', 'TransientError', 'TransientFailure'],
      advice: 'Azure calls this failure retryable and gives no reason.',
      sample: 'Code="RetryableError" Message="Something went wrong."',
    },
    {
      id: 'code-server-fault',
      class: 'server',
      codeLike:
        /Internal\w{0,30}(?:Error|Failure)|^(?:Server|Service|Unexpected)Error|(?:Service|Server|Temporarily)_?Unavailable|^Timeout$|(?:Gateway|Server|Service|Request|Client|Operation)Timeout|^OperationTimedOut|BadGateway|(?<!Non)Transient|Intermittent|(?<!Non|Not)Retr[yi]able/i,
      unless: REFUSED,
      advice: SERVER_ADVICE,
      sample:
        'polling failed: the Azure API returned the following error: Status: "InternalServerError" Code: ""',
    },
    {
      id: 'status-server-fault',
      class: 'server',
      status: [408, 500, 502, 503, 504, 520, 521, 522, 523, 524],
      unless: REFUSED,
      advice: SERVER_ADVICE,
      sample: 'unexpected status 502 (502 Bad Gateway) with response: <html></html>',
    },
    {
      id: 'said-server-fault',
      class: 'server',
      says: anyWording(
        /Internal Server ?Error|internal (?:execution |service )?error (?:has )?occurr?ed|(?:encountered|due to) an internal (?:\w{1,10} )?error/,
        /unexpected error (?:has )?occurr?ed while processing|(?<!non-|not an? )(?:intermittent|transient|temporary) (?:\w{1,20} )?(?:error|failure|issue|problem|condition)/,
        /Service (?:is )?(?:currently )?Unavailable|temporar(?:il)?y (?:unavailable|unable)|Bad Gateway|too many 50\d error responses/,
        /(?<!Application |NAT |Network )Gateway Time-?out|gateway did not receive a response|upstream (?:connect error|request timeout)|no healthy upstream/,
        /(?:^|: )(?:an )?internal error\.?$|(?:(?:unknown|unexpected) error (?:has )?occurr?ed|Something went wrong)[.,] (?:please )?(?:re)?try/,
        /\bThe request (?:has )?timed out|HttpClient\.Timeout of|\bA task was canceled|experiencing (?:a )?(?:high|heavy) load/,
        /had empty or invalid content|\((?:InternalServerError|ServiceUnavailable|BadGateway|GatewayTimeout)\) from host runtime/,
      ),
      unless: REFUSED,
      advice: SERVER_ADVICE,
      sample:
        'Status=404 Code="ResourceNotFound" Message="It is gone.": Code="Failed" Message="Internal Server Error"',
    },
    {
      id: 'not-found-after-write',
      class: 'propagation',
      status: [404],
      phases: ['polling', 'reading'],
      advice: 'Azure took the write but does not show the resource yet.',
      sample:
        'creating Api (Api: "fruit"): polling after CreateOrUpdate: unexpected status 404 (404 Not Found)',
    },
    {
      id: 'not-found-while-waiting',
      class: 'propagation',
      status: [404],
      says: /^(?:\S{1,200} ){0,3}waiting for (?:the )?completion of /i,
      inProviderWords: true,
      advice: 'Azure took the write, then lost sight of it or of a part of it.',
      sample:
        'waiting for completion of Cluster "orchard": Status=404 Code="DeploymentNotFound" Message="No."',
    },
    {
      id: 'said-still-spreading',
      class: 'propagation',
      says: anyWording(
        /(?:replication|propagation) (?:delay|lag|latency)|has not (?:yet )?(?:been )?(?:propagated|replicated)/,
        /(?:can|may|might) take [^.]{1,80} to (?:propagate|replicate|take effect)/,
      ),
      advice:
        'The service says that a recent change may not have spread. If it lasts, check what the message names.',
      sample:
        'Code="BadRequest" Message="The picker is unknown. A new one can take a few minutes to propagate."',
    },
    {
      id: 'operation-timed-out',
      class: 'permanent',
      explainedBy: [],
      says: /(?:polling after|[Ww]aiting for|WaitForCompletion).{0,2000}context deadline exceeded|^context deadline exceeded$|creating\/updating Resource: \(.{1,600}\): context deadline exceeded|timeout while waiting for state/,
      inProviderWords: true,
      advice:
        "The operation outlasted the resource's `timeouts` and may still be running. See in Azure how it ended, import the resource if it exists, and raise the timeout.",
      sample: 'creating Cluster (Cluster Name: "orchard"): polling after Create: context deadline exceeded',
    },
    {
      id: 'request-timed-out',
      class: 'server',
      says: /context deadline exceeded|giving up after (?:[2-9]|\d{2,4}) attempt/,
      advice:
        'The provider got no good answer before it gave up. That usually hides throttling, a failing service or an unreachable private endpoint; TF_LOG=DEBUG shows which.',
      sample: 'retrieving Vault (Key Vault Name: "kv-orchard"): context deadline exceeded',
    },
    {
      id: 'said-exists',
      class: 'exists',
      says: /already exists?\b|already existing resource/i,
      unless: /cannot be added to/,
      advice: 'Import the object, or give this one another name.',
      sample: "cannot create volume: Volume 'crates' already exists",
    },
    {
      id: 'status-forbidden',
      class: 'propagation',
      onlyAfter: ACCESS,
      status: [403],
      advice: 'Check the roles of the identity that Terraform uses, and any firewall on the resource.',
      sample: 'unexpected status 403 (403 Forbidden) received with no body',
    },
    {
      id: 'status-unauthorized',
      class: 'permanent',
      status: [401],
      advice: 'The service does not accept the credentials. Check the identity, its tenant and its expiry.',
      sample: 'unexpected status 401 (401 Unauthorized) received with no body',
    },
    {
      id: 'not-found',
      class: 'permanent',
      says: NOT_FOUND,
      advice:
        'Check the name and the subscription, and that the configuration depends on whatever creates it.',
      sample: `Code="ResourceNotFound" Message="The Resource 'Microsoft.Storage/storageAccounts/storchard' was not found."`,
    },
    {
      id: 'conflict-try-again',
      class: 'contention',
      status: [409, 412, 423],
      says: TRY_AGAIN,
      unless: ACT_FIRST,
      advice: 'The service reports a conflict and asks for a later attempt.',
      sample: 'Status=409 Code="OrchardConflict" Message="Not now. Please retry in 30 seconds."',
    },
    {
      id: 'said-try-later',
      class: 'server',
      says: TRY_LATER,
      unless: ACT_FIRST,
      advice: 'The service asks for a later attempt.',
      sample: 'Code="OrchardPutFailed" Message="It did not work. Wait a few minutes and try again."',
    },
    {
      id: 'said-try-again',
      class: 'server',
      uncoded: true,
      says: TRY_AGAIN,
      unless: ACT_FIRST,
      advice: 'The service asks for another attempt and gives no reason.',
      sample: 'cannot update job: We could not serve this. Please try again.',
    },
    {
      id: 'polling-without-verdict',
      class: 'server',
      phases: ['polling'],
      uncoded: true,
      unless:
        /\bFailed\b(?! to)|: polling failed$|[Cc]ancell?ed|[Mm]essage"?(?:=|: ?)(?! ?"")|(?:status |StatusCode=)4\d\d/,
      retries: 2,
      advice:
        'The provider stopped waiting before Azure said how the operation ended. The Activity Log says how it did.',
      sample:
        'creating Route (Name: "egress"): polling after CreateOrUpdate: unmarshalling response body: unexpected end of JSON input',
    },
    {
      id: 'status-precondition-failed',
      class: 'contention',
      status: [412],
      unless: ACT_FIRST,
      retries: 2,
      advice: 'A 412 often means that another write came first. If not, the message names what has to hold.',
      sample: 'unexpected status 412 (412 Precondition Failed) received with no body',
    },
    ...FAULTY_REQUEST,
  ],
};
