/** Every setting, once. action.yml, the command's flags and docs/reference/settings.md are generated from this file. */
import { z } from 'zod';
import { TRIGGER_DEFAULTS } from './trigger-defaults.js';
import { amount, autoOrFlag, commands, flag, hosts, names, oneOf, text, wholeNumber } from './values.js';

const AGENTS = ['claude', 'codex', 'gemini', 'opencode', 'copilot', 'command'] as const;
export const LOG_LEVELS = ['normal', 'think', 'verbose', 'json'] as const;
export const MAX_ITERATIONS = 1000;
export const DEFAULT_MAX_ITERATIONS = 5;
export const DEFAULT_HAT_ITERATIONS = 100;
export const DEFAULT_CLAUDE_MODEL = 'sonnet';
export const SETTINGS_FILE = 'ralph.yml';
export const DEFAULT_RUNTIME_MINUTES = { action: 50, terminal: 240 };

const FIVE_DAYS_IN_MINUTES = 7200;
export const READING_TOOLS = ['Read', 'Grep', 'Glob'];
/** These reach the web from the vendor's servers, which `allowed_hosts` would not see. */
export const WEB_TOOLS = ['WebFetch', 'WebSearch'];
export const WORKING_TOOLS = ['Bash', 'Read', 'Write', 'Edit', 'Glob', 'Grep', 'Task', ...WEB_TOOLS];

const minutes = () => amount(FIVE_DAYS_IN_MINUTES);
const model = (role: string) =>
  text(200)
    .optional()
    .describe(`Model for the ${role}. With Claude, \`ANTHROPIC_MODEL\` or else \`${DEFAULT_CLAUDE_MODEL}\` if unset.`);
const turns = (role: string) =>
  wholeNumber(1, 100_000).optional().describe(`Most turns in one call of the ${role} (Claude only).`);
const tools = (role: string, standard: string[]) =>
  names().default(standard).describe(`Tools that the ${role} has (Claude only).`);
const tone = (role: string) => text(2000).optional().describe(`A style of speech for the ${role}.`);

/** Git's rules for a branch, in characters that need no quoting in a shell or in Markdown. */
function branchPrefix() {
  const allowed = /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_.+/-]*$/u;
  const forbidden = /\.\.|\/[/.]|\.lock\/|^(refs|origin)\//;
  const error =
    'the start of a branch name, such as "ralph/" or "bot-": letters, digits and "_.+/-" as git allows them, and not under "refs/" or "origin/"';
  return text(100).refine((prefix) => allowed.test(prefix) && !forbidden.test(prefix), { error });
}

const keys = {
  anthropic_api_key: text().optional().describe('Anthropic API key, for the `claude` agent.'),
  claude_code_oauth_token: text().optional().describe('Token from `claude setup-token`, in place of an API key.'),
  openai_api_key: text().optional().describe('OpenAI API key, for the `codex` agent.'),
  github_token: text()
    .optional()
    .describe("Token with which Ralph pushes, comments and opens the pull request. The job's own if unset."),
};

const trigger = {
  trigger_label: text(50).default(TRIGGER_DEFAULTS.trigger_label).describe('The label that starts Ralph on an issue.'),
  issue_number: wholeNumber(1, 2 ** 31 - 1)
    .optional()
    .describe('The issue to work on, when the event names none.'),
  ralph_review_command: text(100)
    .default(TRIGGER_DEFAULTS.ralph_review_command)
    .describe("The comment that has Ralph take up a pull request's review threads."),
  allowed_bots: names().default([]).describe('Bots whose events and text count like those of a maintainer.'),
  base_branch: text(255).optional().describe("The branch that work starts from. The repository's default if unset."),
  branch_prefix: branchPrefix()
    .default(TRIGGER_DEFAULTS.branch_prefix)
    .describe("What the names of Ralph's branches start with. Work that already has a branch stays on it."),
  config_file: text().optional().describe('The settings file, `ralph.yml` if unset.'),
  working_directory: text().default('.').describe('The checkout, or the folder in it where agents and checks run.'),
  mode: oneOf(['run', 'route', 'upkeep'])
    .default('run')
    .describe('`route` only finds the issue that an event is about. `upkeep` looks after all of the open work.'),
};

