import type { Diagnostic } from '../../terraform/diagnostic.js';
import { missingVariable } from '../../terraform/known-diagnostics.js';
import type { Tools } from '../project/tools.js';

/** Under `-json` Terraform never prompts, so azstage does. True if every missing variable got an answer. */
export async function askForVariables({ project, host, signal, recorder }: Tools, errors: Diagnostic[]) {
  const missing = errors.flatMap((error) => missingVariable(error) ?? []).sort();
  const answered = (name: string) => `TF_VAR_${name}` in project.terraform.extraEnv;
  if (missing.length === 0 || missing.some(answered)) return false;
  const declared = await project.source.variables(/\bvariable\b/);
  for (const name of missing) {
    const { description, sensitive = false, ephemeral = false } = declared.get(name) ?? {};
    const answer = await host.ask({ kind: 'variable', name, description, sensitive }, signal);
    signal.throwIfAborted();
    if (answer === undefined) return false;
    if (sensitive || ephemeral) recorder.secrets.add([answer]);
    project.terraform.extraEnv[`TF_VAR_${name}`] = answer;
  }
  return true;
}
