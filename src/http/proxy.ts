// Terraform and its providers choose a proxy by the rules of Go's HTTP client. A gate must take the same route,
// or it would open for a host that they cannot reach. Node's libraries differ: they have no address ranges.
import { BlockList, isIP } from 'node:net';

const LOOPBACK = ['127.0.0.0/8', '::1'];

/** The proxy for a request, from `HTTPS_PROXY` or `HTTP_PROXY` and `NO_PROXY`; undefined if it goes directly. */
export function proxyFor(given: string, env: NodeJS.ProcessEnv): string | undefined {
  if (!URL.canParse(given)) return undefined;
  const url = new URL(given);
  const setting = (name: string) => env[name] || env[name.toLowerCase()] || '';
  const secure = url.protocol === 'https:';
  const proxy = setting(secure ? 'HTTPS_PROXY' : 'HTTP_PROXY');
  const host = url.hostname.replace(/^\[|\]$/g, '');
  if (proxy === '' || host === 'localhost') return undefined;
  const port = url.port || (secure ? '443' : '80');
  const exceptions = [...LOOPBACK, ...setting('NO_PROXY').toLowerCase().split(',')];
  if (exceptions.some((entry) => covers(entry.trim(), host, port))) return undefined;
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}

/** `example.com` covers that host and those below it; `.example.com` and `*.example.com` only those below it. */
function covers(entry: string, host: string, port: string): boolean {
  if (entry === '*') return true;
  const [, bracketed, plain, onlyPort = port] = /^(?:\[(.+)\]|([^:]+)):(\d+)$/.exec(entry) ?? [];
  const name = bracketed ?? plain ?? entry;
  if (name === '' || onlyPort !== port) return false;
  if (isIP(host)) return isInRange(host, name);
  const domain = name.replace(/^\*\./, '.');
  return domain.startsWith('.') ? host.endsWith(domain) : host === domain || host.endsWith(`.${domain}`);
}

/** `range` is one address, or a network such as `10.0.0.0/8`. */
function isInRange(address: string, range: string): boolean {
  const family = (ip: string) => (isIP(ip) === 4 ? 'ipv4' : 'ipv6');
  const [, network = '', bits] = /^([^/]+)(?:\/(\d+))?$/.exec(range) ?? [];
  const width = isIP(network) === 4 ? 32 : 128;
  if (!isIP(network) || Number(bits) > width) return false;
  const list = new BlockList();
  list.addSubnet(network, Number(bits ?? width), family(network));
  return list.check(address, family(address));
}
