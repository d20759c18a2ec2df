/** Checks that a run would work, without calling a model. The project's commands run only when that is asked for. */
import { agentsNeeded } from '../../../agents/index.js';
import type { Layer } from '../../../config/resolve.js';
import { messageOf } from '../../../errors.js';
import { openProject } from '../../project.js';
import { locateRun, type RunLocation, type Target } from '../../runs/run-location.js';
import { print, Terminal } from '../../screen/terminal.js';
import { agentFindings } from './agent.js';
import { findingsOn, type Finding } from './finding.js';
import { preflightFindings } from './preflight.js';
import { sandboxFindings } from './sandbox.js';
import { workflowFindings } from './workflow.js';

/** The first version of git that takes its configuration from the environment. */
const OLDEST_GIT = { major: 2, minor: 31 };

export async function doctor(target: Target, flags: Layer, runsChecks: boolean): Promise<number> {
  const terminal = new Terminal(target.env);
  const { palette, sanitiser } = terminal;
  const labels = { ok: palette.green('[PASS]'), warning: palette.yellow('[WARN]'), problem: palette.red('[FAIL]') };

  const findings = await orProblem('git', () => examine(target, flags, runsChecks, terminal));
  for (const { level, topic, text } of findings) print(`${labels[level]} ${topic}: ${sanitiser.logLine(text)}`);
  return findings.some(({ level }) => level === 'problem') ? 1 : 0;
}

/** Turns an error into a finding, so that the other topics are still checked. */
function orProblem(topic: string, check: () => Promise<Finding[]>): Promise<Finding[]> {
  return check().catch((error: unknown) => [findingsOn(topic).problem(messageOf(error))]);
}

async function examine(target: Target, flags: Layer, runsChecks: boolean, terminal: Terminal): Promise<Finding[]> {
  const location = await locateRun(target);
  const ofSettings = await orProblem('settings', async () => {
    const { ok, warning } = findingsOn('settings');
    const findings: Finding[] = [];
    const project = await openProject(location, {
      flags,
      log: { warn: (text) => findings.push(warning(text)) },
    });
    const { config, remote } = project;
    findings.push(ok(`valid, with ${remote.baseBranch} as the base`));
    if (runsChecks) {
      return [...findings, ...(await orProblem('preflight', () => preflightFindings(target, project, terminal)))];
    }
    for (const name of agentsNeeded(config)) {
      findings.push(...(await orProblem(name, () => agentFindings(name, config, location))));
    }
    return [...findings, ...(await orProblem('sandbox', () => sandboxFindings(config, location, terminal)))];
  });
  return [await gitFinding(location), ...ofSettings, ...(runsChecks ? [] : workflowFindings(location.repository.root))];
}

async function gitFinding({ repository }: RunLocation): Promise<Finding> {
  const { ok, problem } = findingsOn('git');
  const [version = '', major = 0, minor = 0] = /(\d+)\.(\d+)\S*/.exec(await repository.git.run(['version'])) ?? [];
  const isRecent = +major > OLDEST_GIT.major || (+major === OLDEST_GIT.major && +minor >= OLDEST_GIT.minor);
  if (isRecent) return ok(`${version}, in ${repository.root}`);
  return problem(`${version} is too old. Install ${OLDEST_GIT.major}.${OLDEST_GIT.minor} or newer.`);
}
