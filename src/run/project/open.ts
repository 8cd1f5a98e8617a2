// What `plan`, `apply` and `stages` all need before they can begin.
import { loadManifest } from '../../manifest/load.js';
import { ManifestError } from '../../manifest/problems.js';
import type { Manifest, Problem } from '../../manifest/types.js';
import { checkManifest } from '../../plan/stages/check.js';
import { addressOf } from '../../terraform/address.js';
import { Terraform, type Launch } from '../../terraform/client.js';
import { errorDiagnostic, UserError, type Diagnostic } from '../../terraform/diagnostic.js';
import type { Dependencies } from '../../terraform/graph.js';
import { removeStrayImports } from '../../terraform/import-file.js';
import { isUninitialised } from '../../terraform/known-diagnostics.js';
import type { Scratch } from '../../terraform/scratch.js';
import { expression } from '../../terraform/hcl.js';
import { Source } from '../../terraform/source.js';
import type { Tool } from '../../terraform/version.js';
import { Workdir } from '../../terraform/workdir.js';
import type { VariableArgument } from '../request.js';
import { Binding } from './binding.js';
import { Variables } from './variables.js';

export interface Project {
  workdir: Workdir;
  scratch: Scratch;
  terraform: Terraform;
  tool: Tool;
  source: Source;
  variables: Variables;
  binding: Binding;
}

/** Tests put a scripted Terraform in its place. */
export type StartTerraform = (...given: ConstructorParameters<typeof Terraform>) => Terraform;

export interface Checked {
  graph: Dependencies;
  /** Each block's provider configuration; read only if the manifest selects by provider. */
  providers: Map<string, string>;
}

export async function openProject(
  launch: Launch & { variables: VariableArgument[] },
  scratch: Scratch,
  signal: AbortSignal,
  startTerraform: StartTerraform = (...given) => new Terraform(...given),
): Promise<Project> {
  const workdir = new Workdir(launch);
  workdir.assertExists();
  const variables = new Variables(launch.variables, workdir, scratch);
  removeStrayImports(workdir.dir);
  const binding = new Binding(workdir, variables);
  // A link that -chdir names may lead elsewhere by the next pass.
  const pinned = { ...launch, chdir: launch.chdir && workdir.dir };
  const terraform = startTerraform(pinned, scratch, signal, variables.flags, binding.env);
  const tool = await terraform.version();
  return {
    workdir,
    scratch,
    terraform,
    tool,
    variables,
    binding,
    source: new Source(workdir, tool.name === 'OpenTofu'),
  };
}

/** Where the manifest has mistakes, its targets are still checked, so that one run reports them all. */
export async function readManifest(project: Project, file?: string): Promise<Manifest> {
  try {
    return await loadManifest(project.workdir.dir, file);
  } catch (error) {
    if (!(error instanceof ManifestError) || !error.partial) throw error;
    const more = await checkAgainst(project, error.partial).then(
      (): Problem[] => [],
      (other: unknown) => (other instanceof ManifestError ? other.problems : []),
    );
    throw new ManifestError([...error.problems, ...more]);
  }
}

/** Reads the dependency graph, and refuses a manifest that names what is not in it. */
export async function checkAgainst(
  project: Project,
  manifest: Manifest,
  { strict = true, readProviders = false } = {},
): Promise<Checked> {
  const byProvider = readProviders || manifest.stages.some(({ providers }) => providers.length > 0);
  const [graph, read] = await Promise.allSettled([
    project.terraform.graph(),
    byProvider ? providersOf(project.source) : new Map<string, string>(),
  ]);
  // Terraform's message goes first: it is the better one for a syntax error.
  if (graph.status === 'rejected') {
    const reason: unknown = graph.reason;
    if (reason instanceof UserError)
      refuseIfUninitialised([errorDiagnostic(reason.message, reason.detail)], project);
    throw reason;
  }
  if (read.status === 'rejected') throw new UserError('Cannot read the configuration', String(read.reason));
  const providers = read.value;
  // A resource that has left the configuration is known only by its edge to its provider.
  for (const { node, name } of byProvider ? graph.value.providers : []) {
    for (const block of graph.value.managedAmong(graph.value.children(node))) {
      if (!providers.has(block)) providers.set(block, name);
    }
  }
  const names = new Set(providers.values());
  // The graph leaves out a provider that manages nothing, which is no more a mistake than a count of zero.
  for (const { text } of manifest.stages.flatMap((stage) => stage.providers)) {
    if (!names.has(text) && (await project.source.provider('', text))) names.add(text);
  }
  const problems = strict ? checkManifest(manifest, graph.value, names) : [];
  if (problems.length > 0) throw new ManifestError(problems);
  return { graph: graph.value, providers };
}

export function refuseIfUninitialised(errors: Diagnostic[], { workdir, tool }: Project): void {
  const error = errors.find(isUninitialised);
  if (!error) return;
  throw new UserError(
    `${workdir.dir} is not initialised`,
    `Run "azstage init" there first. ${tool.name} says: ${error.summary}\n\n${error.detail}`.trimEnd(),
  );
}

async function providersOf(source: Source): Promise<Map<string, string>> {
  const providers = new Map<string, string>();
  const resolved = new Map<string, string>();
  for (const [block, body] of await source.resources()) {
    const { module, type } = addressOf(block);
    const name = expression(body.provider)?.replace(/\[.*/s, '') ?? type.replace(/_.*/, '');
    const provider = resolved.get(module + name) ?? (await source.resolveProvider(module, name));
    resolved.set(module + name, provider);
    providers.set(block, provider);
  }
  return providers;
}
