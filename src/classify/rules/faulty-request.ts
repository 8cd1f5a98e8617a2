import { REFUSED } from './phrases.js';
import { anyWording, type Rule } from './rule.js';

/** The last fallbacks. Their wordings are too common to outweigh any sign that an error will pass. */
export const FAULTY_REQUEST: readonly Rule[] = [
  {
    id: 'code-bad-request',
    class: 'permanent',
    uncoded: true,
    codes: [
      'BadRequest',
      'Bad_Request',
      'Request_BadRequest',
      'OperationNotAllowed',
      'Forbidden',
      'Unauthorized',
    ],
    advice: 'The service refuses the request as it stands. Change what the message names.',
    sample: 'Code="BadRequest" Message="The tier has no slots."',
  },
  {
    id: 'sign-in-failed',
    class: 'permanent',
    explainedBy: [],
    says: /(?:waiting for|running|launching) (?:the )?Azure CLI|adal: Refresh request failed|could not acquire access token|Failed to refresh the Token|getting credentials: exec: |Failed to connect to MSI/,
    inProviderWords: true,
    advice: 'No token could be had. Check the ARM_* variables, or try `az account get-access-token`.',
    sample: 'obtaining a token: waiting for the Azure CLI: exit status 1',
  },
  {
    id: 'local-file-unusable',
    class: 'permanent',
    explainedBy: [],
    says: /no such file or directory|cannot find the (?:file|path) specified|: permission denied|no space left on device|: is a directory/,
    advice: 'Check the path, its permissions and the free space on the machine that runs Terraform.',
    sample: 'reading the certificate: open certs/orchard.pfx: no such file or directory',
  },
  {
    id: 'said-refused',
    class: 'permanent',
    says: anyWording(
      REFUSED,
      /^(?:expected \S{1,200} to |parsing <name>: |can ?not parse )|maximum number of|can't be reused|is a required provider property/,
      /\b(?:must|should) (?:not |also |only )?(?:be|have|contain|match|start|end|use|specify|provide)\b/,
      /\b(?:is|are) (?:not (?:allowed|empty|permitted|enabled|compatible)|required|missing|only (?:supported|allowed|available|valid)|no longer supported|deprecated|immutable|already (?:enabled|assigned|configured))\b/,
      /\b(?:can ?not|can't|may not) be (?:used|updated|modified|deleted|enabled|disabled|removed|greater|less|more)\b|\bmay only\b|does(?: not|n't) support/,
      /\b(?:must|should)(?:n't| not) \w|\bis not possible to\b/,
      /\bcan ?not (?:reference|be added to)|\bvalidation (?:has )?failed|ID was missing the /,
      /\b(?:invalid|unsupported|duplicate|missing required|malformed) \w/,
    ),
    advice: 'The provider or the service refuses a value. Change what the message names.',
    sample: 'expected sku_name to be one of ["Basic" "Standard"], got Large',
  },
  {
    id: 'status-bad-request',
    class: 'permanent',
    uncoded: true,
    status: [400, 405, 413, 415, 422],
    advice:
      'The service refuses the request as it stands. If it gives no reason, TF_LOG=DEBUG shows its whole answer.',
    sample: 'Failure sending request: StatusCode=400 -- Original Error: Code="" Message=""',
  },
  {
    id: 'operation-ended-failed',
    class: 'permanent',
    says: /unexpected state Failed, wanted target|: polling failed$|Code=(?:<name>|"Failed") Message="The async operation failed/,
    advice:
      'The resource ended in the Failed state and the provider does not say why. The Activity Log does.',
    sample: "waiting for Account to be ready: unexpected state 'Failed', wanted target 'Succeeded'",
  },
];
