import { join } from 'node:path';
import { DEFAULT_CLAUDE_MODEL } from '../../config/settings.js';
import { UserError } from '../../errors.js';
import { ROLES, settingsOf } from '../../loop/roles/index.js';
import { MINUTE } from '../../loop/spend/limits.js';
import { firstSet, isSwitchedOn } from '../../process/environment.js';
import type { HostEnvironment } from '../../process/launcher.js';
import type { AgentHost } from '../backend.js';
import type { McpServers } from '../knowledge/mcp.js';
import { ANTHROPIC } from '../proxy/model-api.js';
import type { Cli, CliCommand, CliInvocation, CommandFor } from '../vendor/cli.js';
import { probe } from '../vendor/probe.js';
import { writeNew } from '../write-new.js';
import { describeClaude } from './activity.js';
import { claudeAddresses } from './addresses.js';
import { fillConfigFolder } from './config-folder.js';
import { BLANK_KEYS, CLAUDE_KEYS, connection } from './connection.js';
import { missingTools, toolArgs } from './tools.js';
import { ClaudeTranscript } from './transcript.js';

const CONFIG_FOLDER = 'claude';

export const claude: Cli = {
  name: 'claude',
  npm: {
    name: '@anthropic-ai/claude-code',
    version: '2.1.358',
    nativePaths: (os, cpu) =>
      ['claude', 'claude.exe'].flatMap((file) => [
        `@anthropic-ai/claude-code-${os}-${cpu}/${file}`,
        `@anthropic-ai/claude-code-${os}-${cpu}-musl/${file}`,
      ]),
  },
  api: ANTHROPIC,
  keys: CLAUDE_KEYS,
  cloudSwitches: ['CLAUDE_CODE_USE_BEDROCK', 'CLAUDE_CODE_USE_VERTEX', 'CLAUDE_CODE_USE_FOUNDRY'],
  login: { command: 'claude auth login', statusArgs: ['auth', 'status'] },
  transcriptFolder: join(CONFIG_FOLDER, 'projects'),
  cacheMinutes({ variable }, env) {
    if (isSwitchedOn(env, 'DISABLE_PROMPT_CACHING')) return 0;
    return variable === 'CLAUDE_CODE_OAUTH_TOKEN' || isSwitchedOn(env, 'ENABLE_PROMPT_CACHING_1H') ? 60 : 5;
  },
  prepare,
  describe: describeClaude,
};

/** The model of a role that has none set. */
export const claudeModel = (env: HostEnvironment) => firstSet(env, 'ANTHROPIC_MODEL') ?? DEFAULT_CLAUDE_MODEL;

const UNATTENDED = {
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  DISABLE_TELEMETRY: '1',
  DISABLE_AUTOUPDATER: '1',
  // A background task would keep the process alive after its result.
  CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
  // Through its memory a worker could leave instructions for its reviewer.
  CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
  // Ralph commits, and a git status in the system prompt would spoil the cache after every commit.
  CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS: '1',
  CLAUDE_CODE_DISABLE_BUNDLED_SKILLS: '1',
  // Otherwise Claude stops retrying Opus after three overloads, so that a person can choose another model.
  IS_SANDBOX: '1',
};

async function prepare(host: AgentHost): Promise<CommandFor> {
  const { config, launcher, log } = host;
  const needsShell = config.agent === 'claude' && settingsOf('worker', config).tools.some((tool) => /^Bash/.test(tool));
  if (launcher.sandbox === 'container' && needsShell) {
    const { code } = await probe(host, { shell: 'command -v bash || command -v zsh || exit 3' });
    if (code === 3) {
      throw new UserError(
        `Claude runs commands with bash, which ${config.container_image ?? ''} does not have. Set container_image to an image that has bash.`,
      );
    }
  }

  const warned = new Set<string>();
  function warnOnce(warning: string): void {
    if (!warned.has(warning)) log.warn(warning);
    warned.add(warning);
  }
  return (invocation) => commandFor(invocation, host, warnOnce);
}

