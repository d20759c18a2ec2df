/** The repository on GitHub that `origin` names, and the user's token for it. */
import { UserError } from '../../../errors.js';
import { findProgram, trustedPath } from '../../../process/programs.js';
import { runTool } from '../../../process/short-command.js';
import type { RunLocation } from '../../runs/run-location.js';

export interface Origin {
  serverUrl: string;
  apiUrl: string;
  /** `owner/name` */
  repository: string;
  token: string;
}

const GH_ANSWER_MS = 30_000;
const HOSTED_BY_GITHUB = /^(github\.com|.+\.ghe\.com)$/;

export async function originOf(location: RunLocation): Promise<Origin> {
  const { stdout } = await location.repository.git.attempt(['config', '--get', 'remote.origin.url']);
  const server = parseRemoteUrl(stdout.trim(), location.env);
  return { ...server, token: await tokenFor(new URL(server.serverUrl).hostname, location) };
}

export function parseRemoteUrl(remoteUrl: string, env: RunLocation['env']): Omit<Origin, 'token'> {
  // git@host:owner/name is ssh://git@host/owner/name.
  const asUrl = remoteUrl.includes('://') ? remoteUrl : `ssh://${remoteUrl.replace(':', '/')}`;
  const url = URL.canParse(asUrl) ? new URL(asUrl) : undefined;
  const repository = /([^/]+\/[^/]+?)(\.git)?\/?$/.exec(url?.pathname ?? '')?.[1];
  const host = url?.hostname.replace(/^(ssh|www)\.(?=github\.com$)/, '');
  const named = url?.protocol.startsWith('http') && host === url.hostname ? url.origin : `https://${host ?? ''}`;
  const serverUrl = (env.GITHUB_SERVER_URL || named).replace(/\/$/, '');
  if (!repository || !URL.canParse(serverUrl)) {
    throw new UserError(
      '--issue needs a remote named origin that is on GitHub. Add it with `git remote add origin URL`.',
    );
  }
  const { hostname } = new URL(serverUrl);
  const usual = HOSTED_BY_GITHUB.test(hostname) ? `https://api.${hostname}` : `${serverUrl}/api/v3`;
  return { serverUrl, apiUrl: (env.GITHUB_API_URL || usual).replace(/\/$/, ''), repository };
}

async function tokenFor(host: string, { env, repository }: RunLocation): Promise<string> {
  // An origin may be on anybody's server, and a token for GitHub must not be sent there.
  const isGitHub = HOSTED_BY_GITHUB.test(host) || Boolean(env.GITHUB_SERVER_URL || env.GITHUB_API_URL);
  const given = env.GH_TOKEN?.trim() || env.GITHUB_TOKEN?.trim();
  if (given && isGitHub) return given;

  const gh = findProgram('gh', trustedPath(env, [repository.root]));
  const answer = gh ? await runTool(gh, ['auth', 'token', '--hostname', host], env, GH_ANSWER_MS) : undefined;
  if (answer?.ok && answer.output.trim()) return answer.output.trim();

  const variables = isGitHub ? 'GH_TOKEN' : 'GH_TOKEN and, if that is a GitHub server, GITHUB_SERVER_URL';
  throw new UserError(`--issue needs a token for ${host}. Run \`gh auth login\`, or set ${variables}.`);
}
