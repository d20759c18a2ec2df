/** What well-known programs do, judged by the words of a call. */
import { posix } from 'node:path';
import type { CheckKind } from '../ecosystems/ecosystem.js';

interface Tool {
  /** Matches the start of the call. */
  pattern: RegExp;
  kind: CheckKind;
  /** It rewrites files unless it is told only to check them. */
  rewrites?: boolean;
  /** For a test runner whose arguments seldom add tests: one name for its suite, and the arguments that do. */
  suite?: { name: string; options?: RegExp };
}

const starts = (alternatives: string) => new RegExp(`^(${alternatives})( |$)`);

const TOOLS: Tool[] = [
  { kind: 'format', pattern: starts('prettier|biome format|dprint check|gofmt|gofumpt|goimports|clang-format|shfmt') },
  { kind: 'format', pattern: starts('editorconfig-checker|(mvn|gradle)w? .*(spotless:check|spotlessCheck|fmt:check)') },
  {
    kind: 'format',
    pattern: starts(
      'black|isort|oxfmt|rustfmt|swiftformat|php-cs-fixer|(ruff|dotnet|mix) format|(cargo|deno|go|dprint) fmt',
    ),
    rewrites: true,
  },
  { kind: 'lint', pattern: starts('pre-commit run|prek run|lint-staged'), rewrites: true },
  { kind: 'lint', pattern: starts('eslint|oxlint|stylelint|xo|standard|knip|publint|biome (check|ci|lint)|deno lint') },
  { kind: 'lint', pattern: starts('ruff|flake8|pylint|pyflakes|pycodestyle|pydocstyle|codespell|yamllint|shellcheck') },
  { kind: 'lint', pattern: starts('cargo clippy|go vet|staticcheck|golangci-lint run|markdownlint(-cli2)?|cspell') },
  {
    kind: 'lint',
    pattern: starts(
      'rubocop|standardrb|phpcs|mix credo|swiftlint|(mvn|gradle)w? .*(checkstyle:check|ktlintCheck|detekt)',
    ),
  },
  { kind: 'type', pattern: starts('tsc|tsgo|vue-tsc|svelte-check|tsd|tstyche|flow check|astro check|deno check') },
  { kind: 'type', pattern: starts('mypy|(based)?pyright|(ty|pyrefly) check|stubtest|phpstan|psalm|mix dialyzer') },
  { kind: 'type', pattern: starts('cargo check') },
  {
    kind: 'test',
    pattern: starts('jest|vitest|mocha|ava|tape?|uvu|jasmine|borp|(node|tsx) (\\S+ )*--test|(bun|playwright) test'),
  },
  { kind: 'test', pattern: starts('pytest|py\\.test|unittest|nose2|manage\\.py test'), suite: { name: 'python' } },
  {
    kind: 'test',
    pattern: starts('cargo (test|nextest run|llvm-cov|tarpaulin)'),
    suite: { name: 'cargo', options: /--all-features|(--features|-F)[ =]\S+|--manifest-path[ =]\S+/g },
  },
  { kind: 'test', pattern: starts('(rich)?go test|gotestsum'), suite: { name: 'go', options: /-tags[ =]\S+/g } },
  { kind: 'test', pattern: starts('mvnw? (\\S+ )*(test|verify|package|install)'), suite: { name: 'maven' } },
  { kind: 'test', pattern: starts('gradlew? (\\S+ )*(test|check|build)'), suite: { name: 'gradle' } },
  { kind: 'test', pattern: starts('rspec|rake (test|spec)|rake$|rails test'), suite: { name: 'ruby' } },
  { kind: 'test', pattern: starts('phpunit|pest'), suite: { name: 'php' } },
  { kind: 'test', pattern: starts('ctest'), suite: { name: 'cmake' } },
  ...['deno', 'dotnet', 'mix', 'swift'].map((name): Tool => ({
    kind: 'test',
    pattern: starts(`${name} test`),
    suite: { name },
  })),
];

/** Programs that start the program named after them. */
const WRAPPER = starts(
  'npx|bunx|uvx|pnpx|(npm|pnpm|yarn|bundle|composer) (exec|dlx)|(uv|poetry|pipenv|pdm|pipx|coverage) run|' +
    'python[\\d.]*|env|cross-env|nyc|c8|xvfb-run|time|exec|sh|bash',
);
const TAKES_A_VALUE =
  /^(-p|-W|-X|--(with|from|group|only-group|extra|package|python|project|source|include|exclude|reporter|rcfile))$/;
