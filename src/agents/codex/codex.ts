import { mkdir, mkdtemp, rm, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { stringify } from 'smol-toml';
import { ROLES } from '../../loop/roles/index.js';
import { firstSet } from '../../process/environment.js';
import type { AgentHost } from '../backend.js';
import { allInstructions } from '../knowledge/knowledge.js';
import { OPENAI } from '../proxy/model-api.js';
import { baseUrlOf } from '../proxy/route.js';
import { strictSchema } from '../text/strict-schema.js';
import type { Cli, CliCommand, CliInvocation, CommandFor } from '../vendor/cli.js';
import { loginMounts, userHome } from '../vendor/credential.js';
import { probe } from '../vendor/probe.js';
import { describeCodex } from './activity.js';
import { configuration, PLACEHOLDER_VARIABLE, type HomeContents } from './configuration.js';
import { SKILL_FOLDERS, skillsWithinReach } from './skills.js';
import { CodexTranscript } from './transcript.js';

const HOME_FOLDER = 'codex';

export const codex: Cli = {
  name: 'codex',
  npm: { name: '@openai/codex', version: '0.177.3', nativePaths },
  api: OPENAI,
  keys: [
    { setting: 'openai_api_key', variable: 'OPENAI_API_KEY', header: 'authorization' },
    { variable: 'CODEX_API_KEY', header: 'authorization' },
  ],
  cloudSwitches: [],
  login: { command: 'codex login', statusArgs: ['login', 'status'] },
  transcriptFolder: join(HOME_FOLDER, 'sessions'),
  cacheMinutes: () => 5,
  prepare,
  describe: describeCodex,
};

/** With a login, the model is called at the first of these, and the login is renewed at the second. */
const LOGIN_ADDRESSES = [new URL('https://chatgpt.com'), new URL('https://auth.openai.com')];

const SYSTEMS: Record<string, string> = { darwin: 'apple-darwin', win32: 'pc-windows-msvc' };

function nativePaths(os: string, cpu: string): string[] {
  const target = `${cpu === 'arm64' ? 'aarch64' : 'x86_64'}-${SYSTEMS[os] ?? 'unknown-linux-musl'}`;
  return [`@openai/codex-${os}-${cpu}/vendor/${target}/bin/codex${os === 'win32' ? '.exe' : ''}`];
}

async function prepare(host: AgentHost, program: { file: string }): Promise<CommandFor> {
  // Codex's sandbox needs namespaces that it may not be able to create inside Ralph's.
  const usesOwnSandbox = host.launcher.sandbox === 'none' && (await sandboxWorks(program.file, host));
  return (invocation) => commandFor(invocation, host, usesOwnSandbox);
}

/** Where user namespaces are off, every command would fail in Codex's sandbox, and the model would be paid to find out. */
async function sandboxWorks(file: string, host: AgentHost): Promise<boolean> {
  if (process.platform !== 'linux') return true;
  const home = await mkdtemp(join(host.launcher.sharedDir, 'codex-'));
  const { code, output } = await probe(host, { file, args: ['sandbox', '--', 'true'] }, { CODEX_HOME: home });
  await rm(home, { recursive: true, force: true });
  if (code === 0 || !/bwrap|bubblewrap|namespace/i.test(output)) return true;

  const cause = output.split('\n').at(-1) ?? '';
  host.log.warn(`Codex's own sandbox cannot start here, so its commands run without it, a gate's too. ${cause}`);
  return false;
}

async function commandFor(invocation: CliInvocation, host: AgentHost, usesOwnSandbox: boolean): Promise<CliCommand> {
  const { access, call, scratch, continues } = invocation;
  const schema = call.answerSchema;
  // A home of its own, so that nothing an earlier agent wrote configures this one.
  const home = join(scratch, HOME_FOLDER);
  await mkdir(home, { recursive: true });
  const contents = await fillHome(home, invocation, host);
  await writeFile(join(home, 'config.toml'), stringify(configuration(invocation, host, contents, usesOwnSandbox)));

  const schemaFile = join(scratch, 'answer-schema.json');
  if (schema) await writeFile(schemaFile, JSON.stringify(strictSchema(schema)));

  const login = join(firstSet(host.env, 'CODEX_HOME') ?? join(userHome(host.env), '.codex'), 'auth.json');
  if (access.kind === 'login') await symlink(login, join(home, 'auth.json'));

  return {
    args: [
      'exec',
      // `--image` takes many values, so another option must follow it.
      ...(continues ? [] : invocation.imageFiles.flatMap((file) => ['--image', file])),
      ...['--json', '--skip-git-repo-check'],
      ...(contents.hasRules ? [] : ['--ignore-rules']),
      ...(call.conversation ? [] : ['--ephemeral']),
      ...(schema ? ['--output-schema', schemaFile] : []),
      ...invocation.extraArgs,
      ...(continues ? ['resume', continues.id] : []),
      '-',
    ],
    input: continues?.followUp ?? call.prompt,
    env: { CODEX_HOME: home, ...(access.kind === 'proxy' && { [PLACEHOLDER_VARIABLE]: access.placeholder }) },
    mounts: access.kind === 'login' ? loginMounts(login, host) : {},
    reaches: access.kind === 'proxy' ? [new URL(access.url)] : [baseUrlOf(OPENAI, host.env), ...LOGIN_ADDRESSES],
    transcript: new CodexTranscript(schema !== undefined),
  };
}

/** Only the worker gets skills, subagents and rules. A rule can also let a command out of a gate's read-only sandbox. */
async function fillHome(
  home: string,
  { call, knowledge, scratch }: CliInvocation,
  { launcher }: AgentHost,
): Promise<HomeContents> {
  const copy = async (folder: string, name: string) =>
    ROLES[call.role].mayEdit && (await knowledge.copyFolder(folder, join(home, name)));
  const copied: boolean[] = [];
  for (const folder of SKILL_FOLDERS) copied.push(await copy(folder, 'skills'));
  return {
    instructions: await allInstructions(knowledge, call.changedPaths ?? [], scratch),
    hasSkills: copied.includes(true),
    hasSubagents: await copy('.codex/agents', 'agents'),
    hasRules: await copy('.codex/rules', 'rules'),
    otherSkills: await skillsWithinReach(call.tree, [launcher.home]),
  };
}
