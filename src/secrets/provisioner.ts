// Terraform hides the output of a provisioner whose configuration is sensitive, but the provisioner's error quotes
// both the command and that output. No plan says which part of them is secret.
import { join } from 'node:path';
import { failedCommandIn } from '../classify/parse/provisioner.js';
import type { Diagnostic } from '../terraform/diagnostic.js';
import type { Tool } from '../terraform/version.js';
import { configFilesIn, readIfThere, type Workdir } from '../terraform/workdir.js';
import { Secrets } from './secrets.js';

/** A call of `sensitive()`, or an ephemeral resource in either syntax. */
const MAKES_SECRET = /\bsensitive\s*\(|^\s*ephemeral\s+["\w]|"ephemeral"\s*:\s*[[{]/m;
const DECLARES_SECRET = /\b(sensitive|ephemeral)"?\s*[=:]\s*"?true/;

interface Configuration {
  workdir: Workdir;
  tool: Tool;
}

/**
 * Masks each word of a failed provisioner's command that the `.tf` file does not spell out.
 * `suppressed` holds the addresses for which Terraform printed "output suppressed".
 */
export function withoutProvisionerSecrets(
  diagnostic: Diagnostic,
  suppressed: ReadonlySet<string>,
  secrets: Secrets,
  configuration: Configuration,
): Diagnostic {
  const { address = '', range, detail } = diagnostic;
  if (!suppressed.has(address)) return diagnostic;
  const source = (range && readIfThere(configuration.workdir.path(range.filename))) ?? '';
  const { command = '', output = '' } = failedCommandIn(detail) ?? {};
  const suspects = new Secrets();
  suspects.add(command.split(/[\s'"=:;,&|()]+/).filter((word) => !source.includes(word)));
  // The error does not quote the environment. A secret in it that azstage has never seen could be anywhere in the output.
  if (/\benvironment\b/.test(source) && mayHaveUnseenSecrets(configuration)) suspects.add([output.trim()]);
  return { ...diagnostic, detail: secrets.mask(detail, suspects) };
}

/** A sensitive variable of the root module does not count: azstage knows its value, and masks that. */
function mayHaveUnseenSecrets({ workdir, tool }: Configuration): boolean {
  return [...workdir.modules()].some(([path, dir]) => {
    const marks = path === '' ? [MAKES_SECRET] : [MAKES_SECRET, DECLARES_SECRET];
    return configFilesIn(dir, tool.name === 'OpenTofu')
      .map((name) => readIfThere(join(dir, name)) ?? '')
      .some((text) => marks.some((it) => it.test(text)));
  });
}
