import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { allChecks, type Config } from '../../../config/config.js';
import { createLauncher } from '../../../process/create-launcher.js';
import { combineGuards } from '../../../process/guard.js';
import { relayScript } from '../../../wiring/network.js';
import type { RunLocation } from '../../runs/run-location.js';
import type { Terminal } from '../../screen/terminal.js';
import { findingsOn, type Finding } from './finding.js';

const PROBE_MS = 60_000;

/** Starts the sandbox as a run would, and looks in it for the programs that the checks name. */
export async function sandboxFindings(
  config: Config,
  { env, repository, paths }: RunLocation,
  { secrets }: Terminal,
): Promise<Finding[]> {
  const [sandbox, checks] = [findingsOn('sandbox'), findingsOn('checks')];
  const findings: Finding[] = [];
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'ralph-doctor-')));
  try {
    const root = join(scratch, 'tree');
    mkdirSync(root);
    const launcher = await createLauncher({
      config,
      env,
      secrets,
      log: { say: () => undefined, warn: (text) => findings.push(sandbox.warning(text)) },
      network: { relayScript: relayScript(), learnedHosts: () => [], onBlocked: () => undefined },
      scratchDir: join(scratch, 'run'),
      cacheDir: join(scratch, 'cache'),
      gitDir: repository.commonDir,
      hidden: [paths.states],
      guardIn: () => combineGuards(),
    });
    async function succeeds(shell: string): Promise<boolean> {
      const exit = await launcher.run({
        command: { shell },
        tree: { root, cwd: root },
        onLine: () => undefined,
        timeoutMs: PROBE_MS,
        stop: new AbortController().signal,
      });
      return exit.kind === 'exited' && exit.code === 0;
    }

    if (!(await succeeds('exit 0'))) {
      return [sandbox.problem(`No shell starts in ${launcher.sandbox}. Choose another sandbox or image.`)];
    }
    if (findings.length === 0) findings.push(sandbox.ok(launcher.sandbox));

    const commands = allChecks(config);
    if (commands.length === 0) {
      findings.push(checks.warning('There are none, so only the reviewer judges the work. Set checks in ralph.yml.'));
    }
    for (const command of commands) {
      const program = /^[\w.+-]+(?=\s|$)/.exec(command)?.[0];
      const isMissing = program !== undefined && !(await succeeds(`command -v ${program}`));
      const missing = `${command} needs ${program ?? ''}, which is not on PATH. Install it, or have setup do so.`;
      const source = config.detected?.find((each) => each.command === command)?.source;
      // A detected check's package manager may be one that Ralph provides.
      const mayBeSetUp = config.setup ? config.setup.length > 0 : source !== undefined;
      if (!isMissing) findings.push(checks.ok(source ? `${command} (from ${source})` : command));
      else if (mayBeSetUp) {
        findings.push(checks.warning(`${missing} \`ralph doctor --run-checks\` shows whether it does.`));
      } else findings.push(checks.problem(missing));
    }
    return findings;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
