import { CONTEXTUAL, FALLBACKS, SERVICE_TABLES, TERRAFORM } from '../../src/classify/rules/index.js';
import type { RawError } from '../../src/classify/types.js';

export const RULES = [TERRAFORM, ...SERVICE_TABLES, FALLBACKS, CONTEXTUAL].flatMap((table) => table.rules);

/** As Terraform has it: the summary, then the detail after an empty line. */
export function raw(text: string, address?: string): RawError {
  const [summary = '', ...detail] = text.split('\n\n');
  return { summary, detail: detail.join('\n\n'), ...(address && { address }) };
}

/** How go-azure-sdk prints a resource's id. */
export function id(kind: string, name = 'crates'): string {
  return `${kind} (Subscription: "00000000-0000-0000-0000-000000000000"\nResource Group Name: "rg-${name}"\n${kind} Name: "${name}")`;
}

/** How go-azure-sdk prints a failed operation. */
export function pollingFailed(code: string, message: string, extra: object = {}): string {
  const body = JSON.stringify({ ...extra, status: 'Failed', error: { code, message, details: [] } });
  return `polling failed: the Azure API returned the following error:\n\nStatus: "${code}"\nCode: ""\nMessage: ${JSON.stringify(message)}\nActivity Id: ""\n\n---\n\nAPI Response:\n\n----[start]----\n${body}\n-----[end]-----\n`;
}

export function boxed(text: string): string {
  return `╷\n${text.replace(/^/gm, '│ ')}\n╵\n`;
}
