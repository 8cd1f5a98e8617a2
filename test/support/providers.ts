// Gives a project its providers without a registry, and without the cost of `terraform init`.
import { mkdirSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { providerMirror, providers } from './toolchain.js';

function link(target: string, path: string) {
  mkdirSync(dirname(path), { recursive: true });
  rmSync(path, { force: true });
  symlinkSync(target, path);
}

const standIns = [
  {
    source: 'registry.terraform.io/databricks/databricks',
    version: '1.0.0+stand-in',
    program: 'databricks/main.js',
  },
  { source: 'registry.terraform.io/azstage/scriptable', version: '1.0.0', program: 'scriptable/main.sh' },
];

/** Sets up, in `home`, a mirror for the stand-ins and a CLI configuration that names only mirrors. */
export function localProviders(home: string) {
  const mirror = join(home, 'stand-in');
  const real = Object.entries(providers).map(([name, version]) => ({
    mirror: providerMirror,
    source: `registry.terraform.io/hashicorp/${name}`,
    version,
  }));
  const packages = [...standIns.map((each) => ({ ...each, mirror })), ...real];
  const azurerm = join(providerMirror, 'registry.terraform.io/hashicorp/azurerm', providers.azurerm);
  const [platform] = readdirSync(azurerm);
  const folderOf = ({ source, version }: { source: string; version: string }) =>
    join(source, version, platform);

  for (const each of standIns) {
    const name = `terraform-provider-${basename(each.source)}_stand-in`;
    link(join(import.meta.dirname, each.program), join(mirror, folderOf(each), name));
  }
  const cliConfiguration = join(home, 'terraformrc');
  const mirrors = [providerMirror, mirror].map(
    (path) => `  filesystem_mirror { path = ${JSON.stringify(path)} }\n`,
  );
  writeFileSync(cliConfiguration, `provider_installation {\n${mirrors.join('')}}\n`);

  return {
    cliConfiguration,
    packages: packages.map((each) => ({ source: each.source, folder: join(each.mirror, folderOf(each)) })),
    /** Leaves the links and lock file that `init` would, but no checksums for every process to verify. */
    linkInto(dir: string, isWanted: (name: string) => boolean) {
      const wanted = packages.filter(({ source }) => isWanted(basename(source)));
      for (const each of wanted) {
        link(join(each.mirror, folderOf(each)), join(dir, '.terraform', 'providers', folderOf(each)));
      }
      const entries = wanted.map(
        ({ source, version }) => `provider "${source}" { version = "${version}" }\n`,
      );
      writeFileSync(join(dir, '.terraform.lock.hcl'), entries.join(''));
    },
  };
}
