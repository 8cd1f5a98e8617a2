import { ROUTE } from '../context/access.js';
import { MISSING } from '../context/missing.js';
import { either } from '../context/prerequisite.js';
import { anyWording, type RuleTable } from './rule.js';

/** Azure answered, so a connection failure in the text is one that it met elsewhere, such as at a webhook. */
const ANSWERED = /\bCode=|with (?:OData )?error: |ERROR CODE: |the Azure API returned|"code":/;

export const TRANSPORT: RuleTable = {
  title: 'Connections',
  rules: [
    {
      id: 'provider-host-unknown',
      class: 'ordering',
      explainedBy: [],
      says: /failed to configure Vault address|no Host in request URL|unsupported protocol scheme ""|<localhost>.{0,200}(?:refused|cannot assign requested address)|tcp (?:127\.0\.0\.1|\[::1\]):(?:80|1433|3306|5432): |connection to the server localhost:8080 was refused/,
      inProviderWords: true,
      advice:
        'The provider has no host, so it called none or fell back to localhost. Apply what it is configured from in an earlier stage; if that exists, check the provider block.',
      sample:
        'Get "http://localhost/apis/apps/v1/deployments": dial tcp [::1]:80: connect: connection refused',
    },
    {
      id: 'tls-certificate',
      class: 'permanent',
      says: /x509: |failed to verify certificate|CERTIFICATE_VERIFY_FAILED|SSL certificate problem|server gave HTTP response to HTTPS client|Proxy Authentication Required/,
      unless: /failed calling (?:admission )?webhook/,
      advice:
        "Check the host name and the proxy's settings. If a proxy inspects TLS, add its authority to this machine's trust store.",
      sample: 'Get "https://orchard.example/": x509: certificate has expired or is not yet valid',
    },
    {
      id: 'provisioner-cannot-connect',
      class: 'permanent',
      explainedBy: [],
      says: /timeout - last error: /,
      inProviderWords: true,
      advice:
        'The provisioner has already tried until its own timeout. Check the address, the credentials and the security rules.',
      sample: 'remote-exec provisioner error\n\ntimeout - last error: dial tcp 192.0.2.7:22: i/o timeout',
    },
    {
      id: 'dns-no-such-host',
      class: 'propagation',
      onlyAfter: either(ROUTE, MISSING),
      says: /lookup (?!(?:management\.azure|login\.microsoftonline|graph\.microsoft|releases\.hashicorp|github|\S{1,20}\.githubusercontent)\.com|registry\.(?:terraform\.io|opentofu\.org))\S{1,260}(?: on \S{1,60})?: no such host/,
      advice:
        'Check the host name, and that this machine can resolve it: a private endpoint needs its DNS zone linked to the network.',
      sample: 'dial tcp: lookup kv-orchard.vault.azure.net on 10.0.0.2:53: no such host',
    },
    {
      id: 'dns-failure',
      class: 'network',
      says: /: no such host|server misbehaving|lookup \S{1,260}: Try again|Temporary failure in name resolution|Could not resolve host|getaddrinfow?: This is usually a temporary|Failed to establish a new connection/i,
      unless: ANSWERED,
      advice: "A name did not resolve. If it lasts, check this machine's DNS.",
      sample: 'dial tcp: lookup management.azure.com on 10.0.0.2:53: no such host',
    },
    {
      id: 'connection-lost',
      class: 'network',
      says: anyWording(
        /Original Error: EOF|proxyconnect tcp: EOF|socket is not connected|caused connection abort|remote error: tls: internal error|driver: bad connection/,
        /graceful shutdown GOAWAY|ContentLength=\d{1,12} with Body length 0|loading results: unexpected end of JSON input/,
        /TLS connection was non.properly terminated|SSL_ERROR_SYSCALL|GnuTLS recv error|incorrect response size|exited without exit status or exit signal/,
        /connection reset|connection may have been reset|dropped connection|broken pipe|forcibly closed by the remote host|connection was aborted|Connection aborted|Remote end closed connection|use of closed network connection|(?:<url>|request|body|read): (?:unexpected )?EOF\b|: unexpected EOF|http2: (?:client connection|server sent GOAWAY|timeout)|stream error: stream ID|server closed idle connection|transport connection broken|tls: (?:bad record MAC|use of closed)|Connection (?:has been |was )?closed by|ECONNRESET|RPC failed; curl|remote end hung up|early EOF|Empty reply from server/,
      ),
      unless: ANSWERED,
      advice:
        'The connection broke. If it keeps happening, look at proxies, firewalls and NAT idle timeouts.',
      sample: 'Put "https://management.azure.com/x": HTTP response was nil; connection may have been reset',
    },
    {
      id: 'polling-lost',
      class: 'network',
      says: /: unimplemented polling status |async operation has an invalid status code: StatusCode=0|#updateRawBody: failed to read/,
      unless: ANSWERED,
      inProviderWords: true,
      retries: 2,
      advice:
        'azurerm says this when the connection drops while it waits for an operation, which may have succeeded. If it keeps happening, look at proxies and firewalls.',
      sample:
        'updating Route (Name: "egress"): polling after CreateOrUpdate: internal-error: unimplemented polling status "Unknown"',
    },
    {
      id: 'connection-failed',
      class: 'network',
      says: /i\/o timeout|TLS handshake timeout|(?:connect|read|write): (?:operation timed out|cannot assign requested address)|connection (?:timed out|refused)|actively refused it|connection attempt failed|(?:network|host) is (?:unreachable|down)|to an unreachable (?:network|host)|Operation timed out after \d{1,9} milliseconds|no route to host|Client\.Timeout (?:exceeded|or context)|timeout awaiting response headers|request canceled while waiting for connection|request timed out after .{1,20} of inactivity|Read timed out|ETIMEDOUT|Failed to connect to \S{1,260} port/i,
      unless: ANSWERED,
      advice:
        'The server did not answer. If it lasts, check that this machine has a route to it; a private endpoint is reachable only from its network.',
      sample: 'Get "https://management.azure.com/x": dial tcp 192.0.2.7:443: i/o timeout',
    },
  ],
};
