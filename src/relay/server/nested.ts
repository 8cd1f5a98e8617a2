// A provisioner inherits Terraform's environment. A Terraform that it starts must not attach to this run's providers:
// they have this run's credentials. So PATH starts with scripts named `terraform` and `tofu`, which take the relay
// out of TF_REATTACH_PROVIDERS and then start the real program.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';

/** The script uses only what is built into the shell, and no text is ever pasted into it. */
const SCRIPT = `#!/bin/sh
case $TF_REATTACH_PROVIDERS in *"$AZSTAGE_RELAY_FOLDER/"*)
  if [ -n "$AZSTAGE_USERS_REATTACH" ]; then TF_REATTACH_PROVIDERS=$AZSTAGE_USERS_REATTACH; else unset TF_REATTACH_PROVIDERS; fi
esac
own=\${0%/*} rest=$PATH: PATH=
while [ -n "$rest" ]; do
  [ "\${rest%%:*}" = "$own" ] || PATH=$PATH:\${rest%%:*}
  rest=\${rest#*:}
done
PATH=\${PATH#:}
exec "\${0##*/}" "$@"
`;

/** Writes the scripts, and gives the variables that Terraform needs for them. */
export function shieldProvisioners(folder: string, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const bin = join(folder, 'bin');
  const path = env.PATH?.split(delimiter) ?? [];
  // A script that looks whether `tofu` is installed must get the same answer as without azstage.
  const installed = ['terraform', 'tofu'].filter((name) => path.some((it) => existsSync(join(it, name))));
  mkdirSync(bin, { recursive: true });
  for (const name of installed) writeFileSync(join(bin, name), SCRIPT, { mode: 0o700 });
  return {
    AZSTAGE_RELAY_FOLDER: folder,
    AZSTAGE_USERS_REATTACH: env.TF_REATTACH_PROVIDERS ?? '',
    ...(installed.length > 0 && { PATH: [bin, ...path].join(delimiter) }),
  };
}
