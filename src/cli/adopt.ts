// `--adopt ADDRESS=ID` and AZSTAGE_ADOPT.
import { parseAddress } from '../terraform/address.js';
import type { Mode } from '../terraform/argv.js';
import { UserError } from '../terraform/diagnostic.js';
import type { Import } from '../terraform/import-file.js';
import { valuesOf, type Flags } from './flags.js';
import type { Caller } from './caller.js';

const EXAMPLE = `For example: --adopt 'azurerm_subnet.app["web"]=/subscriptions/.../subnets/web'`;

/** Up to the first `=` outside a key. It goes into an import block as it is, so it must not hold other code. */
const BEFORE_ID = /^(?:[\p{IDC}.-]|\[\d+\]|\["(?:\$\$\{|%%\{|[$%](?!\{)|\\.|[^"\\$%])*"\])+(?==)/u;

/** The address and the rest, if the text begins with `ADDRESS=`. A key can hold `=` and commas. */
function split(text: string) {
  const address = parseAddress(BEFORE_ID.exec(text)?.[0] ?? '');
  return address && { address, rest: text.slice(address.text.length + 1) };
}

/** An id can hold commas too, so only one that comes before another `ADDRESS=` separates. */
function entriesIn(line: string): string[] {
  const start = line.length - (split(line)?.rest.length ?? 0);
  for (let at = line.indexOf(',', start); at >= 0; at = line.indexOf(',', at + 1)) {
    const next = line.slice(at + 1).trim();
    if (next === '' || split(next)) return [line.slice(0, at), ...entriesIn(next)];
  }
  return line === '' ? [] : [line];
}

function parseEntry(text: string, source: string): Import {
  const invalid = (why: string) =>
    new UserError(`Invalid ${source} value`, `${JSON.stringify(text)} ${why}. ${EXAMPLE}`);
  const parts = split(text.trim());
  if (/\p{Cc}/u.test(text.trim())) throw invalid('holds a line break or another control character');
  if (!parts) {
    const unquoted = /^[^=]*\[[^"\d]/.test(text);
    throw invalid(
      `is not ADDRESS=ID${unquoted ? ': a key needs double quotes, which your shell may have removed' : ''}`,
    );
  }
  if (!parts.address.managed) throw invalid('does not name a managed resource');
  if (parts.rest.trim() === '') throw invalid('has no id');
  return { address: parts.address.text, id: parts.rest.trim() };
}

export function adoptionsIn(flags: Flags, { env }: Caller, mode: Mode, planFile?: string): Import[] {
  const given = valuesOf(flags, 'adopt');
  if (planFile !== undefined || mode !== 'normal') {
    // The variable is often set for a whole pipeline, plan and apply alike.
    if (given.length === 0) return [];
    throw planFile === undefined
      ? new UserError(
          `Can't use --adopt in ${mode} mode`,
          'Terraform imports only in a normal plan or apply.',
        )
      : new UserError(
          "Can't set --adopt when applying a saved plan",
          'It is part of what was approved, so it is given at plan time: azstage plan --adopt ADDRESS=ID -out=FILE',
        );
  }
  const source = given.length > 0 ? '--adopt' : 'AZSTAGE_ADOPT';
  const lines = (env.AZSTAGE_ADOPT ?? '').split('\n').map((line) => line.trim());
  const ids = new Map<string, string>();
  for (const text of given.length > 0 ? given : lines.flatMap(entriesIn)) {
    const { address, id } = parseEntry(text, source);
    if ((ids.get(address) ?? id) !== id) {
      throw new UserError(
        `Invalid ${source} value`,
        `${address} is given two ids: ${ids.get(address)} and ${id}`,
      );
    }
    ids.set(address, id);
  }
  return [...ids].map(([address, id]) => ({ address, id }));
}
