/** The workflow steps that install what Ralph does not provide. */
import { stringify } from 'yaml';
import { findChecks } from './detection/detect.js';
import { isProject, type Toolchain } from './ecosystems/ecosystem.js';
import { ECOSYSTEMS } from './ecosystems/index.js';
import { inTurn, openFolder, type ProjectFiles } from './project-files.js';
import { quote } from './shell.js';

type Step = { uses: string; with?: Record<string, string> } | { run: string };

const apt = (name: string) => ({ run: `sudo apt-get update && sudo apt-get install -y ${quote(name)}` });
const JAVA = { uses: 'actions/setup-java@v5', with: { distribution: 'temurin', 'java-version': '21' } };

const STEPS: [programs: string[], steps: Step[]][] = [
  [['node', 'npm', 'npx'], [{ uses: 'actions/setup-node@v6', with: { 'node-version': 'lts/*' } }]],
  [['pnpm', 'yarn'], [{ run: 'npm install -g corepack && corepack enable' }]],
  [['bun', 'bunx'], [{ uses: 'oven-sh/setup-bun@v2' }]],
  [['deno'], [{ uses: 'denoland/setup-deno@v2' }]],
  [['python3', 'python', 'pip', 'pip3'], [{ uses: 'actions/setup-python@v6', with: { 'python-version': '3.x' } }]],
  [['uv', 'uvx'], [{ uses: 'astral-sh/setup-uv@v7' }]],
  [['poetry'], [{ run: 'pipx install poetry' }]],
  [
    ['cargo', 'rustc', 'cargo-clippy', 'cargo-fmt'],
    [{ uses: 'dtolnay/rust-toolchain@stable', with: { components: 'clippy, rustfmt' } }],
  ],
  [['go', 'gofmt'], [{ uses: 'actions/setup-go@v6', with: { 'go-version': 'stable' } }]],
  [['golangci-lint'], [{ run: 'go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@latest' }]],
  [['java', 'javac'], [JAVA]],
  [['mvn'], [JAVA, apt('maven')]],
  [['gradle'], [JAVA, { uses: 'gradle/actions/setup-gradle@v5', with: { 'gradle-version': 'current' } }]],
  [['ruby', 'bundle', 'rake'], [{ uses: 'ruby/setup-ruby@v1', with: { 'ruby-version': 'ruby' } }]],
  [['php', 'composer'], [{ uses: 'shivammathur/setup-php@v2', with: { 'php-version': 'latest' } }]],
  [['dotnet'], [{ uses: 'actions/setup-dotnet@v5', with: { 'dotnet-version': '10.0.x' } }]],
  [['mix', 'elixir'], [{ uses: 'erlef/setup-beam@v1', with: { 'otp-version': '27', 'elixir-version': '1.18' } }]],
  [['swift'], [{ uses: 'swift-actions/setup-swift@v2' }]],
  [['cmake', 'ctest'], [apt('cmake')]],
  [['make', 'cc', 'gcc', 'g++'], [apt('build-essential')]],
  [['just'], [{ uses: 'extractions/setup-just@v3' }]],
  [['task'], [{ uses: 'go-task/setup-task@v1' }]],
];
const PYTHON_PACKAGES = [
  'pytest',
  'tox',
  'nox',
  'mypy',
  'ruff',
  'flake8',
  'black',
  'isort',
  'pylint',
  'pyright',
  'coverage',
];

/** The YAML to add to a workflow's steps, before Ralph's own, so that the program is there. */
export function workflowStepFor(program: string): string {
  return stepsFor({ program }).map(asYaml).join('\n');
}

/** The YAML of each step that the projects with checks in this repository need. */
export async function workflowStepsFor(files: ProjectFiles): Promise<string[]> {
  const { checks } = await findChecks(files, '');
  const folders = await inTurn(new Set(checks.map(({ folder }) => folder)), (path) => openFolder(files, path));
  const steps = new Map<string, Step>();
  for (const folder of folders) {
    for (const ecosystem of ECOSYSTEMS.filter((each) => isProject(folder, each))) {
      const toolchain = await ecosystem.toolchain?.(folder);
      if (!toolchain) continue;
      // A Gemfile or a justfile is often there for something that no check runs.
      const starts = ({ command }: { command: string }) => command.split(' ').includes(toolchain.program);
      const isUsed = ecosystem.isTaskRunner ? checks.some(starts) : (await ecosystem.checks(folder, [])).length > 0;
      for (const step of isUsed ? stepsFor(toolchain) : []) {
        const key = 'uses' in step ? step.uses : step.run;
        if (!steps.has(key)) steps.set(key, step);
      }
    }
  }
  return [...steps.values()].map(asYaml);
}

function stepsFor({ program, inputs }: Toolchain): Step[] {
  const known = STEPS.find(([programs]) => programs.includes(program))?.[1];
  if (known) return known.map((step) => (inputs && 'uses' in step ? { uses: step.uses, with: inputs } : step));
  if (PYTHON_PACKAGES.includes(program)) return [{ run: `python3 -m pip install ${program}` }];
  return [program.startsWith('cargo-') ? { run: `cargo install ${quote(program)}` } : apt(program)];
}

function asYaml(step: Step): string {
  return stringify([step], { singleQuote: true, lineWidth: 0 }).trimEnd();
}