async function commandFor(
  invocation: CliInvocation,
  host: AgentHost,
  warn: (text: string) => void,
): Promise<CliCommand> {
  const { call, access, continues, knowledge } = invocation;
  const folder = join(invocation.scratch, CONFIG_FOLDER);
  const { hasSkills, systemPromptFile } = await fillConfigFolder(folder, invocation, host);
  const { mayEdit } = ROLES[call.role];
  const servers = mayEdit ? knowledge.mcpServers : {};
  const serversFile = join(folder, 'mcp.json');
  await writeNew(serversFile, JSON.stringify({ mcpServers: withoutModelKeys(servers) }), 0o600);

  const effort = host.config.reasoning_effort;
  const options = {
    '--mcp-config': serversFile,
    '--input-format': 'stream-json',
    '--output-format': 'stream-json',
    // With nobody to ask, whatever is not approved is denied. Unlike `dontAsk`, `default` asks the hooks first.
    '--permission-mode': mayEdit ? 'default' : 'dontAsk',
    // The repository's settings can run hooks and redirect the key, and an agent can write them.
    '--setting-sources': 'user',
    '--model': invocation.model ?? claudeModel(host.env),
    '--effort': effort === 'minimal' ? 'low' : effort,
    '--max-turns': invocation.maxTurns,
    '--max-budget-usd': Math.max(call.budgetUsd, 0.0001).toFixed(4),
    '--json-schema': call.answerSchema && JSON.stringify(call.answerSchema),
    '--system-prompt-file': systemPromptFile,
    '--resume': continues?.id,
  };
  const args = [
    ...['--print', '--verbose', '--strict-mcp-config'],
    ...(hasSkills ? [] : ['--disable-slash-commands']),
    ...(call.conversation ? [] : ['--no-session-persistence']),
    // With no proxy to count them, only the partial messages tell a response's output tokens before the call ends.
    ...(access.kind === 'proxy' ? [] : ['--include-partial-messages']),
    ...toolArgs(invocation, host, hasSkills, Object.keys(servers)),
    ...Object.entries(options).flatMap(([name, value]) => (value === undefined ? [] : [name, String(value)])),
    ...invocation.extraArgs,
  ];

  const { env, mounts } = await connection(access, folder, host);
  return {
    args,
    input: `${JSON.stringify({ type: 'user', message: { role: 'user', content: contentOf(invocation) } })}\n`,
    env: { ...UNATTENDED, ...commandTimeouts(host), ...env, CLAUDE_CONFIG_DIR: folder },
    mounts,
    reaches: claudeAddresses(access, host.env),
    transcript: new ClaudeTranscript((started) => missingTools(invocation, host, started).forEach(warn)),
  };
}

/** Claude runs a `/command` and attaches each `@path`, wherever it is, but only in a message's last block. */
function contentOf({ call, continues }: CliInvocation): object[] {
  const text = (words: string) => ({ type: 'text', text: words });
  const images = (continues ? [] : (call.images ?? [])).map(({ type, bytes }) => ({
    type: 'image',
    source: { type: 'base64', media_type: type, data: Buffer.from(bytes).toString('base64') },
  }));
  return [text(continues?.followUp ?? call.prompt), ...images, text('Begin.')];
}

/** A worker must be able to run the checks. Claude would end a command after 2 minutes, or 10 if asked. */
function commandTimeouts({ config, env }: AgentHost) {
  const ms = Math.ceil(Math.max(config.check_timeout_minutes, 2) * MINUTE);
  return {
    BASH_DEFAULT_TIMEOUT_MS: firstSet(env, 'BASH_DEFAULT_TIMEOUT_MS') ?? String(ms),
    BASH_MAX_TIMEOUT_MS: firstSet(env, 'BASH_MAX_TIMEOUT_MS') ?? String(Math.max(ms, 10 * MINUTE)),
  };
}

/** A server is Claude's child, and would inherit the means to call the model. */
function withoutModelKeys(servers: McpServers): McpServers {
  return Object.fromEntries(
    Object.entries(servers).map(([name, server]) => [
      name,
      'command' in server ? { ...server, env: { ...BLANK_KEYS, ...server.env } } : server,
    ]),
  );
}
