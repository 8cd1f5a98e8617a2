import { homedir } from 'node:os';
import { join } from 'node:path';
import { tokensIn, unquoted } from '../../terraform/tokens.js';
import { fileNamesIn, readIfThere } from '../../terraform/workdir.js';

/** The sources under `dev_overrides` in any file that Terraform or OpenTofu may read its CLI configuration from. */
export function devOverrides(env: NodeJS.ProcessEnv): string[] {
  const home = env.HOME ?? homedir();
  const xdg = join(env.XDG_CONFIG_HOME ?? join(home, '.config'), 'opentofu');
  const inFolders = [join(home, '.terraform.d'), xdg].flatMap((dir) =>
    fileNamesIn(dir)
      .filter((name) => /\.tfrc(\.json)?$/.test(name))
      .map((name) => join(dir, name)),
  );
  const named = env.TF_CLI_CONFIG_FILE || env.TERRAFORM_CONFIG;
  const usual = [join(home, '.terraformrc'), join(home, '.tofurc'), join(xdg, 'tofurc'), ...inFolders];
  return (named ? [named] : usual).flatMap((file) => overriddenIn(tokensIn(readIfThere(file) ?? '')));
}

/** The keys of each block `dev_overrides { "hashicorp/azurerm" = "/some/folder" }`, or of its JSON form. */
function overriddenIn(tokens: string[]): string[] {
  return tokens.flatMap((token, at) => {
    if (unquoted(token) !== 'dev_overrides') return [];
    const body = tokens.slice(tokens.indexOf('{', at), tokens.indexOf('}', at));
    return body.filter((_, i) => body[i + 1] === '=' || body[i + 1] === ':').map(unquoted);
  });
}
