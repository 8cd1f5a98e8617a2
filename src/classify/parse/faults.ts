/** One level of a nested error. */
export interface Fault {
  code?: string;
  message?: string;
  /** How many JSON objects enclose it. */
  depth: number;
}

/** Codes that only wrap another error or repeat the HTTP status. */
const GENERIC =
  /^(?:\d+|Failed|Canceled|Unknown|Unspecified|Error|BadRequest|Bad_Request|Request_BadRequest|Unauthorized|Forbidden|NotFound|Conflict|ConflictError|PreconditionFailed|OperationNotAllowed|OperationFailed|DeploymentFailed|ResourceDeploymentFailure|ResourceOperationFailure|MultipleErrorsOccurred)$/i;

export function isSpecific(code: string): boolean {
  return !GENERIC.test(code);
}

const CODE = '[A-Za-z0-9][\\w.]{1,120}';
const TOKEN = new RegExp(
  [
    '(?<brace>[{}])',
    // autorest, JSON bodies, and go-azure-sdk's failed polling, which puts the code under Status
    `(?:\\b[Cc]ode=|"(?:[Cc]ode|error_code|[Ee]rrorCode)": ?|\\b(?:Status|Code): )"(?<quoted>${CODE})"`,
    // the Azure CLI's Python dictionaries, and a code named in a sentence
    `(?:'code': '|\\b[Ee]rror code )(?<named>[A-Z][a-z]{1,30}[A-Z][A-Za-z]{2,90})(?![\\w-])`,
    // azcore (azapi), the Azure CLI, storage's XML and the classic API
    `(?:\\b(?:ERROR CODE|(?:Error ?)?Code|[Ee]rror code): ?|<Code>|\\b(?:ERROR:|from server) \\()(?<bare>[A-Z][\\w.]{2,120})`,
    // go-azure-sdk and Microsoft Graph; for storage's data plane it leaves out "error:"
    `(?:\\bwith (?:OData )?error:|\\) with(?= [A-Z])) (?<inline>${CODE})(?:: |$)`,
    // Databricks' SOME_CODE, or SomeCode, opening a clause; and Entra's numbers
    `(?<=^|: |")(?<clause>[A-Z]{2,40}(?:_[A-Z]{2,40}){1,8}|[A-Z][a-z]{1,30}[A-Z][A-Za-z]{2,90}(?<!Id|ID|Name|Time|Type|Code|Credential))(?:: | \\(\\d{3}\\) - )`,
    '(?<![\\w/-])(?<entra>AADSTS\\d{5,9})(?:: ?| |$)',
    '(?<message>(?:\\b[Mm]essage=|"[Mm]essage": ?|\\bMessage: )"(?! ?\\{)|\\bMessage: (?!")|<Message>)',
  ].join('|'),
  'g',
);

/** Quotes inside a message are not reliably escaped, so it ends where the next field begins. */
const MESSAGE_END =
  /" ?(?:, ?"\w{1,40}" ?:|\}|,?$| (?:Details|InnerError|Target|AdditionalInfo)=| Activity Id:|: Code=| Status=\d)|<\/Message>|,? (?:Trace ID|ActivityId|RequestId):/;
/** Some services give a number as the code, and the code's name as the message. */
const CODE_AS_MESSAGE = /^(?:[A-Z][a-z]{1,30}){3,15}$/;
const MESSAGE_LIMIT = 2000;
/** Real errors nest a few levels; the limit keeps the work linear on any other text. */
const FAULT_LIMIT = 200;

function messageAt(flat: string, start: number): string {
  const rest = flat.slice(start, start + MESSAGE_LIMIT);
  const end = rest.search(MESSAGE_END);
  return (end < 0 ? rest : rest.slice(0, end)).trim();
}

/** The codes and messages in a flattened error, innermost first. It also reads JSON that was cut short. */
export function faultsIn(flat: string): Fault[] {
  const faults: Fault[] = [];
  /** For each enclosing JSON object, the fault that has a code but no message yet, or the reverse. */
  const open: (Fault | undefined)[] = [];
  let depth = 0;

  const record = (key: 'code' | 'message', value: string) => {
    let fault = open[depth];
    if (fault === undefined || fault[key] !== undefined) {
      fault = open[depth] = { depth };
      faults.push(fault);
    }
    fault[key] = value;
  };

  for (const match of flat.matchAll(TOKEN)) {
    if (faults.length >= FAULT_LIMIT) break;
    const { brace, quoted, named, bare, inline, clause, entra, message } = match.groups ?? {};
    const end = match.index + match[0].length;
    const field = quoted ?? named ?? bare?.replace(/\.$/, '');
    if (brace === '{') open[++depth] = undefined;
    else if (brace === '}') depth = Math.max(0, depth - 1);
    else if (message !== undefined) record('message', messageAt(flat, end));
    else if (field !== undefined) record('code', field);
    else faults.push({ code: inline ?? clause ?? entra, message: messageAt(flat, end), depth });
  }
  for (const fault of faults) {
    if (CODE_AS_MESSAGE.test(fault.message ?? '') && !isSpecific(fault.code ?? 'Unknown')) {
      fault.code = fault.message;
      delete fault.message;
    }
  }
  return faults.reverse().sort((a, b) => b.depth - a.depth);
}

const STATUS = new RegExp(
  [
    `(?:\\b(?:Status ?Code|Status|RESPONSE|HTTP(?:/[\\d.]{1,3})?(?: error)?|returned error|received|failed with|Code)"?(?: ?= ?|: ?| )"?)([45]\\d\\d)(?![\\w-]|\\.\\d)`,
    '(?<=NotFound|from server|returned an error:) \\(([45]\\d\\d)\\)',
    '(?<![\\w./-])([45]\\d\\d):? \\(?(?:Bad Request|Unauthorized|Forbidden|Not Found|Conflict|Request Time-?out|Too Many Requests|(?:Internal )?Server Error|Bad Gateway|Service (?:Temporarily )?Unavailable|Gateway Time-?out)',
  ].join('|'),
  'gi',
);

/** The last failing HTTP status that the text states as one. */
export function statusIn(prose: string): number | undefined {
  let status: number | undefined;
  for (const match of prose.matchAll(STATUS)) status = Number(match[1] ?? match[2] ?? match[3]);
  return status;
}
