// Terraform hides the output of a provisioner whose configuration is sensitive, but the provisioner's error quotes
// both the command and that output. No plan says which part of them is secret.
import { failedCommandIn } from '../classify/parse/provisioner.js';
import type { Diagnostic } from '../terraform/diagnostic.js';
import { mayBeTrue, type Body } from '../terraform/hcl.js';
import type { Source } from '../terraform/source.js';
import { entriesOf } from '../terraform/values.js';
import { readIfThere, type Workdir } from '../terraform/workdir.js';
import { Secrets } from './secrets.js';

/**
 * Masks each word of a failed provisioner's command that the `.tf` file does not spell out.
 * `suppressed` holds the addresses for which Terraform printed "output suppressed".
 */
export function withoutProvisionerSecrets(
  diagnostic: Diagnostic,
  suppressed: ReadonlySet<string>,
  secrets: Secrets,
  { workdir }: { workdir: Workdir },
): Diagnostic {
  const { address = '', range, detail } = diagnostic;
  if (!suppressed.has(address)) return diagnostic;
  const source = (range && readIfThere(workdir.path(range.filename))) ?? '';
  const { command = '', output = '' } = failedCommandIn(detail) ?? {};
  const suspects = new Secrets();
  suspects.add(command.split(/[\s'"=:;,&|()]+/).filter((word) => !source.includes(word)));
  // The error does not quote the environment. A secret in it that azstage has never seen could be anywhere in the output.
  if (/\benvironment\b/.test(source) && !secrets.isComplete) suspects.add([output.trim()]);
  return { ...diagnostic, detail: secrets.mask(detail, suspects) };
}

/**
 * Whether each secret of the configuration comes from a variable of the root module, a plan or the state. azstage never
 * sees a value that only `sensitive()`, an ephemeral resource or a module's variable or output makes secret.
 */
export async function showsAllSecrets(source: Pick<Source, 'files'>): Promise<boolean> {
  const files = await source.files(/\b(sensitive|ephemeral)\b/).catch(() => undefined);
  const hidesOne = ([path, body]: [string, Body]) =>
    body.ephemeral !== undefined ||
    callsSensitive(body) ||
    (path !== '' && marksSecret([body.variable, body.output]));
  return files !== undefined && !files.some(hidesOne);
}

/** The parser leaves an expression as text, in `${...}`. */
function callsSensitive(value: unknown): boolean {
  if (typeof value === 'string') return value.includes('${') && /\bsensitive\b/.test(value);
  return entriesOf(value).some(([, member]) => callsSensitive(member));
}

function marksSecret(value: unknown): boolean {
  return entriesOf(value).some(([name, member]) =>
    name === 'sensitive' || name === 'ephemeral' ? mayBeTrue(member) : marksSecret(member),
  );
}
