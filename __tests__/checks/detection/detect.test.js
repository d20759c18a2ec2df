import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { detectChecks } from '../../../src/checks/detection/detect.js';
import { commitOf, workflow } from '../project.js';

const manifest = (scripts, more) => JSON.stringify({ scripts, ...more });
const checkout = (inputs) => ({ uses: 'actions/checkout@v6', with: inputs });
const tested = manifest({ test: 'jest' });

/** A required check is its command. An optional one ends in a question mark, and then its fallback. */
async function detect(files, prefix = '') {
  const checks = await detectChecks(commitOf(files), prefix);
  return checks.map(({ command, optional, fallback }) =>
    optional ? `${command}?${fallback ? ` ${fallback}` : ''}` : command,
  );
}

test.each([
  ['nothing known', { 'README.md': '' }, []],
  [
    'npm scripts',
    { 'package.json': manifest({ test: 'jest', build: 'tsc', typecheck: 'tsc', lint: 'eslint' }) },
    ['npm run lint', 'npm run typecheck', 'npm test'],
  ],
  ["npm's placeholder", { 'package.json': manifest({ test: 'echo "Error: no test specified" && exit 1' }) }, []],
  ['a byte order mark', { 'package.json': `\uFEFF${tested}` }, ['npm test']],
  ['a broken manifest', { 'package.json': '{' }, []],
  ['scripts that are no table', { 'package.json': manifest(null) }, []],
  ["pnpm's lock file", { 'package.json': tested, 'pnpm-lock.yaml': '' }, ['pnpm test']],
  ["yarn's lock file", { 'package.json': tested, 'yarn.lock': '' }, ['yarn test']],
  [
    'a declared manager and a stale lock file',
    { 'package.json': manifest({ test: 'jest' }, { packageManager: 'pnpm@9.1.0' }), 'package-lock.json': '' },
    ['pnpm test'],
  ],
  ['two languages', { 'Cargo.toml': '', 'go.mod': '' }, ['cargo test', 'go test ./...']],
  ["pytest's own file", { 'pytest.ini': '' }, ['python3 -m pytest']],
  ['pytest as a requirement', { 'requirements-dev.txt': 'pytest==8' }, ['python3 -m pytest']],
  ['pytest under uv', { 'pyproject.toml': '[tool.pytest.ini_options]', 'uv.lock': '' }, ['uv run pytest']],
  ['Python without pytest', { 'pyproject.toml': '[project]' }, []],
  ['maven', { 'pom.xml': '' }, ['mvn -B test']],
  ["maven's wrapper", { 'pom.xml': '', mvnw: '' }, ['./mvnw -B test']],
  ['gradle', { 'build.gradle': '' }, ['gradle test']],
  ["gradle's wrapper", { 'build.gradle.kts': '', gradlew: '' }, ['./gradlew test']],
  ['a Makefile', { Makefile: 'all:\r\n\tcc a.c\r\nlint test: all\r\n' }, ['make test']],
  ['a Makefile with check', { GNUmakefile: 'check:\n' }, ['make check']],
  ['a Makefile with no such target', { Makefile: 'test := 1\n.PHONY: test\nunit-test:\n' }, []],
  ['a Makefile beside another tool', { Makefile: 'test:\n', 'go.mod': '' }, ['go test ./...']],
])('a project with %s has required checks', async (_, files, checks) => {
  expect(await detect(files)).toEqual(checks);
});

