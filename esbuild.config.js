/** Builds dist/ and what is generated from the settings schema, or only the bundle into a folder that is named. */
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';

const outdir = process.argv[2] ?? 'dist';

const common = {
  bundle: true,
  platform: 'node',
  format: 'esm',
  target: 'node20',
  // The UMD builds of some packages require their own files in a way that cannot be bundled.
  mainFields: ['module', 'main'],
  // write-file-atomic seeds its temporary names with this CommonJS variable.
  define: { __filename: 'import.meta.url' },
  legalComments: 'none',
  logLevel: 'warning',
};
const requireShim = `import { createRequire as createRequireForBundle } from 'node:module';
const require = createRequireForBundle(import.meta.url);`;

/** Each is one file with a stable name. `main` and `post` only call into `job`. */
const bundles = [
  { name: 'main', entry: 'src/action/main.ts', external: ['./job.js'] },
  { name: 'post', entry: 'src/action/post.ts', external: ['./job.js'] },
  { name: 'job', entry: 'src/action/job.ts', banner: requireShim },
  { name: 'artifact', entry: 'src/github/artifacts/worker.ts', banner: requireShim },
  { name: 'relay', entry: 'src/process/network/relay-main.ts' },
  { name: 'cli', entry: 'src/cli/main.ts', banner: `#!/usr/bin/env node\n${requireShim}` },
];

rmSync(outdir, { recursive: true, force: true });
const results = await Promise.all(
  bundles.map(({ name, entry, external, banner = '' }) =>
    build({
      ...common,
      entryPoints: [entry],
      outfile: join(outdir, `${name}.js`),
      external,
      banner: { js: banner },
      metafile: true,
    }),
  ),
);
// With its own package.json, the folder runs wherever it is copied to.
writeFileSync(join(outdir, 'package.json'), '{ "type": "module" }\n');
writeFileSync(
  join(outdir, 'licenses.txt'),
  licencesOf(results.flatMap(({ metafile }) => Object.keys(metafile.inputs))),
);

function licencesOf(inputs) {
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  const notices = [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
    const texts = files.sort().map((file) => readFileSync(join(folder, file), 'utf8').replaceAll('\r\n', '\n').trim());
    return [`${name} ${version} (${license ?? 'see below'})`, ...texts].join('\n\n');
  });
  return `${notices.join(`\n\n${'-'.repeat(80)}\n\n`)}\n`;
}

/** Imports a TypeScript file. Its bundle goes into a file, since `createRequire` needs a path. */
async function importScript(entry) {
  const folder = mkdtempSync(join(tmpdir(), 'ralph-script-'));
  const outfile = join(folder, 'script.mjs');
  try {
    await build({ ...common, entryPoints: [entry], banner: { js: requireShim }, outfile });
    return await import(pathToFileURL(outfile));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

if (outdir === 'dist') {
  const { actionYml, settingsPage } = await importScript('scripts/reference.ts');
  const { settingsSchema } = await importScript('scripts/schema.ts');
  writeFileSync('action.yml', actionYml());
  writeFileSync('docs/reference/settings.md', settingsPage());
  writeFileSync('ralph.schema.json', `${JSON.stringify(settingsSchema(), null, 2)}\n`);
}
