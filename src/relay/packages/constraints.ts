// Terraform does not compare an attached provider's locked version with the configuration, so azstage does.
// The HCL parser takes a third of a second to start. These blocks hold only literals, so patterns can read them.

const REQUIRED = /\brequired_providers"?[\s:[]*\{((?:[^{}]|\{[^{}]*\})*)\}/g;
const ENTRY = /([\w-]+)"?\s*[=:]\s*(?:\{([^{}]*)\}|"([^"]*)")/g;
const PROVIDER_BLOCK = /^\s*provider\s+"?([\w-]+)"?\s*\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}/gm;

/** Strings are matched too, so that the `//` of a URL starts no comment. */
export function withoutComments(hcl: string): string {
  return hcl.replace(/("(?:[^"\\\n]|\\.)*")|(?:#|\/\/).*|\/\*[^]*?\*\//g, '$1');
}

const setting = (name: string, body = '') => new RegExp(`\\b${name}"?\\s*[=:]\\s*"([^"]*)"`).exec(body)?.[1];

/** Each version constraint in a file, with the last part of its provider's source. */
export function constraintsIn(code: string): { type: string; constraint: string }[] {
  const required = [...code.matchAll(REQUIRED)]
    .flatMap(([, body = '']) => [...body.matchAll(ENTRY)])
    .map(([, name = '', body, bare]) => ({
      type: setting('source', body)?.split('/').at(-1) ?? name,
      constraint: bare ?? setting('version', body),
    }));
  const deprecated = [...code.matchAll(PROVIDER_BLOCK)].map(([block, type = '']) => ({
    type,
    constraint: setting('version', block),
  }));
  return [...required, ...deprecated].flatMap(({ type, constraint }) =>
    constraint ? [{ type: type.toLowerCase(), constraint }] : [],
  );
}

/** False also where in doubt: the relay then stays off, and Terraform decides. */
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