test.each([
  ["Bun's lock file", { 'package.json': tested, 'bun.lock': '' }, ['bun run test? npm test']],
  ["Bun's own test runner", { 'package.json': {}, 'bun.lockb': '', 'src/a.test.ts': '' }, ['bun test?']],
  [
    'tests only in its members',
    { 'package.json': {}, 'pnpm-workspace.yaml': 'packages: [libs/**]', 'libs/x/a/package.json': tested },
    ['pnpm -r run test?'],
  ],
  ['Deno', { 'deno.jsonc': '{ /* tasks */ "tasks": { "test": "deno test" } }' }, ['deno task test?']],
  [
    'a root package and a workspace',
    { 'Cargo.toml': '[package]\n[workspace]' },
    ['cargo test --workspace? cargo test'],
  ],
  ['a virtual workspace', { 'Cargo.toml': '[workspace]' }, ['cargo test']],
  ['a Go workspace', { 'go.work': '', 'go.mod': '' }, ["go test $(go list -m -f '{{.Path}}/...')? go test ./..."]],
  ['Python tests and nothing else', { 'tests/test_a.py': '' }, ['python3 -m pytest?']],
  ['pytest in a folder of requirements', { 'requirements/test.txt': 'pytest' }, ['python3 -m pytest?']],
  ['tox', { 'tox.ini': '[testenv]\ncommands =\n  python run.py' }, ['tox -e py?']],
  ['tox around pytest', { 'tox.ini': '[testenv]\ncommands = pytest' }, ['python3 -m pytest']],
  ['RSpec', { Gemfile: '', '.rspec': '' }, ['bundle exec rspec?']],
  ['PHPUnit', { 'composer.json': {}, 'phpunit.xml.dist': '' }, ['vendor/bin/phpunit?']],
  ['a solution', { 'a.csproj': '', 'All.sln': '' }, ['dotnet test All.sln?']],
  ['Mix', { 'mix.exs': '' }, ['mix test?']],
  ['Swift', { 'Package.swift': '.testTarget(name: "A")' }, ['swift test?']],
  ['CMake', { 'CMakeLists.txt': 'project(a)\nenable_testing()' }, [expect.stringMatching(/^cmake .* ctest .*\?$/)]],
  ['just', { justfile: 'test *args:\n  ./run {{args}}\n' }, ['just test?']],
  ['Task', { 'Taskfile.yml': 'tasks: { test: { cmds: [./run] } }' }, ['task test?']],
  [
    'a Makefile that runs RSpec',
    { Gemfile: '', '.rspec': '', Makefile: 'test:\n\t@bundle exec rspec\n' },
    ['make test'],
  ],
  [
    'a front end and a back end',
    { 'web/package.json': tested, 'api/go.mod': '', 'examples/go.mod': '' },
    ['cd web && npm test?', 'cd api && go test ./...?'],
  ],
])('a project with %s has wider checks', async (_, files, checks) => {
  expect(await detect(files)).toEqual(checks);
});

describe('in a working directory', () => {
  const root = { 'package.json': manifest({ lint: 'eslint', test: 'jest' }), 'pnpm-workspace.yaml': '' };

  test("with no scripts, the root's checks run", async () => {
    expect(await detect({ ...root, 'packages/a/package.json': {} }, 'packages/a/')).toEqual([
      'cd ../.. && pnpm run lint?',
      'cd ../.. && pnpm test?',
    ]);
  });

  test('with tests of its own, the root adds only what is missing', async () => {
    expect(await detect({ ...root, 'a/package.json': tested }, 'a/')).toEqual([
      'cd .. && pnpm run lint?',
      'pnpm test? npm test',
    ]);
  });

  test('another language above it is left alone', async () => {
    expect(await detect({ ...root, 'api/go.mod': '' }, 'api/')).toEqual(['go test ./...']);
  });
});

