/** The decisions alone: nothing here connects to anything. */
import { expect, test } from '@jest/globals';
import { parseHost, parseHostPattern } from '../../src/config/host-pattern.js';
import { resolveSettings } from '../../src/config/resolve.js';
import { withBlockedHosts } from '../../src/loop/state/confinement.js';
import { hostPolicy } from '../../src/process/network/host-policy.js';
import { confinementRemarks } from '../../src/report/remarks/confinement.js';

const listed = (allowed_hosts) => resolveSettings({ values: { allowed_hosts } }).allowed_hosts;
const policyOf = (hosts, isLearning = false) => hostPolicy(listed(hosts).map(parseHostPattern), isLearning);

test.each([
  ['', undefined],
  ['Auto', []],
  [[], []],
  ['auto, a.test', ['a.test']],
  ['a.test b.test,\r\n# mirrors\r\n*.c.test # ours\r\n', ['a.test', 'b.test', '*.c.test']],
  [[' localhost:5432 '], ['localhost:5432']],
])('allowed_hosts: %j', (given, hosts) => {
  expect(listed(given)).toEqual(hosts);
});

test.each([
  ['a.test, https://b.test/npm', '"https://b.test/npm" has a scheme or a path'],
  ['a.*.test', '"a.*.test" is no host'],
  ['.a.test', '".a.test" is no host'],
  ['a.test:70000', '"a.test:70000" is no host'],
  ['*', 'unset, the network stays open'],
  [false, 'unset, the network stays open'],
  ['localhost:80', 'needs a port from 1024 up'],
])('allowed_hosts: %j is refused', (given, reason) => {
  expect(() => listed(given)).toThrow(reason);
});

test.each([
  ['a.test', 'A.Test.:8443', true],
  ['a.test', 'sub.a.test:443', false],
  ['a.test:443', 'a.test:22', false],
  ['*.a.test', 'deep.sub.a.test:443', true],
  ['*.a.test', 'a.test:443', false],
  ['*.a.test', 'nota.test:443', false],
  ['*.a.test', 'sub.a.test.other.test:443', false],
  ['bücher.test', 'xn--bcher-kva.test:443', true],
  ['localhost:5432', '[::1]:5432', true],
  ['localhost:5432', '127.0.0.1:5433', false],
])('with %s listed, whether %s is allowed: %s', (pattern, host, isAllowed) => {
  expect(policyOf(pattern).allowsHost(parseHost(host))).toBe(isAllowed);
});

test('a name leads to a private address only if the name itself, or that address, is listed', () => {
  const { allowsAddress } = policyOf('*.a.test, mirror.test, 10.0.0.9');
  const reachable = (host) =>
    ['203.0.113.7', '10.0.0.9', '10.0.0.5', '127.0.0.1', '::1', '::ffff:127.0.0.1'].filter((address) =>
      allowsAddress(parseHost(host), address),
    );

  expect(reachable('sub.a.test:443')).toEqual(['203.0.113.7', '10.0.0.9']);
  expect(reachable('mirror.test:443')).toHaveLength(6);
});

test('the preflight may reach anything but a link-local address', () => {
  const { allowsHost, allowsAddress } = policyOf('auto', true);

  expect(['any.test:443', '10.0.0.5:80'].map(parseHost).map(allowsHost)).toEqual([true, true]);
  expect(allowsHost(parseHost('169.254.0.7:80'))).toBe(false);
  expect(allowsAddress(parseHost('any.test:80'), '169.254.0.7')).toBe(false);
});

test('a flood of blocked hosts stays a short remark, which says that there are more', () => {
  const flood = Array.from({ length: 500 }, (_, index) => `host-${index}.test:443`);

  const [remark] = confinementRemarks({ confinement: withBlockedHosts(withBlockedHosts(undefined, flood), flood) });

  expect(remark).toContain('`host-49.test:443` and more');
});
