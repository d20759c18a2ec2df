/** What a job has in hand for one issue before it has touched the checkout. */
import { join } from 'node:path';
import { resolveSettings } from '../config/resolve.js';
import { NAMES_NOT_IN_FILE, type Settings } from '../config/settings.js';
import { UserError } from '../config/user-error.js';
import { readCi } from '../github/ci.js';
import { connect, defaultBranchOf, type GitHub } from '../github/client.js';
import { Conversation } from '../github/conversation.js';
import { People } from '../github/people.js';
import { IssueSource } from '../github/source.js';
import type { RunCommand } from '../process/short-command.js';
import { startSpawner } from '../process/spawner.js';
import { FolderStore } from '../store/store.js';
import { ownFile } from '../wiring/own-files.js';
import { placeOf, type Place, type Runner } from './runner.js';

export interface Connection {
  runner: Runner;
  place: Place;
  /** Only those that decide whether Ralph starts. A mistake in any other is reported on the issue. */
  settings: Settings;
  token: string;
  github: GitHub;
  people: People;
}

export interface Desk extends Connection {
  issue: number;
  /** Private to this job, and out of every child's reach. */
  dir: string;
  defaultBranch: string;
  baseBranch: string;
  conversation: Conversation;
  source: IssueSource;
  store: FolderStore;
  runCommand: RunCommand;
}

export async function openConnection(runner: Runner): Promise<Connection> {
  const layers = runner.layers.map(({ values }) => ({
    values: Object.fromEntries(NAMES_NOT_IN_FILE.map((name) => [name, values[name]])),
  }));
  const settings = resolveSettings(...layers);
  const token = settings.github_token;
  if (!token)
    throw new UserError("github_token is empty. Leave it out to use the job's own token, or check the secret's name.");

  const place = placeOf(runner.env);
  const github = await connect({ ...place, ...runner, token });
  return { runner, place, settings, token, github, people: new People(github, settings.allowed_bots, runner.log) };
}

export async function openDesk(
  connection: Connection,
  issue: number,
  dir: string,
  dispatchedAt: number,
): Promise<Desk> {
  const { runner, place, settings, github, people } = connection;
  const { sanitiser, log } = runner;
  // First, so that it is up by the time that the issue has been read.
  const runCommand = startSpawner(ownFile('spawner.js'), runner.env);
  const defaultBranch = runner.payload.repository?.default_branch ?? (await defaultBranchOf(github));
  const baseBranch = settings.base_branch ?? defaultBranch;

  const store = new FolderStore({ dir: join(dir, 'context'), durable: false, sanitiser, log });
  const conversation = new Conversation(github, issue);
  const source = new IssueSource({
    conversation,
    people,
    words: settings,
    notes: store.notes,
    sanitiser,
    dispatchedAt,
    readCi: (commit) => readCi({ github, baseBranch, ownWorkflow: place.workflow, sanitiser }, commit),
  });
  return { ...connection, issue, dir, defaultBranch, baseBranch, conversation, source, store, runCommand };
}