const ONLY_CHECKS = /^--(check\S*|diff|dry-run|lint|verify-no-changes)$/;
const REWRITES_OR_WATCHES =
  /^--?(write|fix|apply(-unsafe)?|in-place|auto-?correct(-all)?|update-?snapshots?|snapshot-update|watch(All)?)(=true)?$/i;
const PUBLISHES_OR_WATCHES =
  /^(publish\w*|deploy|release|upload|push|watch|\w+:(deploy|publish|apply)|release:\w+|spotlessApply)$/;
const UNSAFE_PROGRAM = starts(
  'semantic-release|release-it|np|gh|gh-pages|twine|goreleaser|codecov|coveralls|nodemon|ptw|sudo|git commit',
);
/** Short options that rewrite or watch, for the programs where they mean that. */
const UNSAFE_SHORT_OPTION =
  /^((prettier|go(fmt|fumpt|imports)|shfmt|tsc|mocha|vitest) (\S+ )*-w|(jest|vitest) (\S+ )*-u|clang-format (\S+ )*-i|(rubocop|standardrb) (\S+ )*-[aA])( |$)/;
/** Arguments that change how a tool reports, or make it run less, and so make no other suite. */
const SAME_SUITE =
  / (--(reporters?|project|shard|maxWorkers) [^-]\S*|-R \S+|--(no-)?(cov|collectCov|report|project|shard|maxWorkers|watch|cache|colou?r|verbose|silent|ci\b|run|bail|output|typecheck)\S*|run|check|\.|--)(?= |$)/g;

/** The call without what merely starts it: `npx eslint .` gives `eslint .`. */
export function unwrapped(words: string[]): string[] {
  const [program = '', ...given] = words.filter((word) => !/^\+(stable|beta|nightly|\d)/.test(word));
  // A script may start with a variable that holds the folder of its tools, such as ${PREFIX}ruff.
  const name = posix
    .basename(program)
    .replace(/^\$[A-Z_]+(?=[a-z])/, '')
    .replace(/(?<=.)@.*/, '');
  const wrapper = WRAPPER.exec([name, ...given].join(' '))?.[1];
  if (wrapper === undefined) return /^\$[A-Z_]+[a-z]/.test(program) ? [name, ...given] : [program, ...given];

  const rest = given.slice(wrapper.split(' ').length - 1);
  const start = rest.findIndex((word, at) => !/^-|^\w+=/.test(word) && !TAKES_A_VALUE.test(rest[at - 1] ?? ''));
  return start < 0 ? words : unwrapped(rest.slice(start));
}

/** What a known tool checks, and a name that is equal for two calls that check the same. */
export function toolIn(words: string[]): { kind: CheckKind; suite: string } | undefined {
  const line = lineOf(words);
  const tool = TOOLS.find(({ pattern }) => pattern.test(line));
  if (!tool || checksNothing(words)) return undefined;
  if (!tool.suite) return { kind: tool.kind, suite: line.replace(SAME_SUITE, '') };
  const options = tool.suite.options ? (line.match(tool.suite.options) ?? []) : [];
  return { kind: tool.kind, suite: [tool.suite.name, ...options].join(' ') };
}

/** Whether the call publishes, deploys, watches or rewrites files. */
export function isUnsafe(words: string[]): boolean {
  const line = lineOf(words);
  if (/^(echo|printf) /.test(line)) return false;
  if (UNSAFE_PROGRAM.test(line) || UNSAFE_SHORT_OPTION.test(line)) return true;
  const isAction = (word: string, at: number) =>
    PUBLISHES_OR_WATCHES.test(word) && !/^(-c|--configuration|--config|--profile)$/.test(words[at - 1] ?? '');
  if (words.some((word, at) => REWRITES_OR_WATCHES.test(word) || isAction(word, at))) return true;
  return TOOLS.find(({ pattern }) => pattern.test(line))?.rewrites === true && !onlyChecks(words);
}

export function checksNothing(words: string[]): boolean {
  return words.some((word) => /^(--version|--help|--no-run|-DskipTests(=true)?)$/.test(word));
}

export function onlyChecks(words: string[]): boolean {
  return words.some((word) => ONLY_CHECKS.test(word));
}

function lineOf(words: string[]): string {
  // The package managers also start a dependency's program by its bare name: `pnpm vitest`.
  const isShorthand = /^(pnpm|yarn|bun)$/.test(words[0] ?? '') && words[1] !== 'test';
  const [program = '', ...rest] = unwrapped(
    isShorthand ? words.slice(words[1] === 'run' || words[1] === 'exec' || words[1] === 'dlx' ? 2 : 1) : words,
  );
  return [posix.basename(program).replace(/(?<=.)@.*/, ''), ...rest].join(' ');
}
