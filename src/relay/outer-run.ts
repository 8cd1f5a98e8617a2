import { delimiter, join } from 'node:path';

/** The environment of an azstage that a provisioner of another has started, without that run's relay. */
export function withoutOuterRelay(given: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const { AZSTAGE_RELAY_FOLDER: folder, AZSTAGE_USERS_REATTACH: own, ...env } = given;
  if (!folder) return given;
  if (env.TF_REATTACH_PROVIDERS?.includes(`${folder}/`)) env.TF_REATTACH_PROVIDERS = own || undefined;
  env.PATH = env.PATH?.split(delimiter)
    .filter((it) => it !== join(folder, 'bin'))
    .join(delimiter);
  return env;
}
