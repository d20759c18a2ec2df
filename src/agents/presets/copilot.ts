import { join } from 'node:path';
import { z } from 'zod';
import { deniesWebTools } from '../../config/config.js';
import { UserError } from '../../errors.js';
import { firstSet, pickVariables } from '../../process/environment.js';
import { webAddress } from '../../process/network/job-proxy.js';
import { missingKey } from './access.js';
import type { ModelAccess, Preset, Report } from './preset.js';

/** The program would also take GH_TOKEN or GITHUB_TOKEN, but those are Ralph's. */
const TOKEN = 'COPILOT_GITHUB_TOKEN';
const BASE_URL = 'COPILOT_PROVIDER_BASE_URL';
const PROVIDER_KEYS = ['COPILOT_PROVIDER_BEARER_TOKEN', 'COPILOT_PROVIDER_API_KEY'];
/** The first checks the token, and names which of the others serves its plan. */
const GITHUB_ADDRESSES = [
  'api.github.com',
  ...['api', 'api.individual', 'api.business', 'api.enterprise'].map((name) => `${name}.githubcopilot.com`),
].map((host) => new URL(`https://${host}`));
/** The search is called `rg` for some models. */
const READING_TOOLS = ['view', 'glob', 'grep', 'rg'];
/** These offer the working tree's skills and custom agents, even in a folder that it does not trust. */
const TOOLS_FROM_TREE = ['skill', 'task'];

const Event = z.discriminatedUnion('type', [
  z.object({ type: z.literal('assistant.message'), data: z.object({ content: z.string().min(1) }) }),
  z.object({
    type: z.literal('tool.execution_start'),
    data: z.object({ toolName: z.string(), arguments: z.looseObject({}).catch({}) }),
  }),
  z.object({
    type: z.literal('session.error'),
    data: z.object({ message: z.string(), statusCode: z.number().optional().catch(undefined) }),
  }),
]);

export const copilot: Preset = {
  name: 'copilot',
  npm: {
    name: '@github/copilot',
    version: '1.0.102',
    nativePaths: (os, cpu) => [`@github/copilot-${os}-${cpu}/copilot${os === 'win32' ? '.exe' : ''}`],
  },

  accessTo(model, host): ModelAccess {
    const baseUrl = firstSet(host.env, BASE_URL);
    if (!baseUrl) {
      const token = firstSet(host.env, TOKEN);
      if (!token) throw missingKey('copilot', `${TOKEN}, or ${BASE_URL} and COPILOT_PROVIDER_API_KEY,`, host);
      return { from: TOKEN, env: { [TOKEN]: token }, reaches: GITHUB_ADDRESSES };
    }
    if (!model && !firstSet(host.env, 'COPILOT_MODEL', 'COPILOT_PROVIDER_MODEL_ID')) {
      throw new UserError(`With ${BASE_URL}, copilot needs a model. Set COPILOT_MODEL, or each role's model.`);
    }
    const provider = pickVariables(host.env, (name, value) => /^COPILOT_(PROVIDER_|MODEL$)/.test(name) && value !== '');
    return {
      from: PROVIDER_KEYS.find((name) => name in provider) ?? BASE_URL,
      env: { ...provider, COPILOT_OFFLINE: 'true' },
      reaches: [webAddress(BASE_URL, baseUrl)],
    };
  },

  commandFor({ call, model, home, mayEdit, imageFiles, instructions }, { config }) {
    // GitHub's servers do the search, which `allowed_hosts` would not see.
    const excluded = [...TOOLS_FROM_TREE, ...(deniesWebTools(config) ? ['web_search'] : [])];
    if (config.withoutWebTools) excluded.push('web_fetch');
    return Promise.resolve({
      args: [
        ...['--output-format=json', '--stream=off', '--no-ask-user', '--allow-all-tools', '--allow-all-paths'],
        ...['--no-auto-update', '--disable-client-telemetry', '--no-remote-export', '--disable-builtin-mcps'],
        '--no-custom-instructions',
        `--secret-env-vars=${[TOKEN, ...PROVIDER_KEYS, 'COPILOT_PROVIDER_HEADERS'].join(',')}`,
        ...(mayEdit
          ? ['--allow-all-urls', `--excluded-tools=${excluded.join(',')}`]
          : [`--available-tools=${READING_TOOLS.join(',')}`]),
        ...(model ? [`--model=${model}`] : []),
        ...imageFiles.map((file) => `--attachment=${file}`),
      ],
      // `--no-custom-instructions` also shuts out any file of Ralph's own.
      input: instructions ? `${call.prompt}\n\n## The repository's instructions\n\n${instructions}` : call.prompt,
      env: {
        COPILOT_HOME: home,
        // Copilot unpacks its own code into its cache, and runs it from there.
        COPILOT_CACHE_HOME: join(home, 'cache'),
        COPILOT_PKG_CACHE_HOME: join(home, 'cache'),
        // "true" would also trust the folder, and load its hooks and MCP servers.
        COPILOT_ALLOW_ALL: 'false',
      },
    });
  },

  read(line): Report[] {
    // A subagent's words and errors go to the main agent, not to Ralph.
    const event = line.agentId ? undefined : Event.safeParse(line).data;
    switch (event?.type) {
      case undefined:
        return [];
      case 'assistant.message':
        return [{ kind: 'message', text: event.data.content }];
      case 'tool.execution_start':
        return [{ kind: 'tool', name: event.data.toolName, input: event.data.arguments }];
      case 'session.error':
        return [{ kind: 'error', message: event.data.message, status: event.data.statusCode }];
    }
  },
};
