import { contains, resourceOf, stepsOf, withoutKeys, type Address } from '../../terraform/address.js';

export type Matcher = (address: Address) => boolean;

/**
 * Whether a text is `parts` with anything between them. Taking each part at its first place is enough, whereas a
 * regular expression would try every combination of places.
 */
function fits([first = '', ...parts]: string[]): (text: string) => boolean {
  const last = parts.pop() ?? '';
  return (text) => {
    if (!text.startsWith(first) || !text.endsWith(last)) return false;
    let end = first.length;
    for (const part of parts) {
      const start = text.indexOf(part, end);
      if (start < 0) return false;
      end = start + part.length;
    }
    return end <= text.length - last.length;
  };
}

/** Tests instances against a manifest's target: a Terraform address, or a pattern with `*`. */
export function matcher(target: string): Matcher {
  if (!target.includes('*')) {
    const block = withoutKeys(target);
    return (address) => address.block.startsWith(block) && contains(target, address);
  }
  const fitsPattern = fits(target.split(/\*+/));
  const spellings = target.startsWith('module.') ? fullSpellings : localSpellings;
  return (address) => address.managed && spellings(address).some(fitsPattern);
}

/** Tests blocks, whose instance keys are not known: does the target select any instance there could be? */
export function blockMatcher(target: string): Matcher {
  return matcher(target.replace(/\[(?:"(?:[^"\\]|\\.)*"|[^\]"])*\]/g, '').replace(/\[.*/s, '*'));
}

export function anyOf(matchers: Matcher[]): Matcher {
  return (address) => matchers.some((matches) => matches(address));
}

function localSpellings({ type, name, key }: Address): string[] {
  return [`${type}.${name}`, `${type}.${name}${key}`];
}

/** The address and each module around it, with and without keys. */
function fullSpellings(address: Address): string[] {
  const steps = stepsOf(address);
  const prefixes = steps.map((_, i) => steps.slice(0, i + 1).join('.'));
  return [resourceOf(address), ...prefixes, ...prefixes.map(withoutKeys)];
}
