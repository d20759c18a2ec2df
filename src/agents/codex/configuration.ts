/** The `config.toml` of one call. */
import { deniesWebTools } from '../../config/config.js';
import { ROLES } from '../../loop/roles/index.js';
import { firstSet } from '../../process/environment.js';
import type { AgentHost } from '../backend.js';
import type { McpServers } from '../knowledge/mcp.js';
import { OPENAI } from '../proxy/model-api.js';
import type { CliInvocation } from '../vendor/cli.js';

/** Not one of the usual names, so that the project's own tests do not take the placeholder for a key. */
export const PLACEHOLDER_VARIABLE = 'RALPH_MODEL_KEY';

/** What the call's `CODEX_HOME` was given from the base. */
export interface HomeContents {
  instructions: string;
  hasSkills: boolean;
  hasSubagents: boolean;
  hasRules: boolean;
  /** The files of the skills that must not load. */
  otherSkills: string[];
}

export function configuration(
  invocation: CliInvocation,
  host: AgentHost,
  contents: HomeContents,
  usesOwnSandbox: boolean,
) {
  const { access, call, knowledge } = invocation;
  const { mayEdit } = ROLES[call.role];
  const provider =
    access.kind === 'proxy'
      ? { base_url: access.url, env_key: PLACEHOLDER_VARIABLE }
      : { base_url: firstSet(host.env, OPENAI.baseUrlVariable), requires_openai_auth: true };
  const ownSandbox = mayEdit ? 'workspace-write' : 'read-only';
  return {
    model: invocation.model,
    // Codex's own default is `low`.
    model_reasoning_effort: host.config.reasoning_effort ?? 'medium',
    model_provider: 'ralph',
    model_providers: { ralph: { name: 'ralph', wire_api: 'responses', ...provider } },
    features: {
      // By default a refused connection is retried for ever.
      unbounded_connection_retries: false,
      hooks: false,
      plugins: false,
      apps: false,
      // These tools are of no use to an unattended call, and are paid for with each request.
      goals: false,
      image_generation: false,
      multi_agent: contents.hasSubagents,
    },
    agents: { enabled: contents.hasSubagents },
    // The vendor's servers do the search, which `allowed_hosts` would not see.
    web_search: deniesWebTools(host.config) ? 'disabled' : undefined,

    // A worker could rewrite AGENTS.md or a skill for its reviewer, so the working tree's are not read.
    developer_instructions: contents.instructions || undefined,
    project_doc_max_bytes: 0,
    skills: {
      include_instructions: contents.hasSkills,
      bundled: { enabled: false },
      config: contents.otherSkills.map((path) => ({ path, enabled: false })),
    },
    mcp_servers: mayEdit ? serversOf(knowledge.mcpServers) : {},

    approval_policy: 'never',
    sandbox_mode: usesOwnSandbox ? ownSandbox : 'danger-full-access',
    sandbox_workspace_write: { network_access: true, writable_roots: [host.tree.root, host.launcher.sharedDir] },
    // A login shell would reset PATH, and lose both the job's toolchain and `ralph emit`.
    allow_login_shell: false,

    check_for_update_on_startup: false,
    analytics: { enabled: false },
  };
}

function serversOf(servers: McpServers) {
  // Codex waits only for a server that is required, and with nobody to ask would deny a tool that is not approved.
  const unattended = { required: true, startup_timeout_sec: 120, default_tools_approval_mode: 'approve' };
  return Object.fromEntries(
    Object.entries(servers).map(([name, server]) => {
      const how = 'command' in server ? server : { url: server.url, http_headers: server.headers };
      return [name.replace(/[^\w-]/g, '_'), { ...how, ...unattended }];
    }),
  );
}
