import { buildManifest } from './build.js';
import { expand } from './expand.js';
import { describeIssue } from './issues.js';
import { refuseIfTooLarge, refuseIfTooMany } from './limit.js';
import { checkNames } from './names.js';
import { ManifestError } from './problems.js';
import { checkRollouts } from './rollouts.js';
import { manifestSchema } from './schema.js';
import { parseYaml } from './syntax.js';
import { toPlain, without, type Tree } from './tree.js';
import type { Manifest, Problem } from './types.js';

/** Throws a ManifestError that lists every mistake. `file` is only used in positions. */
export function parseManifest(text: string, file: string): Manifest {
  refuseIfTooLarge(file, text.length);
  const { tree, problems: yamlProblems } = expand(parseYaml(text, file));
  refuseIfTooMany(tree);
  const { valid, problems: schemaProblems } = validate(tree);
  const manifest = valid && { source: { file, text }, ...valid };
  const problems = [...yamlProblems, ...schemaProblems, ...checkNames(tree), ...checkRollouts(tree)];
  if (!manifest || problems.length > 0) throw new ManifestError(problems, manifest);
  return manifest;
}

/** Finds the mistakes, then cuts them out until what remains is valid. */
function validate(tree: Tree): { valid?: Manifest; problems: Problem[] } {
  const result = manifestSchema.safeParse(toPlain(tree));
  if (result.success) return { valid: buildManifest(result.data, tree), problems: [] };

  const findings = result.error.issues.flatMap((issue) => describeIssue(issue, tree));
  const problems = findings.map(({ at, message }) => ({ at, message }));
  const culprits = new Set(findings.map(({ culprit }) => culprit));
  // Removing a bad value can cause a mistake that the user did not make, so only the first round's are reported.
  return culprits.has(tree) ? { problems } : { valid: validate(without(tree, culprits)).valid, problems };
}
