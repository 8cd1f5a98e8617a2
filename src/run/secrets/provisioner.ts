// Terraform hides the output of a provisioner whose configuration is sensitive, but its error quotes both the
// command and that output. No plan says which part is secret.
import { join } from 'node:path';
import { failedCommandIn } from '../../classify/parse/provisioner.js';
import type { Diagnostic } from '../../terraform/diagnostic.js';
import { configFilesIn, readIfThere } from '../../terraform/workdir.js';
import { Secrets } from './secrets.js';
import type { Session } from '../session.js';

/** A call of `sensitive()`, or an ephemeral resource in either syntax. */
const MAKES_SECRET = /\bsensitive\s*\(|^\s*ephemeral\s+["\w]|"ephemeral"\s*:\s*[[{]/m;
const DECLARES_SECRET = /\b(sensitive|ephemeral)"?\s*[=:]\s*"?true/;

/** Masks each word of the command that the `.tf` file does not spell out. */
export function withoutProvisionerSecrets(session: Session, diagnostic: Diagnostic): Diagnostic {
  const { recorder, workdir } = session;
  const { address = '', range, detail } = diagnostic;
  if (!recorder.secretive.has(address)) return diagnostic;
  const source = (range && readIfThere(workdir.path(range.filename))) ?? '';
  const { command = '', output = '' } = failedCommandIn(detail) ?? {};
  const suspects = new Secrets();
  suspects.add(command.split(/[\s'"=:;,&|()]+/).filter((word) => !source.includes(word)));
  // The environment is not quoted, so a secret that no variable or state holds could be any part of the output.
  if (/\benvironment\b/.test(source) && marksSecrets(session)) suspects.add([output.trim()]);
  return { ...diagnostic, detail: recorder.secrets.mask(detail, suspects) };
}

/** The values of the root's own variables are known, and so masked by themselves. */
function marksSecrets({ workdir, project }: Session): boolean {
  return [...workdir.modules()].some(([path, dir]) => {
    const marks = path === '' ? [MAKES_SECRET] : [MAKES_SECRET, DECLARES_SECRET];
    const files = configFilesIn(dir, project.tool.name === 'OpenTofu');
    return files
      .map((name) => readIfThere(join(dir, name)) ?? '')
      .some((text) => marks.some((it) => it.test(text)));
  });
}
