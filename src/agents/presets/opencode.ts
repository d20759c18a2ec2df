import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import type { AgentHost } from '../backend.js';
import { count } from '../text/fields.js';
import { chooseProvider } from './opencode-providers.js';
import type { Preset, PresetCall, Report } from './preset.js';

/** OpenCode finds its settings, logins, programs and state by these alone. */
const FOLDER_VARIABLES = ['XDG_CONFIG_HOME', 'XDG_DATA_HOME', 'XDG_CACHE_HOME', 'XDG_STATE_HOME'];
const DISABLED = ['PROJECT_CONFIG', 'CLAUDE_CODE', 'EXTERNAL_SKILLS', 'AUTOUPDATE', 'MODELS_FETCH', 'LSP_DOWNLOAD'];
/** Without this lock file in its settings folder, OpenCode installs the package from npm on every start. */
const NOTHING_TO_INSTALL = { packages: { '': { dependencies: { '@opencode-ai/plugin': '*' } } } };

const Event = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), part: z.object({ text: z.string() }) }),
  z.object({
    type: z.literal('tool_use'),
    part: z.object({ tool: z.string(), state: z.object({ input: z.looseObject({}).catch({}) }) }),
  }),
  z.object({ type: z.literal('step_finish'), part: z.object({ cost: count, tokens: z.object({ total: count }) }) }),
  z.object({
    type: z.literal('error'),
    error: z
      .object({ data: z.object({ message: z.string(), statusCode: z.number().optional() }) })
      .catch({ data: { message: 'an error with no message' } }),
  }),
]);

export const opencode: Preset = {
  name: 'opencode',
  npm: { name: 'opencode-ai', version: '1.19.5', nativePaths },

  accessTo: (model, host) => chooseProvider(model, host).access,

  async commandFor(invocation, host) {
    const { call, home, mayEdit, imageFiles } = invocation;
    const { id, model, baseUrl, access } = chooseProvider(invocation.model, host);
    const settings = {
      // With any other provider enabled, it could fall back on a free model and send the code there.
      enabled_providers: [id],
      // A model that is newer than the program's own list is refused unless it is named here.
      provider: { [id]: { options: { baseURL: baseUrl }, models: model && { [model.slice(id.length + 1)]: {} } } },
      shell: await writeShell(home, Object.keys(access.env)),
      share: 'disabled',
      snapshot: false,
    };
    const own = join(home, 'XDG_CONFIG_HOME', 'opencode');
    await mkdir(join(own, 'node_modules'), { recursive: true });
    await writeFile(join(own, 'package-lock.json'), JSON.stringify(NOTHING_TO_INSTALL));
    await writeFile(join(own, 'opencode.json'), JSON.stringify(settings));

    // No switch stops it from running the plugins of the folder that it starts in, or from reading the AGENTS.md files
    // below that. So a gate starts outside the checkout, in the one folder above which it looks for nothing.
    const folder = mayEdit ? call.tree.cwd : own;
    const projectPathNote = `The project is in ${call.tree.cwd}, not in your working directory. Give every tool an absolute path.`;
    const instructions = [...(mayEdit ? [] : [projectPathNote]), invocation.instructions].join('\n\n').trim();
    if (instructions) await writeFile(join(own, 'AGENTS.md'), instructions);

    return {
      args: [
        // Without `--title`, OpenCode pays a model to write one.
        ...['run', '--format=json', '--auto', '--pure', '--title=Ralph', `--dir=${folder}`],
        ...(model ? [`--model=${model}`] : []),
        ...imageFiles.map((file) => `--file=${file}`),
      ],
      input: call.prompt,
      env: {
        ...Object.fromEntries(FOLDER_VARIABLES.map((name) => [name, join(home, name)])),
        ...Object.fromEntries(DISABLED.map((name) => [`OPENCODE_DISABLE_${name}`, 'true'])),
        // The only way to keep it from loading ~/.opencode, short of another HOME for its commands too.
        OPENCODE_TEST_HOME: home,
        OPENCODE_PERMISSION: JSON.stringify(permissions(invocation, host)),
        OPENCODE_EXPERIMENTAL_BASH_DEFAULT_TIMEOUT_MS: String(Math.ceil(call.timeoutMs)),
      },
    };
  },

  read(line): Report[] {
    const event = Event.safeParse(line).data;
    switch (event?.type) {
      case undefined:
        return [];
      case 'text':
        return [{ kind: 'message', text: event.part.text }];
      case 'tool_use':
        return [{ kind: 'tool', name: event.part.tool, input: event.part.state.input }];
      case 'step_finish':
        return [{ kind: 'used', tokens: event.part.tokens.total, costUsd: event.part.cost }];
      case 'error':
        return [{ kind: 'error', message: event.error.data.message, status: event.error.data.statusCode }];
    }
  },
};

/** The baseline build comes first, since the other needs a processor with AVX2. */
function nativePaths(os: string, cpu: string): string[] {
  const [system, file] = os === 'win32' ? ['windows', 'opencode.exe'] : [os, 'opencode'];
  return ['-baseline', '', '-baseline-musl', '-musl'].map((build) => `opencode-${system}-${cpu}${build}/bin/${file}`);
}

/** A shell without the key, in which the project's tools find their own settings and caches in HOME again. */
async function writeShell(home: string, secretNames: string[]): Promise<string | undefined> {
  if (process.platform === 'win32') return undefined;
  const file = join(home, 'bash');
  const unset = `unset ${[...FOLDER_VARIABLES, ...secretNames].join(' ')}`;
  await writeFile(file, `#!/bin/sh\n${unset}\nexec "$(command -v bash || echo sh)" "$@"\n`, { mode: 0o755 });
  return file;
}

function permissions({ mayEdit }: PresetCall, { config }: AgentHost) {
  if (!mayEdit) return { '*': 'deny', read: 'allow', glob: 'allow', grep: 'allow', external_directory: 'allow' };
  if (config.withoutWebTools) return { websearch: 'deny', webfetch: 'deny' };
  // A vendor's servers do the search, which `allowed_hosts` would not see.
  return config.allowed_hosts ? { websearch: 'deny' } : {};
}
