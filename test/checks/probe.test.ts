import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import test, { type ExecutionContext } from 'ava';
import { probeHttp } from '../../src/checks/probe.js';
import { proxyFor } from '../../src/http/proxy.js';

const { signal } = new AbortController();

/** Answers every request itself, refuses every tunnel, and never answers `/slow`. */
async function server(t: ExecutionContext, name = '127.0.0.1') {
  const seen: string[] = [];
  const listener = createServer(({ url, headers }, response) => {
    seen.push(`GET ${url} ${headers['proxy-authorization'] ?? ''}`.trim());
    if (url !== '/slow') response.end();
  }).on('connect', ({ url }, socket) => {
    seen.push(`CONNECT ${url}`);
    socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
  });
  await once(listener.listen(0, name), 'listening');
  t.teardown(() => listener.close().closeAllConnections());
  return { host: `${name}:${(listener.address() as AddressInfo).port}`, seen };
}

// These run by themselves, or the property tests in the same process would use up their timeouts.
test.serial('an http gate goes through the proxy, and its log does not show the password', async (t) => {
  const { host, seen } = await server(t);
  const env = { HTTP_PROXY: `me:hush@${host}`, https_proxy: `http://me:hush@${host}` };
  t.like(await probeHttp('http://lake.test/a', 9000, signal, env), { ok: true });
  const { ok, detail } = await probeHttp('lake.test', 9000, signal, env);
  t.false(ok);
  t.regex(detail, /^https:\/\/lake.test failed: .*403.* \(through the proxy\)$/);
  t.notRegex(detail, /hush/);
  t.deepEqual(seen, [`GET http://lake.test/a Basic ${btoa('me:hush')}`, 'CONNECT lake.test:443']);
});

test.serial('an http gate reaches loopback directly, and gives up on a silent server', async (t) => {
  const [proxy, site] = [await server(t), await server(t)];
  const env = { HTTP_PROXY: proxy.host };
  t.like(await probeHttp(`http://${site.host}/`, 9000, signal, env), { ok: true });
  t.regex((await probeHttp(`http://${site.host}/slow`, 50, signal, env)).detail, /no answer in time$/);
  t.deepEqual(proxy.seen, []);
});

test.serial('a gate that stays shut tells what its host name resolves to', async (t) => {
  const { host } = await server(t, 'localhost');
  const { detail } = await probeHttp(`http://${host}/slow`, 50, signal, {});
  t.regex(detail, /no answer in time \(localhost resolves to .*127\.0\.0\.1.*\)$/);
});

test("NO_PROXY follows Go's rules", (t) => {
  const direct = (NO_PROXY: string, host: string) =>
    proxyFor(`https://${host}`, { HTTPS_PROXY: 'proxy.test', NO_PROXY }) === undefined;
  const cases: [string, string[], string[]][] = [
    ['', ['localhost', '127.9.9.9', '[::1]'], ['a.test', '192.0.2.1']],
    ['b.test, A.test', ['a.test', 'x.a.test:8'], ['xa.test']],
    ['.a.test,*.b.test', ['x.a.test', 'x.b.test'], ['a.test', 'b.test']],
    ['a.test:443,[2001:db8::1]:8', ['a.test', '[2001:db8::1]:8'], ['a.test:8', '[2001:db8::1]']],
    ['192.0.2.0/25,2001:db8::/32,1/99', ['192.0.2.7', '[2001:db8::2]'], ['192.0.2.200', 'a.test']],
    ['x,*', ['a.test'], []],
  ];
  for (const [list, passed, proxied] of cases)
    t.deepEqual(
      [...passed, ...proxied].filter((host) => direct(list, host)),
      passed,
      list,
    );
  t.is(proxyFor('https://a.test', { HTTP_PROXY: 'proxy.test' }), undefined);
  t.is(proxyFor('https://a.test', { HTTPS_PROXY: 'upper', https_proxy: 'lower' }), 'http://upper');
});
