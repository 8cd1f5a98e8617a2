import { ADDRESS } from '../parse/address.js';
import type { LoggedWrite } from './events.js';

/** What a line of human-readable output is, by its first words. */
export type Marker =
  /** `foreign` marks another tool's error, which Terraform's own may be quoting. */
  | { kind: 'error'; text: string; foreign: boolean }
  /** A warning, a plan's diff, the outputs or azstage's summary: text that can hold any words. */
  | { kind: 'quoting' }
  /** Terraform's ordinary output. */
  | { kind: 'progress'; written: LoggedWrite | undefined }
  /** The summaries of errors that a CI task repeats. They count only if the log has not shown the errors. */
  | { kind: 'repeated'; text: string }
  | { kind: 'success' }
  /** From the CI system or a wrapper, about the step rather than about what failed. */
  | { kind: 'aside' };

/** `Error: `, or Terraform 0.11's `* address: `. */
const ERROR =
  /^\s{0,12}(?:Error:(?: |$)|(?=\* (?:module\.|data\.|[a-z]{1,30}_)[\w.[\]"-]{1,500}(?: \(destroy\))?: ))/;
/** Pulumi, kubectl and the Azure CLI; or an error behind the prefix of some logger, Docker or PowerShell. */
const FOREIGN_ERROR =
  /^\s{0,12}(?:error: |(?=Error from server|ERROR: (?:\(\w|AADSTS)))|^(?:[^"=]{1,200}?(?: [-|:]|\])|#\d{1,4} [\d.]{1,9}) {1,4}Error: /;
const QUOTING =
  /^(?:\s{0,12}Warning: |(?:Terraform|OpenTofu) will perform|(?:Changes to )?Outputs:$|azstage: \w{1,9} \w{1,12} after )/;
const PROGRESS =
  /^(?:\S.{0,500}?: (?:(?:Creating|Modifying|Destroying|Reading|Refreshing state|Still \w{1,20})\.\.\.|(?:Creation|Modifications|Destruction|Read) complete)|(?:Acquiring|Releasing) state lock|Initializing (?:the backend|provider plugins|modules)|(?:Terraform|OpenTofu) (?:used the selected|does not automatically))/;
const SUCCESS =
  /^(?:(?:Apply|Destroy) complete!|Plan: \d|No changes\.|Success! |(?:Terraform|OpenTofu) has been successfully)/;
const WRITTEN = new RegExp(
  `^(?<address>${ADDRESS}): (?<verb>Creation|Modifications) complete.{0,40}? \\[id=(?<id>.{1,1000})\\]`,
  'u',
);
const ASIDE =
  /^(?:(?:\s{0,12}[Ee]rror: )?(?:Process completed with exit code|(?:Terraform|OpenTofu|Bash|PowerShell|Cmd\.exe) exited with code|(?:The process .{1,300}|Script|Terraform command .{1,30}) failed with exit code|update failed$)|ERROR: Job failed|##\[|::\w{1,20}::|section_(?:start|end):|\[Pipeline\])/;

/** Azure Pipelines' Terraform CLI task repeats the errors' summaries behind its own, with ` | ` between them. */
const TASK_FAILED =
  /^\s{0,12}(?:Error: )?Terraform command '[\w -]{1,30}' failed with exit code '\d{1,3}'?\.: {1,3}(?:Error: )?(?=\S)/;

function errorMarker(line: string): Marker | undefined {
  // Nearly no line has the word, and looking for it costs far less than the patterns.
  if (!/rror|ERROR|\* /.test(line)) return undefined;
  const own = ERROR.exec(line);
  const error = own ?? FOREIGN_ERROR.exec(line);
  return error === null
    ? undefined
    : { kind: 'error', text: line.slice(error[0].length), foreign: own === null };
}

export function markerOf(line: string): Marker | undefined {
  if (ASIDE.test(line)) {
    const start = TASK_FAILED.exec(line)?.[0].length;
    return start === undefined ? { kind: 'aside' } : { kind: 'repeated', text: line.slice(start) };
  }
  if (QUOTING.test(line)) return { kind: 'quoting' };
  if (SUCCESS.test(line)) return { kind: 'success' };
  const error = errorMarker(line);
  if (error !== undefined || !PROGRESS.test(line)) return error;
  return { kind: 'progress', written: line.includes(' complete') ? writeIn(line) : undefined };
}

function writeIn(line: string): LoggedWrite | undefined {
  const { address, verb, id } = WRITTEN.exec(line)?.groups ?? {};
  return address === undefined
    ? undefined
    : { address, id, action: verb === 'Creation' ? 'create' : 'update' };
}
