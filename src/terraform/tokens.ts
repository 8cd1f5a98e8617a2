// Terraform's own settings files hold only names, strings and brackets: the lock file, and the CLI configuration.
// The parser of `.tf` files cannot serve here. It refuses the CLI configuration's older syntax, and takes a quarter
// of a second to start, for which every provider would have to wait.

const TOKEN = /\s+|(?:#|\/\/).*|\/\*[^]*?\*\/|("(?:[^"\\\n]|\\.)*"|[\w.-]+|[^])/g;

/** The words, quoted strings and punctuation of such a file, without its comments. */
export function tokensIn(text: string): string[] {
  return [...text.matchAll(TOKEN)].flatMap(([, token]) => token ?? []);
}

/** A word as it is, and a string without its quotes. */
export function unquoted(token = ''): string {
  return token.replace(/^"(.*)"$/, '$1');
}
