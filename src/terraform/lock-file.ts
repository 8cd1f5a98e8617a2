import { tokensIn, unquoted } from './tokens.js';

export const LOCK_FILE = '.terraform.lock.hcl';

export interface LockedProvider {
  /** In full, such as `registry.terraform.io/hashicorp/azurerm`. */
  source: string;
  version: string;
  hashes: string[];
}

/** Undefined if the text holds anything that `terraform init` does not write, such as the marks of a merge conflict. */
export function parseLockFile(text = ''): LockedProvider[] | undefined {
  const tokens = tokensIn(text).reverse();
  const take = (wanted: string) => tokens.at(-1) === wanted && Boolean(tokens.pop());
  const isPlainString = () => /^"[^\\$%]*"$/.test(tokens.at(-1) ?? '');
  const providers: LockedProvider[] = [];
  while (take('provider')) {
    const source = unquoted(tokens.pop());
    const settings = new Map<string, string[]>();
    if (!take('{')) return undefined;
    while (!take('}')) {
      const [name = '', values] = [tokens.pop(), [] as string[]];
      if (!take('=')) return undefined;
      const isList = take('[');
      do if (isPlainString()) values.push(unquoted(tokens.pop()));
      while (isList && take(','));
      if (isList ? !take(']') : values.length === 0) return undefined;
      settings.set(name, values);
    }
    const [version] = settings.get('version') ?? [];
    if (version === undefined) return undefined;
    providers.push({ source, version, hashes: settings.get('hashes') ?? [] });
  }
  return tokens.length === 0 ? providers : undefined;
}
