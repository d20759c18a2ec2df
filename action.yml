# Generated from src/config/settings.ts by `npm run bundle`.
name: Ralph
description: Turns an issue into a pull request that is known to work
branding:
  icon: refresh-cw
  color: yellow
inputs:
  anthropic_api_key:
    description: Anthropic API key, for the `claude` agent.
  claude_code_oauth_token:
    description: Token from `claude setup-token`, in place of an API key.
  openai_api_key:
    description: OpenAI API key, for the `codex` agent.
  github_token:
    description: Token with which Ralph pushes, comments and opens the pull request. The job's own if unset.
    default: ${{ github.token }}
  trigger_label:
    description: 'The label that starts Ralph on an issue. Default: `ralph`.'
  issue_number:
    description: The issue to work on, when the event names none.
  ralph_review_command:
    description: "The comment that has Ralph take up a pull request's review threads. Default: `/ralph-review`."
  allowed_bots:
    description: Bots whose events and text count like those of a maintainer.
  base_branch:
    description: The branch that work starts from. The repository's default if unset.
  branch_prefix:
    description: "What the names of Ralph's branches start with. Work that already has a branch stays on it. Default: `ralph/`."
  config_file:
    description: The settings file, `ralph.yml` if unset.
  working_directory:
    description: 'The checkout, or the folder in it where agents and checks run. Default: `.`.'
  mode:
    description: '`route` only finds the issue that an event is about. `upkeep` looks after all of the open work. Default: `run`.'
  agent:
    description: 'The worker: `claude`, `codex`, `gemini`, `opencode`, `copilot` or `command`. Default: `claude`.'
  reviewer_agent:
    description: The agent for review and security. The same as `agent` if unset.
  agent_command:
    description: The shell command behind the `command` agent.
  agent_version:
    description: Version of the worker's CLI to install. The tested one if unset.
  reasoning_effort:
    description: 'How hard the models think: `minimal`, `low`, `medium`, `high` or `xhigh`.'
  escalation_model:
    description: The model that the worker moves to when it is stuck.
  resume_worker:
    description: 'Whether the worker repairs a refused change in the same conversation, while that is cheaper. Default: `true`.'
  mcp_config:
    description: A file on the base, such as `.mcp.json`, whose MCP servers the worker gets.
  worker_model:
    description: Model for the worker. With Claude, `ANTHROPIC_MODEL` or else `sonnet` if unset.
  reviewer_model:
    description: Model for the reviewer. With Claude, `ANTHROPIC_MODEL` or else `sonnet` if unset.
  security_gate_model:
    description: Model for the security gate. With Claude, `ANTHROPIC_MODEL` or else `sonnet` if unset.
  max_turns_worker:
    description: Most turns in one call of the worker (Claude only).
  max_turns_reviewer:
    description: Most turns in one call of the reviewer (Claude only).
  max_turns_security_gate:
    description: Most turns in one call of the security gate (Claude only).
  worker_allowed_tools:
    description: 'Tools that the worker has (Claude only). Default: `Bash,Read,Write,Edit,Glob,Grep,Task,WebFetch,WebSearch`.'
  reviewer_tools:
    description: 'Tools that the reviewer has (Claude only). Default: `Read,Grep,Glob`.'
  security_gate_tools:
    description: 'Tools that the security gate has (Claude only). Default: `Read,Grep,Glob`.'
  worker_tone:
    description: A style of speech for the worker.
  reviewer_tone:
    description: A style of speech for the reviewer.
  security_gate_tone:
    description: A style of speech for the security gate.
  setup:
    description: Commands that prepare each commit for its checks, or `none`. If unset, the project's dependencies are installed.
  checks:
    description: Commands that must pass, one a line, or `none`. Detected if unset.
  final_checks:
    description: Slow checks, run only once every other gate has passed.
  autofix:
    description: Commands, such as a formatter, that run after each worker call. Edits to files that the branch changes are committed.
  preflight:
    description: 'Whether the checks run on the base before the first paid call. Default: `true`.'
  evidence:
    description: 'Whether new and changed tests are also run on the base. Default: `true`.'
  security_gate_enabled:
    description: 'Whether a security review follows the review. Default: `true`.'
  max_iterations:
    description: 'Iterations for one request, up to 1000. If unset: 5, or 3 for each open plan item, or 100 with hats.'
  max_cost_usd:
    description: 'Dollars for one issue and its sub-issues, over all runs. Default: `25`.'
  max_total_tokens:
    description: Tokens for one issue and its sub-issues, over all runs.
  max_runtime_minutes:
    description: 'Minutes for one run. If unset: 50 on GitHub, 240 at a terminal.'
  agent_timeout_minutes:
    description: 'Minutes for one agent call. Default: `30`.'
  check_timeout_minutes:
    description: 'Minutes for one check or setup command. Default: `15`.'
  max_parallel:
    description: 'Sub-issues of one issue that run at a time. Default: `4`.'
  max_continuations:
    description: 'Runs in a row that Ralph may start to go on after a pause. Default: `5`.'
  persist_context:
    description: 'Whether context is kept in an artifact between runs. Default: `true`.'
  retention_days:
    description: 'Days for which the artifact is kept. Default: `7`.'
  fresh:
    description: 'Start without earlier feedback and notes. Commits, count and spend stay. Default: `false`.'
  agenda:
    description: 'What drives the work: `auto`, `request`, `plan`, `hats` or `sub-issues`. Default: `auto`.'
  plan_first:
    description: 'Whether Ralph proposes a plan, and works only once that is approved. Default: `false`.'
  plan:
    description: 'A plan file: a Markdown checklist, an ExecPlan, `todo.org` or `prd.json`.'
  default_branch:
    description: The branch that `squash-merge` merges into. The base branch if unset.
  merge_strategy:
    description: '`pr` leaves the pull request to you; `squash-merge` merges it once it ships. Default: `pr`.'
  commit_author_name:
    description: "Author of Ralph's commits. Default: `claude-ralph[bot]`."
  commit_author_email:
    description: "Address on Ralph's commits. Default: `claude-ralph[bot]@users.noreply.github.com`."
  sign_commits:
    description: 'Whether GitHub makes and signs the commits: `true`, `false`, or `auto` when a rule requires it. Default: `auto`.'
  sign_off:
    description: "Whether each commit gets its author's `Signed-off-by` trailer, for a DCO. Default: `false`."
  sandbox:
    description: 'Where agents, setup and checks run: `auto`, `bubblewrap`, `container` or `none`. Default: `auto`.'
  sandbox_writable:
    description: More paths that may be written inside the sandbox.
  container_image:
    description: 'The image for `sandbox: container`.'
  pass_env:
    description: Environment variables that reach agents and checks though they look secret. Their values are masked.
  allowed_hosts:
    description: 'Closes the network under bubblewrap, but for the model, the hosts that the preflight reached, and these: `*.example.com`, `localhost:5432`, or `auto` for no more. Open if unset.'
  notify:
    description: 'Whether Ralph mentions whoever asked when it needs them, and requests their review. Default: `true`.'
  log_level:
    description: '`normal`, `think`, `verbose` or `json`. Default: `normal`.'
  consul_key:
    description: The Consul key that steers a run, `ralph/<name>/status` if unset.
outputs:
  final_status:
    description: 'SHIPPED, NO_CHANGE, MAX_ITERATIONS, BUDGET, STALLED, PAUSED, BLOCKED, STOPPED, SKIPPED or ERROR. Empty when `mode: route` has found an issue, and after upkeep.'
  iterations:
    description: Iterations over the issue's life.
  cost_usd:
    description: Dollars spent over the issue's life, or `unknown` if no call had a price.
  pr_url:
    description: The pull request's address, or the commit's SHA after a squash merge.
  pr_number:
    description: The pull request's number.
  issue_number:
    description: The issue that Ralph works on. Empty if the event is not for Ralph.
  branch:
    description: Ralph's branch.
  artifact_id:
    description: The artifact that holds the context.
runs:
  using: node20
  main: dist/main.js
  post: dist/post.js
