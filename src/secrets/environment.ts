// Providers, backends and CI systems take credentials from the environment, where Terraform marks nothing as
// sensitive. There are thousands of providers, so a credential is known by the way its variable is named.
import { readFileSync, statSync } from 'node:fs';

/** At the end of a word of the name: `ARM_CLIENT_SECRET`, `PGPASSWORD`, `SYSTEM_ACCESSTOKEN`, `TF_TOKEN_example_com`. */
const SAYS_SECRET =
  /(SECRET|PASSWORD|PASSWD|PASSPHRASE|TOKEN|CREDENTIALS?|CONNECTION_?STRING|CONN_?STR|(API|ACCESS|PRIVATE)KEY)(_|$)|(^|_)(PASS|PAT|JWT|SAS)(_|$)|._(KEY|PWD)(_DATA|_PEM|_BASE64|_B64)?$/;
/** These say where a credential is or how it is used: `ARM_OIDC_TOKEN_FILE_PATH`, `ACTIONS_ID_TOKEN_REQUEST_URL`. */
const IS_ABOUT_ONE =
  /_(FILE|FILEPATH|PATH|DIR|URL|URI|ENDPOINT|HOST|NAME|USER|USERNAME|ID|TYPE|SOURCE|VERSION|TTL|TIMEOUT|LENGTH|AUDIENCE|SCOPES?|HELPER|ENABLED|EXPIRES_AT)$|(PUBLIC|CACHE|PROJECT|REPO|STATE|BACKEND|PARTITION)_KEY$|(^|_)(USE|SKIP)_/;
/** Credentials whose names do not say so. */
const OTHERS =
  /^((ARM|AZURE)_CLIENT_CERTIFICATE|(ARM|AZURE)_CLIENT_ASSERTION|IDENTITY_HEADER|ENDPOINT_AUTH_(?!SCHEME_|PARAMETER_).*|TF_TOKEN_.*|TF_ENCRYPTION|\w*_SECRET_ID|CONSUL_HTTP_AUTH|DOCKER_AUTH_CONFIG|GOOGLE_CLOUD_KEYFILE_JSON|OTEL_EXPORTER_OTLP_\w*HEADERS)$/;
/** A hook may print such a file, as in `az login --federated-token "$(cat $AZURE_FEDERATED_TOKEN_FILE)"`. */
const NAMES_ITS_FILE = /(SECRET|PASSWORD|TOKEN)_(FILE|FILE_?PATH)$/;
const LARGEST_FILE = 1 << 16;
/** Such a value is a setting, or names a file, as in `GOOGLE_APPLICATION_CREDENTIALS`. A base64 key has no dot. */
const IS_NO_SECRET =
  /^(yes|no|on|off|none|auto|default|enabled|disabled|\d{1,5})$|^[~.]?\/[\w./-]*\.\w{2,5}$/i;

/** The password in a URL, such as a proxy's or `CI_REPOSITORY_URL`, and the signature of an Azure SAS. */
const IN_ANY_VALUE = /:\/\/[^\s/:@]*:([^\s/]+)@|(?:^|[?&])sig=([^\s&]+)/g;
/** The secret part of a connection string, a header or a JSON key file, which an error may quote alone. */
const IN_A_CREDENTIAL =
  /(?:key|secret|password|passphrase|pwd|token|signature|authorization)"?\s*[=:]\s*(?:"((?:[^"\\]|\\.)+)"|(?:(?:Bearer|Basic)(?: |%20))?([^\s;,"{]+))/gi;

/** The values to mask. An input variable is sensitive only if its declaration says so, as in Terraform. */
export function credentialsIn(env: NodeJS.ProcessEnv): string[] {
  return Object.entries(env).flatMap(([name, value = '']) => {
    const embedded = partsOf(value, IN_ANY_VALUE).flatMap((it) => [it, decoded(it)]);
    if (NAMES_ITS_FILE.test(name)) return contentOf(value);
    if (!namesCredential(name) || value === '' || IS_NO_SECRET.test(value)) return embedded;
    return [value, ...partsOf(value, IN_A_CREDENTIAL), ...embedded];
  });
}

function namesCredential(written: string): boolean {
  // Azure Pipelines' AzureCLI task sets `servicePrincipalKey` and `idToken`.
  const name = written
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .replace(/\W/g, '_')
    .toUpperCase();
  if (name.startsWith('TF_VAR_')) return false;
  return OTHERS.test(name) || (SAYS_SECRET.test(name) && !IS_ABOUT_ONE.test(name));
}

function contentOf(file: string): string[] {
  try {
    // Reading a pipe would take the credential away from the provider.
    const found = statSync(file);
    return found.isFile() && found.size <= LARGEST_FILE ? [readFileSync(file, 'utf8').trim()] : [];
  } catch {
    // The provider has the better message for a file that is missing.
    return [];
  }
}

function partsOf(value: string, pattern: RegExp): string[] {
  return [...value.matchAll(pattern)].flatMap(([, one, other]) => one ?? other ?? []);
}

function decoded(text: string): string {
  return new URLSearchParams(`it=${text.replace(/[+&]/g, encodeURIComponent)}`).get('it') ?? text;
}
