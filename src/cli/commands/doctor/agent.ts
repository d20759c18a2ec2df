/** Looks at an agent's program and its login. */
import { inspectAgent } from '../../../agents/index.js';
import type { Config } from '../../../config/config.js';
import type { AgentName } from '../../../config/settings.js';
import type { RunLocation } from '../../runs/run-location.js';
import { findingsOn, type Finding } from './finding.js';

export async function agentFindings(
  name: AgentName,
  config: Config,
  { env, repository, paths }: RunLocation,
): Promise<Finding[]> {
  const { ok, warning, problem } = findingsOn(name);
  // A run looks from its worktree, so a CLI among the project's own dependencies counts there too.
  const tree = { root: paths.worktree, cwd: repository.cwd };
  const found = await inspectAgent(name, { env, config, tree, toolCache: paths.tools });
  if (!found) {
    return [config.agent_command ? ok('agent_command is set') : problem('It has nothing to run. Set agent_command.')];
  }

  const { path, version, testedVersion, access, howToInstall } = found;
  function program(): Finding {
    if (!path) {
      return warning(`It is not installed, so the first run fetches it with npm. To do that now: ${howToInstall}`);
    }
    if (!version) return problem(`${path} does not run. Install it again: ${howToInstall}`);
    return ok(
      version === testedVersion ? `${version}, at ${path}` : `${version} (tested: ${testedVersion}), at ${path}`,
    );
  }
  function login(): Finding {
    if (access.kind === 'none') return problem(access.problem);
    return ok(access.kind === 'login' ? 'uses your login' : `uses ${access.from}, which was not tried`);
  }
  return [program(), login()];
}
