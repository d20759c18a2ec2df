/** Checks that a run would work, without calling a model or running the project's commands. */
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { agentsNeeded, inspectAgent } from '../../agents/index.js';
import type { Config } from '../../config/config.js';
import type { Layer } from '../../config/resolve.js';
import type { AgentName } from '../../config/settings.js';
import { messageOf } from '../../config/user-error.js';
import { createLauncher } from '../../process/create-launcher.js';
import { combineGuards } from '../../process/guard.js';
import { openProject } from '../project.js';
import { openSite, type Site, type Target } from '../site.js';
import { print, Terminal } from '../terminal.js';
import { workflowFindings } from './doctor-workflow.js';
import { findingsOn, type Finding } from './finding.js';

/** The first that takes its settings from the environment. */
const OLDEST_GIT = { major: 2, minor: 31 };
const PROBE_MS = 60_000;

export async function doctor(target: Target, flags: Layer): Promise<number> {
  const terminal = new Terminal(target.env);
  const { palette, sanitiser } = terminal;
  const labels = { ok: palette.green('[PASS]'), warning: palette.yellow('[WARN]'), problem: palette.red('[FAIL]') };

  const findings = await examining('git', () => examine(target, flags, terminal));
  for (const { level, topic, text } of findings) print(`${labels[level]} ${topic}: ${sanitiser.logLine(text)}`);
  return findings.some(({ level }) => level === 'problem') ? 1 : 0;
}

/** What would stop a run is a finding here, and the other topics are still looked at. */
function examining(topic: string, look: () => Promise<Finding[]>): Promise<Finding[]> {
  return look().catch((error: unknown) => [findingsOn(topic).problem(messageOf(error))]);
}

async function examine(target: Target, flags: Layer, terminal: Terminal): Promise<Finding[]> {
  const site = await openSite(target);
  const ofSettings = await examining('settings', async () => {
    const { ok, warning } = findingsOn('settings');
    const findings: Finding[] = [];
    const { config, remote } = await openProject(site, {
      flags,
      log: { warn: (text) => findings.push(warning(text)) },
    });
    findings.push(ok(`valid, with ${remote.baseBranch} as the base`));
    for (const name of agentsNeeded(config))
      findings.push(...(await examining(name, () => agentFindings(name, config, site))));
    return [...findings, ...(await examining('sandbox', () => sandboxFindings(config, site, terminal)))];
  });
  return [await gitFinding(site), ...ofSettings, ...workflowFindings(site.repository.root)];
}

async function gitFinding({ repository }: Site): Promise<Finding> {
  const { ok, problem } = findingsOn('git');
  const [version = '', major = 0, minor = 0] = /(\d+)\.(\d+)\S*/.exec(await repository.git.run(['version'])) ?? [];
  const isRecent = +major > OLDEST_GIT.major || (+major === OLDEST_GIT.major && +minor >= OLDEST_GIT.minor);
  if (isRecent) return ok(`${version}, in ${repository.root}`);
  return problem(`${version} is too old. Install ${OLDEST_GIT.major}.${OLDEST_GIT.minor} or newer.`);
}

async function agentFindings(name: AgentName, config: Config, { env, repository, paths }: Site): Promise<Finding[]> {
  const { ok, warning, problem } = findingsOn(name);
  // A run looks from its worktree, so a CLI among the project's own dependencies counts there too.
  const tree = { root: paths.worktree, cwd: repository.cwd };
  const found = await inspectAgent(name, { env, config, tree, toolCache: paths.tools });
  if (!found)
    return [config.agent_command ? ok('agent_command is set') : problem('It has nothing to run. Set agent_command.')];

  const { path, version, testedVersion, access, howToInstall, howToLogIn } = found;
  function program(): Finding {
    if (!path)
      return warning(`It is not installed, so the first run fetches it with npm. To do that now: ${howToInstall}`);
    if (!version) return problem(`${path} does not run. Install it again: ${howToInstall}`);
    return ok(
      version === testedVersion ? `${version}, at ${path}` : `${version} (tested: ${testedVersion}), at ${path}`,
    );
  }
  function login(): Finding {
    if (access.kind === 'key' || access.kind === 'cloud') return ok(`uses ${access.from}, which was not tried`);
    return access.kind === 'login' ? ok('uses your login') : problem(`It has no login and no key. ${howToLogIn}`);
  }
  return [program(), login()];
}

/** Starts the sandbox as a run would, and looks in it for the programs that the checks name. */
async function sandboxFindings(
  config: Config,
  { env, repository, paths }: Site,
  { secrets }: Terminal,
): Promise<Finding[]> {
  const [sandbox, checks] = [findingsOn('sandbox'), findingsOn('checks')];
  const findings: Finding[] = [];
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'ralph-doctor-')));
  try {
    const root = join(scratch, 'tree');
    mkdirSync(root);
    const folders = {
      scratchDir: join(scratch, 'run'),
      cacheDir: join(scratch, 'cache'),
      gitDir: repository.commonDir,
    };
    const log = { warn: (text: string) => findings.push(sandbox.warning(text)) };
    const access = { hidden: [paths.states], guard: combineGuards() };
    const launcher = await createLauncher({ config, env, secrets, log, ...folders, ...access });
    async function succeeds(shell: string): Promise<boolean> {
      const limits = { timeoutMs: PROBE_MS, stop: new AbortController().signal };
      const exit = await launcher.run({
        command: { shell },
        tree: { root, cwd: root },
        onLine: () => undefined,
        ...limits,
      });
      return exit.kind === 'exited' && exit.code === 0;
    }

    if (!(await succeeds('exit 0')))
      return [sandbox.problem(`No shell starts in ${launcher.sandbox}. Choose another sandbox or image.`)];
    if (findings.length === 0) findings.push(sandbox.ok(launcher.sandbox));

    const commands = [...config.checks, ...config.final_checks];
    if (commands.length === 0)
      findings.push(checks.warning('There are none, so only the reviewer judges the work. Set checks in ralph.yml.'));
    for (const command of commands) {
      const program = /^[\w.+-]+(?=\s|$)/.exec(command)?.[0];
      const isMissing = program !== undefined && !(await succeeds(`command -v ${program}`));
      const missing = `${command} needs ${program ?? ''}, which is not on PATH. Install it, or have setup do so.`;
      const level = config.setup?.length ? checks.warning : checks.problem;
      findings.push(isMissing ? level(missing) : checks.ok(config.checksDetected ? `${command} (detected)` : command));
    }
    return findings;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
