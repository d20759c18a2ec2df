import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { stringify } from 'smol-toml';
import { z } from 'zod';
import { deniesWebTools } from '../../config/config.js';
import { firstSet } from '../../process/environment.js';
import { webAddress } from '../../process/network/job-proxy.js';
import type { AgentHost } from '../backend.js';
import { missingKey } from './access.js';
import type { Preset, PresetCall, Report } from './preset.js';

const KEYS = ['GEMINI_API_KEY', 'GOOGLE_API_KEY'];
const BASE_URL = 'GOOGLE_GEMINI_BASE_URL';
const READING_TOOLS = ['read_file', 'read_many_files', 'list_directory', 'glob', 'grep_search'];
/** Google's servers run these tools, which `allowed_hosts` would not see. */
const WEB_TOOLS = ['google_web_search', 'web_fetch'];

const Event = z.discriminatedUnion('type', [
  z.object({ type: z.literal('message'), role: z.literal('assistant'), content: z.string() }),
  z.object({ type: z.literal('tool_use'), tool_name: z.string(), parameters: z.looseObject({}).catch({}) }),
  z.object({ type: z.literal('error'), severity: z.literal('error'), message: z.string() }),
  z.object({
    type: z.literal('result'),
    status: z.string(),
    error: z.object({ message: z.string() }).optional(),
    stats: z.object({ total_tokens: z.number().nonnegative() }).optional(),
  }),
]);

export const gemini: Preset = {
  name: 'gemini',
  npm: { name: '@google/gemini-cli', version: '0.72.0', nativePaths: () => ['@google/gemini-cli/bundle/gemini.js'] },

  accessTo(_model, host) {
    const from = KEYS.find((name) => firstSet(host.env, name));
    const key = firstSet(host.env, ...KEYS);
    if (!from || !key) throw missingKey('gemini', 'GEMINI_API_KEY', host);
    const baseUrl = firstSet(host.env, BASE_URL);
    return {
      from,
      env: { GEMINI_API_KEY: key, ...(baseUrl && { [BASE_URL]: baseUrl }) },
      reaches: [webAddress(BASE_URL, baseUrl ?? 'https://generativelanguage.googleapis.com')],
    };
  },

  async commandFor(invocation, host) {
    const { call, model, home, imageFiles: images, instructions } = invocation;
    const own = join(home, '.gemini');
    await mkdir(join(own, 'policies'), { recursive: true });
    await writeFile(join(own, 'settings.json'), JSON.stringify(settings(invocation)));
    await writeFile(join(own, 'policies', 'ralph.toml'), stringify({ rule: rules(invocation, host) }));
    if (instructions) await writeFile(join(own, 'GEMINI.md'), instructions);

    return {
      args: ['--output-format', 'stream-json', ...(model ? [`--model=${model}`] : [])],
      // Attaching a file with `@` would also put a space before every other `@` in the prompt.
      input: images.length > 0 ? `${call.prompt}\n\nRead the request's images:\n${images.join('\n')}` : call.prompt,
      env: {
        GEMINI_CLI_HOME: home,
        // In a folder that it does not trust, it loads no GEMINI.md, settings, hooks, skills or MCP servers.
        GEMINI_CLI_TRUST_WORKSPACE: 'false',
        GEMINI_CLI_NO_RELAUNCH: 'true',
        GEMINI_TELEMETRY_ENABLED: 'false',
        // With GITHUB_SHA set, Gemini CLI hides nearly every variable from its commands, even the job's toolchain.
        GITHUB_SHA: '',
      },
    };
  },

  read(line): Report[] {
    const event = Event.safeParse(line).data;
    switch (event?.type) {
      case undefined:
        return [];
      case 'message':
        return [{ kind: 'fragment', text: event.content }];
      case 'tool_use':
        return [{ kind: 'tool', name: event.tool_name, input: event.parameters }];
      case 'error':
        return [{ kind: 'error', message: event.message }];
      case 'result': {
        const used: Report = { kind: 'used', tokens: event.stats?.total_tokens ?? 0 };
        if (event.status === 'success') return [used];
        return [used, { kind: 'error', message: event.error?.message ?? event.status }];
      }
    }
  },
};

function settings({ call, scratch }: PresetCall) {
  return {
    // With folder trust enabled, it would refuse to run unattended in a folder that it does not trust.
    security: { auth: { selectedType: 'gemini-api-key' }, folderTrust: { enabled: false } },
    general: { enableAutoUpdate: false, enableAutoUpdateNotification: false, plan: { enabled: false } },
    privacy: { usageStatisticsEnabled: false },
    advanced: { ignoreLocalEnv: true },
    context: {
      includeDirectories: [call.tree.root, scratch],
      // With the search, `@param` in a diff would attach any file with "param" in its name.
      fileFiltering: { respectGeminiIgnore: false, enableRecursiveFileSearch: false },
    },
    tools: { shell: { enableInteractiveShell: false, inactivityTimeout: Math.ceil(call.timeoutMs / 1000) } },
  };
}

/** Rules take the place of `--yolo`, which holds only in a trusted folder. */
function rules({ mayEdit }: PresetCall, { config }: AgentHost) {
  if (!mayEdit) {
    return [
      { toolName: '*', decision: 'deny', priority: 1 },
      { toolName: READING_TOOLS, decision: 'allow', priority: 2 },
    ];
  }
  return [
    { toolName: '*', decision: 'allow', priority: 1, allowRedirection: true, allowCommandSubstitution: true },
    { toolName: ['ask_user', ...(deniesWebTools(config) ? WEB_TOOLS : [])], decision: 'deny', priority: 2 },
  ];
}