const agents = {
  agent: oneOf(AGENTS)
    .default('claude')
    .describe('The worker: `claude`, `codex`, `gemini`, `opencode`, `copilot` or `command`.'),
  reviewer_agent: oneOf(AGENTS).optional().describe('The agent for review and security. The same as `agent` if unset.'),
  agent_command: text(100_000).optional().describe('The shell command behind the `command` agent.'),
  agent_version: text(100).optional().describe("Version of the worker's CLI to install. The tested one if unset."),
  reasoning_effort: oneOf(['minimal', 'low', 'medium', 'high', 'xhigh'])
    .optional()
    .describe('How hard the models think: `minimal`, `low`, `medium`, `high` or `xhigh`.'),
  escalation_model: text(200).optional().describe('The model that the worker moves to when it is stuck.'),
  resume_worker: flag()
    .default(true)
    .describe('Whether the worker repairs a refused change in the same conversation, while that is cheaper.'),
  mcp_config: text().optional().describe('A file on the base, such as `.mcp.json`, whose MCP servers the worker gets.'),
};

const roles = {
  worker_model: model('worker'),
  reviewer_model: model('reviewer'),
  security_gate_model: model('security gate'),
  max_turns_worker: turns('worker'),
  max_turns_reviewer: turns('reviewer'),
  max_turns_security_gate: turns('security gate'),
  worker_allowed_tools: tools('worker', WORKING_TOOLS),
  reviewer_tools: tools('reviewer', READING_TOOLS),
  security_gate_tools: tools('security gate', READING_TOOLS),
  worker_tone: tone('worker'),
  reviewer_tone: tone('reviewer'),
  security_gate_tone: tone('security gate'),
};

const gates = {
  setup: commands()
    .optional()
    .describe(
      "Commands that prepare each commit for its checks, or `none`. If unset, the project's dependencies are installed.",
    ),
  checks: commands().optional().describe('Commands that must pass, one a line, or `none`. Detected if unset.'),
  final_checks: commands().default([]).describe('Slow checks, run only once every other gate has passed.'),
  autofix: commands()
    .default([])
    .describe(
      'Commands, such as a formatter, that run after each worker call. Edits to files that the branch changes are committed.',
    ),
  preflight: flag().default(true).describe('Whether the checks run on the base before the first paid call.'),
  evidence: flag().default(true).describe('Whether new and changed tests are also run on the base.'),
  security_gate_enabled: flag().default(true).describe('Whether a security review follows the review.'),
};

const limits = {
  max_iterations: wholeNumber(1, MAX_ITERATIONS)
    .optional()
    .describe('Iterations for one request, up to 1000. If unset: 5, or 3 for each open plan item, or 100 with hats.'),
  max_cost_usd: amount(1_000_000).default(25).describe('Dollars for one issue and its sub-issues, over all runs.'),
  max_total_tokens: wholeNumber(1, 1e12).optional().describe('Tokens for one issue and its sub-issues, over all runs.'),
  max_runtime_minutes: minutes().optional().describe('Minutes for one run. If unset: 50 on GitHub, 240 at a terminal.'),
  agent_timeout_minutes: minutes().default(30).describe('Minutes for one agent call.'),
  check_timeout_minutes: minutes().default(15).describe('Minutes for one check or setup command.'),
  max_parallel: wholeNumber(1, 100).default(4).describe('Sub-issues of one issue that run at a time.'),
  max_continuations: wholeNumber(0, 100)
    .default(5)
    .describe('Runs in a row that Ralph may start to go on after a pause.'),
};

