import { UserError } from './diagnostic.js';

export interface Tool {
  name: 'Terraform' | 'OpenTofu';
  version: string;
}

type Since = Record<Tool['name'], [major: number, minor: number]>;

const OLDEST: Since = { Terraform: [1, 5], OpenTofu: [1, 6] };

const FEATURES = {
  /** Older versions refuse any variable beside a plan file. */
  variablesAtApply: { Terraform: [1, 10], OpenTofu: [1, 11] },
  importForEach: { Terraform: [1, 7], OpenTofu: [1, 7] },
} satisfies Record<string, Since>;

function atLeast({ name, version }: Tool, since: Since): boolean {
  const [major = 0, minor = 0] = version.split('.').map(Number);
  return major === since[name][0] ? minor >= since[name][1] : major > since[name][0];
}

export function supports(tool: Tool, feature: keyof typeof FEATURES): boolean {
  return atLeast(tool, FEATURES[feature]);
}

/** Reads the output of `version`, and refuses what azstage cannot drive. */
export function parseVersion(binary: string, output: string): Tool {
  const [, name, version] = /^(Terraform|OpenTofu) v(\d+\.\d+\.\S+)/m.exec(output) ?? [];
  if (version === undefined) {
    throw new UserError(
      `${binary} is neither Terraform nor OpenTofu`,
      `Asked for its version, it said: ${output}`,
    );
  }
  const tool = { name: name as Tool['name'], version };
  if (atLeast(tool, OLDEST)) return tool;
  throw new UserError(
    `${tool.name} ${version} is too old`,
    `azstage needs ${tool.name} ${OLDEST[tool.name].join('.')} or later. Upgrade ${binary}, or name another binary with --terraform.`,
  );
}
