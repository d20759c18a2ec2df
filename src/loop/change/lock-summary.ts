/** Summarises a change to a lock file as the packages that it adds, removes and moves. */
import { listed } from '../../text/figures.js';
import type { ChangedFile } from '../ports/diff.js';
import { groupBy } from './groups.js';
import { packagesIn, type LockedPackage } from './lock-formats.js';

const MAX_LISTED = 100;
export const NO_PACKAGE_CHANGED = 'No package was added, removed or moved.';

/** The public registries, which need no remark in a new lock file. */
const USUAL_SOURCES = [
  'https://registry.npmjs.org',
  'https://registry.yarnpkg.com',
  'https://pypi.org',
  'https://files.pythonhosted.org',
  'https://rubygems.org',
  'registry+https://github.com/rust-lang/crates.io-index',
  'sparse+https://index.crates.io',
];

const idOf = ({ name, version }: LockedPackage) => `${name} ${version}`.trim();
const unique = (texts: string[]) => [...new Set(texts)];

/** The lines of a summary, with what is most worth a look first. Undefined if the file cannot be read as packages. */
export function lockSummary({ path, versions }: ChangedFile): string[] | undefined {
  const [before, after] = versions ? [packagesIn(path, versions.before), packagesIn(path, versions.after)] : [];
  if (!before || !after || before.length + after.length === 0) return undefined;

  const [old, now] = [versionsOf(before), versionsOf(after)];
  const onlyIn = (these: typeof old, those: typeof old) =>
    [...these].filter(([name]) => !those.has(name)).map(([name, version]) => idOf({ name, version }));
  const moved = [...now]
    .filter(([name, version]) => old.has(name) && old.get(name) !== version)
    .map(([name, version]) => `${name} ${old.get(name) ?? ''} -> ${version}`);

  const findings: [string, string[]][] = [
    ['From another source', fromAnotherSource(before, after)],
    ['Same version, another checksum', withAnotherChecksum(before, after)],
    ['Added', onlyIn(now, old)],
    ['Moved', moved],
    ['Removed', onlyIn(old, now)],
  ];
  const lines = findings
    .filter(([, names]) => names.length > 0)
    .map(([what, names]) => `${what} (${names.length}): ${listed(names, MAX_LISTED)}`);
  return lines.length > 0 ? lines : [NO_PACKAGE_CHANGED];
}

function versionsOf(packages: LockedPackage[]): Map<string, string> {
  const groups = groupBy(packages, ({ name }) => name);
  return new Map(
    groups.map((same) => [
      same[0].name,
      unique(same.map(({ version }) => version))
        .sort()
        .join(' and '),
    ]),
  );
}

/** A registry is known by its host. Where anyone can publish code, only the very repository counts as the same place. */
function placeOf(source: string): string {
  const [, host, path = ''] = /^([\w+]+:\/\/[^/]+)([^?#]*)/.exec(source) ?? [];
  if (host === undefined) return source.replace(/#.*/, '');
  const isForge = /^git|github|gitlab|bitbucket|codeberg/.test(host) || path.endsWith('.git');
  return isForge ? host + path.split('/', path.startsWith('/repos/') ? 4 : 3).join('/') : host;
}

/** An npm registry's address names the package, so one that names another has been swapped. */
function namesAnother({ name, source = '' }: LockedPackage): boolean {
  return source.includes('/-/') && !source.replace(/%2f/gi, '/').includes(`/${name}/-/`);
}

function fromAnotherSource(before: LockedPackage[], after: LockedPackage[]): string[] {
  const known = new Set([...USUAL_SOURCES, ...before.flatMap(({ source }) => (source ? placeOf(source) : []))]);
  const unchanged = new Set(before.map(({ name, source }) => `${name} ${source ?? ''}`));
  const placesOf = new Map(
    groupBy(before, ({ name }) => name).map((same) => [
      same[0].name,
      same.map(({ source }) => source && placeOf(source)),
    ]),
  );
  const suspects = after.filter((each) => {
    if (!each.source || unchanged.has(`${each.name} ${each.source}`)) return false;
    const place = placeOf(each.source);
    // A package that moves between two of the project's own sources may be another package of the same name.
    const earlier = placesOf.get(each.name)?.filter(Boolean) ?? [];
    return !known.has(place) || (earlier.length > 0 && !earlier.includes(place)) || namesAnother(each);
  });
  return groupBy(suspects, idOf).map(([first]) => `${idOf(first)} (${first.source ?? ''})`);
}

/** Wheels that are published later add checksums, so only one that is gone counts. */
function withAnotherChecksum(before: LockedPackage[], after: LockedPackage[]): string[] {
  const now = new Map(
    groupBy(after, idOf).map((same) => [idOf(same[0]), same.map(({ checksum }) => checksum).join(' ')]),
  );
  const isLost = (each: LockedPackage) =>
    each.checksum?.split(' ').some((sum) => now.get(idOf(each))?.includes(sum) === false);
  return unique(before.filter(isLost).map(idOf));
}