const context = {
  persist_context: flag().default(true).describe('Whether context is kept in an artifact between runs.'),
  retention_days: wholeNumber(1, 400).default(7).describe('Days for which the artifact is kept.'),
  fresh: flag().default(false).describe('Start without earlier feedback and notes. Commits, count and spend stay.'),
  agenda: oneOf(['auto', 'request', 'plan', 'hats', 'sub-issues'])
    .default('auto')
    .describe('What drives the work: `auto`, `request`, `plan`, `hats` or `sub-issues`.'),
  plan_first: flag().default(false).describe('Whether Ralph proposes a plan, and works only once that is approved.'),
  plan: text().optional().describe('A plan file: a Markdown checklist, an ExecPlan, `todo.org` or `prd.json`.'),
};

const git = {
  default_branch: text(255)
    .optional()
    .describe('The branch that `squash-merge` merges into. The base branch if unset.'),
  merge_strategy: oneOf(['pr', 'squash-merge'])
    .default('pr')
    .describe('`pr` leaves the pull request to you; `squash-merge` merges it once it ships.'),
  commit_author_name: text(200).default('claude-ralph[bot]').describe("Author of Ralph's commits."),
  commit_author_email: text(200)
    .default('claude-ralph[bot]@users.noreply.github.com')
    .describe("Address on Ralph's commits."),
  sign_commits: autoOrFlag()
    .default('auto')
    .describe('Whether GitHub makes and signs the commits: `true`, `false`, or `auto` when a rule requires it.'),
  sign_off: flag().default(false).describe("Whether each commit gets its author's `Signed-off-by` trailer, for a DCO."),
};

const isolation = {
  sandbox: oneOf(['auto', 'bubblewrap', 'container', 'none'])
    .default('auto')
    .describe('Where agents, setup and checks run: `auto`, `bubblewrap`, `container` or `none`.'),
  sandbox_writable: names().default([]).describe('More paths that may be written inside the sandbox.'),
  container_image: text(500).optional().describe('The image for `sandbox: container`.'),
  pass_env: names()
    .default([])
    .describe('Environment variables that reach agents and checks though they look secret. Their values are masked.'),
  allowed_hosts: hosts()
    .optional()
    .describe(
      'Closes the network under bubblewrap, but for the model, the hosts that the preflight reached, and these: `*.example.com`, `localhost:5432`, or `auto` for no more. Open if unset.',
    ),
};

const control = {
  notify: flag()
    .default(true)
    .describe('Whether Ralph mentions whoever asked when it needs them, and requests their review.'),
  log_level: oneOf(LOG_LEVELS).default('normal').describe('`normal`, `think`, `verbose` or `json`.'),
  consul_key: text(500).optional().describe('The Consul key that steers a run, `ralph/<name>/status` if unset.'),
};

/** `inFile` is false where a repository's file must not decide: it would choose who may start Ralph, or hold a key. */
export const SETTING_GROUPS = [
  { title: 'Keys', inFile: false, settings: keys },
  { title: 'Trigger', inFile: false, settings: trigger },
  { title: 'Agents', inFile: true, settings: agents },
  { title: 'Per role', inFile: true, settings: roles },
  { title: 'Gates', inFile: true, settings: gates },
  { title: 'Limits', inFile: true, settings: limits },
  { title: 'Context', inFile: true, settings: context },
  { title: 'Git', inFile: true, settings: git },
  { title: 'Isolation', inFile: true, settings: isolation },
  { title: 'Control', inFile: true, settings: control },
] as const;

export const Settings = z.object({
  ...keys,
  ...trigger,
  ...agents,
  ...roles,
  ...gates,
  ...limits,
  ...context,
  ...git,
  ...isolation,
  ...control,
});

export type Settings = z.infer<typeof Settings>;
export type SettingName = keyof Settings;
export type AgentName = Settings['agent'];
export type LogLevel = Settings['log_level'];

export const SETTING_NAMES = Settings.keyof().options;
export const KEY_NAMES = z.object(keys).keyof().options;

const namesWhere = (inFile: boolean) =>
  SETTING_GROUPS.filter((group) => group.inFile === inFile).flatMap((group) => Object.keys(group.settings));
export const NAMES_IN_FILE = namesWhere(true);
export const NAMES_NOT_IN_FILE = namesWhere(false);