describe("a workflow's commands", () => {
  const scripts = {
    test: 'jest',
    check: 'prettier --check .',
    build: 'tsc',
    format: 'prettier --write .',
    fmt: 'node format.js',
    'test:cov': 'jest --coverage',
    'test:api': 'jest -c api.config.js',
    'test:watch': 'jest',
    'lint:all': 'npm run format && eslint .',
    verify: 'eslint . && npm publish',
    ci: 'npm run check && npm test',
    loop: 'npm run loop',
  };
  const withCi = (steps, options) => detect({ 'package.json': { scripts }, ...workflow(steps, options) });

  test('are checks, and name their source', async () => {
    const files = commitOf({ 'package.json': { scripts }, ...workflow(['npm ci', 'npm run check', 'npm test']) });

    expect(await detectChecks(files, '')).toEqual([
      { command: 'npm run check', source: '.github/workflows/ci.yml', optional: true },
      { command: 'npm test', source: 'package.json', optional: false },
    ]);
  });

  test.each([
    ['npm run test:api', 'npm run test:api'],
    ['npm run ci', 'npm run check'],
    ['npx eslint \\\n  "src/**/*.js" 2>&1 | tee log # all', "npx eslint 'src/**/*.js'"],
    ['cargo fmt --all -- --check', 'cargo fmt --all -- --check'],
    ['cargo check --no-default-features', 'cargo check --no-default-features'],
    ['uv run --with ruff ruff format --check', 'uv run --with ruff ruff format --check'],
    [{ run: 'go vet ./...', env: { GOOS: 'js', KEY: '${{ secrets.KEY }}' } }, 'GOOS=js go vet ./...'],
  ])('%j adds %s', async (step, command) => {
    expect((await withCi([step])).toSorted()).toEqual([`${command}?`, 'npm test'].toSorted());
  });

  test.each([
    'npm run format',
    'npm run fmt',
    'npm run lint:all',
    'npm run check -- --write',
    'npm run verify',
    'npm run test:watch',
    'npm run test:cov',
    'npm run loop',
    'npm run missing:lint',
    'npm run build',
    'npx jest --ci',
    'npx eslint . --fix',
    'npx eslint $FILES',
    'npx eslint ${{ steps.changed.outputs.files }}',
    'npm run check || true',
    'if [ -f a ]; then\n npm run check\nfi',
    'cd /elsewhere && npm run check',
    'black .',
    'cargo fmt',
    'mvn verify deploy',
    { run: 'npm run check', 'continue-on-error': true },
    { run: 'npm run check', if: "github.event_name == 'push'" },
  ])('%j adds nothing', async (step) => {
    expect(await withCi([step])).toEqual(['npm test']);
  });

  test.each([
    ['only on a push', [], { on: ['push'] }],
    ['when a pull request closes', [], { on: { pull_request: { types: ['closed'] } } }],
    ['on Windows', [], { 'runs-on': 'windows-latest' }],
    ["in Ralph's own job", [{ uses: 'example-org/ralph@v1' }], {}],
    [
      'in a job that checks out another project',
      [checkout({ repository: 'other/app' }), checkout({ path: 'lib' })],
      {},
    ],
  ])('do not count %s', async (_, steps, options) => {
    expect(await withCi(['npm run check', ...steps], options)).toEqual(['npm test']);
  });

  test.each([
    ["a pull request's fork", [checkout({ repository: '${{ github.event.pull_request.head.repo.full_name }}' })]],
    ['another project beside this one', [checkout({}), checkout({ repository: 'other/data', path: 'data' })]],
  ])('count in a job that checks out %s', async (_, steps) => {
    expect(await withCi([...steps, 'npm run check'])).toEqual(['npm run check?', 'npm test']);
  });

  test('keep a build before what follows it', async () => {
    expect(await withCi(['npm run check', 'npm run build', 'npx publint', 'npm test'])).toEqual([
      'npm run check?',
      'npm run build?',
      'npx publint?',
      'npm test',
    ]);
  });

  test('are found in a matrix, a called workflow, a composite action and a shell script', async () => {
    const files = {
      'web/package.json': { scripts },
      'scripts/lint': '#!/bin/sh\n${PREFIX}ruff check .',
      '.github/workflows/pr.yml': 'on: [pull_request]\njobs: { all: { uses: ./.github/workflows/ci.yml } }',
      '.github/actions/lint/action.yml': 'runs: { steps: [{ run: scripts/lint, shell: bash }] }',
      ...workflow(
        [{ run: 'npm run ${{ matrix.script }}', 'working-directory': 'web' }, { uses: './.github/actions/lint' }],
        {
          on: 'workflow_call',
          strategy: { matrix: { script: ['check', 'test'] } },
        },
      ),
    };

    expect(await detect(files)).toEqual(['cd web && npm run check?', 'scripts/lint?', 'cd web && npm run test?']);
  });

  test.each([
    ['ruff check {src,tests}', 'STRICT=1 bash ./scripts/lint.sh all?'],
    ['#!/bin/sh\nruff check src', 'STRICT=1 ./scripts/lint.sh all?'],
  ])('start the script %j with the shell that the workflow would', async (script, check) => {
    expect(await detect({ 'scripts/lint.sh': script, ...workflow(['STRICT=1 ./scripts/lint.sh all']) })).toEqual([
      check,
    ]);
  });

  test.each([
    ['tox', '', ['tox -e lint?', 'tox -e mypy?']],
    ['python -m tox', '[gh-actions]\npython =\n  3.12: py312, mypy', ['tox -e mypy?']],
    ['tox -e py312', '', []],
    ['TOXENV=py312 tox', '', []],
  ])("%j with %j takes the linters of tox's default list that it runs", async (step, more, linters) => {
    const ini = `[tox]\nenvlist = lint,py{311,312},mypy,style,docs\n[testenv]\ncommands = pytest
[testenv:lint]\ncommands = ruff check\n[testenv:mypy]\ncommands = mypy src
[testenv:style]\ncommands = pre-commit run\n${more}`;

    expect(await detect({ 'tox.ini': ini, ...workflow([step]) })).toEqual([...linters, 'python3 -m pytest']);
  });

  test('are followed through a Makefile', async () => {
    const Makefile =
      'GO := go\nlint:\n\t$(GO) vet ./...\nfmt:\n\tgofmt -w .\nci: fmt lint\nunit:\n\t$(GO) test -race ./...\n';

    expect(await detect({ 'go.mod': '', Makefile, ...workflow(['make ci', 'make lint', 'make unit']) })).toEqual([
      'make lint?',
      'go test ./...',
    ]);
  });

  test("widen Maven's tests without running them twice", async () => {
    expect(await detect({ 'pom.xml': '', ...workflow(['mvn -B -ntp verify']) })).toEqual([
      'mvn -B verify? mvn -B test',
    ]);
  });

  test.each([
    [['mvn test'], ['mvn -B test']],
    [['./gradlew test'], ['./gradlew test']],
    [
      ['mvn test', './gradlew test'],
      ['mvn -B test', './gradlew test'],
    ],
    [[], ['mvn -B test', './gradlew test']],
  ])('%j choose between Maven and Gradle', async (steps, checks) => {
    expect(await detect({ 'pom.xml': '', 'build.gradle': '', gradlew: '', ...workflow(steps) })).toEqual(checks);
  });

  test('never take the checks past the limit, or push out a required one', async () => {
    const many = Object.fromEntries(Array.from({ length: 40 }, (_, n) => [`lint:${n}`, `eslint ${n}`]));
    const steps = Object.keys(many).map((name) => `npm run ${name}`);

    const checks = await detect({ 'package.json': { scripts: { ...many, test: 'jest' } }, ...workflow(steps) });

    expect(checks).toHaveLength(25);
    expect(checks).toContain('npm test');
  });
});

test('no malformed file stops detection', async () => {
  const names = [
    'package.json',
    'pnpm-workspace.yaml',
    'deno.json',
    'Cargo.toml',
    'pyproject.toml',
    'tox.ini',
    'composer.json',
    'Makefile',
    'justfile',
    'Taskfile.yml',
  ];
  const text = fc.oneof(fc.string(), fc.json());
  const odd = fc.record({
    workspaces: fc.array(fc.string()),
    scripts: fc.record({ test: text, lint: fc.jsonValue() }),
  });

  await fc.assert(
    fc.asyncProperty(
      fc.dictionary(fc.constantFrom(...names), fc.oneof(text, odd)),
      fc.array(fc.oneof(text, fc.jsonValue())),
      async (files, steps) => {
        expect(await detect({ ...files, ...workflow(steps), 'go.mod': '' })).toContain('go test ./...');
      },
    ),
    { seed: 1, numRuns: 300 },
  );
});
