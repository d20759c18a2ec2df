/** How Claude gets to its model: through the key proxy, with a cloud provider's credentials, or with the user's login. */
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { firstSet, pickVariables } from '../../process/environment.js';
import type { AgentHost } from '../backend.js';
import { CUSTOM_HEADERS, gatewayHeaders } from '../proxy/gateway-headers.js';
import { parseObject } from '../text/json.js';
import type { Access, CliCommand, KeySource } from '../vendor/cli.js';
import { loginMounts, userHome } from '../vendor/credential.js';
import { writeNew } from '../write-new.js';

type Connection = Pick<CliCommand, 'env' | 'mounts'>;

export const CLAUDE_KEYS: KeySource[] = [
  { setting: 'anthropic_api_key', variable: 'ANTHROPIC_API_KEY', header: 'x-api-key' },
  { variable: 'ANTHROPIC_AUTH_TOKEN', header: 'authorization' },
  { setting: 'claude_code_oauth_token', variable: 'CLAUDE_CODE_OAUTH_TOKEN', header: 'authorization' },
];

export const BLANK_KEYS = Object.fromEntries(CLAUDE_KEYS.map(({ variable }) => [variable, '']));

/** What the user's own Claude would later run or obey, outside any sandbox. */
const CUSTOMISATIONS = ['settings.json', 'CLAUDE.md', 'agents', 'commands', 'hooks', 'plugins', 'rules', 'skills'];

/** Switches for a gateway that signs requests itself. Their names look secret, so they are otherwise withheld. */
const SKIPS_AUTH = /^CLAUDE_CODE_SKIP_\w+_AUTH$/;

export async function connection(access: Access, configFolder: string, host: AgentHost): Promise<Connection> {
  const headers = access.kind === 'proxy' ? gatewayHeaders(host.env).others : host.env[CUSTOM_HEADERS];
  const env = { ...pickVariables(host.env, (name) => SKIPS_AUTH.test(name)), [CUSTOM_HEADERS]: headers ?? '' };
  switch (access.kind) {
    case 'cloud':
      return { env, mounts: {} };
    case 'login': {
      const login = await ownLogin(configFolder, host);
      return { env: { ...env, ...login.env }, mounts: login.mounts };
    }
    case 'proxy': {
      // A key that pass_env lets through would be preferred to the placeholder.
      const proxied = { ANTHROPIC_BASE_URL: access.url, [access.variable]: access.placeholder };
      return { env: { ...env, ...BLANK_KEYS, ...proxied }, mounts: {} };
    }
  }
}

/** Only the login comes from the user's folder. Their settings are not loaded, and no transcript is left there. */
async function ownLogin(configFolder: string, host: AgentHost): Promise<Connection> {
  const home = userHome(host.env);
  const chosen = firstSet(host.env, 'CLAUDE_CONFIG_DIR');
  const usersFolder = chosen ?? join(home, '.claude');

  // A Console login keeps its key here, and a subscription the name of its account.
  const profile = await readFile(join(chosen ?? home, '.claude.json'), 'utf8').catch(() => '');
  const { primaryApiKey, oauthAccount } = parseObject(profile) ?? {};
  await writeNew(join(configFolder, '.claude.json'), JSON.stringify({ primaryApiKey, oauthAccount }), 0o600);

  // On macOS any folder here renames the keychain entry, so the usual one is named by an empty value.
  if (!chosen && host.launcher.home === home && host.launcher.sandbox === 'none') {
    return { env: { HOME: home, CLAUDE_SECURESTORAGE_CONFIG_DIR: '' }, mounts: {} };
  }
  const { readable = [], writable } = loginMounts(usersFolder, host);
  const customisations = CUSTOMISATIONS.map((name) => join(usersFolder, name));
  return {
    env: { CLAUDE_SECURESTORAGE_CONFIG_DIR: usersFolder },
    mounts: { readable: [...readable, ...customisations], writable },
  };
}
