// Terraform does not compare the locked version of a provider that it attaches to with the configuration's version
// constraints. So azstage does, and on a mismatch leaves the run to Terraform, which refuses it in its own words.
import type { Source } from '../../terraform/source.js';
import type { ProviderSource } from '../types.js';
import { namesSource } from './find.js';

export interface VersionCheck {
  reason: string;
  /** False if the constraints could not be read. */
  isBroken: boolean;
}

/** Undefined if each of these packages has a version that the configuration allows. */
export async function checkVersions(
  providers: ProviderSource[],
  configuration?: Pick<Source, 'versionConstraints'>,
): Promise<VersionCheck | undefined> {
  const locked = providers.filter((it) => 'version' in it);
  if (locked.length === 0) return undefined;
  try {
    for (const { provider, constraint } of (await configuration?.versionConstraints()) ?? []) {
      const refused = locked.find(
        (it) => namesSource(provider, it.source) && !satisfies(it.version, constraint),
      );
      if (!refused) continue;
      const reason = `azstage cannot confirm that ${refused.source} ${refused.version} meets the constraint "${constraint}"`;
      return { reason, isBroken: true };
    }
    return undefined;
  } catch (error) {
    const reason = `the providers' version constraints cannot be checked, because ${(error as Error).message}`;
    return { reason, isBroken: false };
  }
}

/** Also false for a constraint that azstage cannot read. */
export function satisfies(version: string, constraint: string): boolean {
  const [release = ''] = version.split('+');
  if (release.includes('-')) return constraint.replace(/^[\s=]+/, '').trim() === release;
  const actual = release.split('.').map(Number);
  return constraint.split(',').every((term) => {
    const [, operator = '=', digits] =
      /^\s*(=|!=|>=|<=|>|<|~>)?\s*v?(\d+(?:\.\d+){0,2})\s*$/.exec(term) ?? [];
    if (digits === undefined) return false;
    const wanted = digits.split('.').map(Number);
    const difference = actual.map((part, i) => part - (wanted[i] ?? 0)).find((it) => it !== 0) ?? 0;
    const fixed = wanted.slice(0, Math.max(1, wanted.length - 1));
    if (operator === '~>') return difference >= 0 && fixed.every((part, i) => part === actual[i]);
    if (operator === '!=') return difference !== 0;
    return operator.includes(difference === 0 ? '=' : difference > 0 ? '>' : '<');
  });
}
