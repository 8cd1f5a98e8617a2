import type { RawError } from '../types.js';
import { addressIn, typeOf } from './address.js';
import { type Fault, faultsIn, isSpecific, statusIn } from './faults.js';
import { type Phase, phaseOf } from './phase.js';
import { failedCommandIn } from './provisioner.js';
import { flatten, shortenInMiddle, withoutNames } from './text.js';

/** An error taken apart. Rules match these parts, never the raw text. */
export interface ParsedError {
  /** Terraform's summary and detail, each on one line. */
  summary: string;
  detail: string;
  /** The summary and the detail together on one line. */
  flat: string;
  /** `flat` without names, ids and URLs. */
  prose: string;
  /** The part of `prose` after the provider has said what it was doing: the service's answer, if there is one. */
  answer: string;
  /** Innermost first. */
  faults: Fault[];
  /** The innermost code that says more than an HTTP status does. */
  code: string | undefined;
  status: number | undefined;
  address: string | undefined;
  /** The address's resource type, with `data.` before a data source's. */
  type: string | undefined;
  phase: Phase;
  /** The text is a provisioner's output, so it says nothing about the provider's own write. */
  fromProvisioner: boolean;
}

/** A hundred patterns run over the text, so only the start and the end of a huge error are read. */
const PROSE_LIMIT = 64 * 1024;

/** azurerm blames the credentials for any failure of its first request, a 503 included. */
const GUESS = /,? it is possible that this is due to invalid credentials or .{1,120}? Resource Manager API/;

const RESPONSE = /unexpected status|the Azure API returned|RESPONSE \d|\b(?:Status ?)?Code=/;
/** A check can also fail with no response, and its words name what it looks for: "checking if it already exists". */
const CHECK =
  /^(?:Error )?(?:checking|determining|verifying) [^:(]{1,200}(?:\([^)]{1,1000}\)[^:]{0,200})?: /i;

function answerIn(prose: string): string {
  const start = prose.search(RESPONSE);
  return start < 0 ? prose.replace(CHECK, '') : prose.slice(start);
}

const PROVISIONER = /^(?:\S{1,20} provisioner error|(?:\* \S{1,500} )?Error running command ')/;

/** Only the output is evidence. The command can hold secrets, and words that never happened. */
function provisionerOutput(flat: string): string {
  const failed = failedCommandIn(flat);
  return failed === undefined ? flat : failed.output || `provisioner error: ${failed.reason}`;
}

export function parse(error: RawError): ParsedError {
  const unlabelled = (text: string) => text.replace(/^[Ee]rror: /, '');
  let [summary, detail] = [unlabelled(flatten(error.summary)), flatten(error.detail)];
  // Some azurerm resources give one text as both.
  if (detail === summary) detail = '';
  const fromProvisioner = PROVISIONER.test(summary);
  if (fromProvisioner) [summary, detail] = [unlabelled(provisionerOutput(`${summary} ${detail}`.trim())), ''];

  const flat = `${summary} ${detail}`.trim();
  const prose = withoutNames(shortenInMiddle(flat, PROSE_LIMIT).replace(GUESS, ''));
  const faults = faultsIn(flat);
  const address = error.address ?? addressIn(`${error.summary}\n${error.detail}`);
  const type = typeOf(address);
  return {
    summary,
    detail,
    flat,
    prose,
    answer: answerIn(prose),
    faults,
    code: faults.find(({ code }) => code !== undefined && isSpecific(code))?.code,
    status: statusIn(prose),
    address,
    type,
    phase: phaseOf(flat, prose, fromProvisioner ? typeOf(addressIn(flat)) : type),
    fromProvisioner,
  };
}
