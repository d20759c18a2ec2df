/** Finds and opens the newest context artifact that can be trusted. */
import { createHash } from 'node:crypto';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, UserError } from '../../errors.js';
import { Halt } from '../../loop/halt.js';
import type { Log } from '../../loop/ports/log.js';
import type { GitHub } from '../client.js';
import { originOfRun } from '../read/workflow-run.js';
import { hasStatus } from '../requests/status.js';
import type { ArtifactLibrary } from './library.js';
import { artifactNames } from './names.js';

const MAX_ARTIFACT_BYTES = 50 * 1024 * 1024;
const MAX_TRIED = 20;

/** Events whose workflow is the repository's own. A push or pull request runs code that a worker may have written. */
const TRUSTED_EVENTS = [
  'issues',
  'issue_comment',
  'pull_request_review',
  'pull_request_review_comment',
  'workflow_dispatch',
  'workflow_run',
  'repository_dispatch',
  'schedule',
];

export interface RestoreOptions<Context> {
  github: GitHub;
  library: ArtifactLibrary;
  token: string;
  issue: number;
  /** Ralph's workflow, if that is known. */
  workflow: string | undefined;
  /** The last artifact that the ledger names. An older one would bring back feedback that no longer holds. */
  notBefore: number | undefined;
  scratchDir: string;
  log: Log;
  /** Throws if the zip is of no use, and a UserError if the run must not go on without it. */
  open: (zip: Buffer) => Context;
}

type Artifact = Awaited<ReturnType<GitHub['api']['actions']['getArtifact']>>['data'];

export async function restoreArtifact<Context>(options: RestoreOptions<Context>) {
  const { log } = options;
  const candidates = await candidatesOf(options);
  if (!candidates) {
    log.warn('Cannot look for earlier context: give the job `actions: read`. Going on from the branch.');
    return undefined;
  }
  for (const artifact of candidates.slice(0, MAX_TRIED)) {
    if (!(await isTrusted(options, artifact))) continue;
    try {
      const context = options.open(await downloadWithinLimit(options, artifact));
      log.say('ralph', `Restored the context from artifact ${artifact.id}`);
      return { id: artifact.id, context };
    } catch (error) {
      if (error instanceof UserError || error instanceof Halt) throw error;
      log.warn(`Could not restore artifact ${artifact.id}: ${messageOf(error)}`);
    }
  }
  log.say('ralph', 'No previous context artifact found');
  return undefined;
}

/** Newest first. Undefined if the token may not list artifacts. */
async function candidatesOf({
  github,
  issue,
  notBefore = 0,
}: RestoreOptions<unknown>): Promise<Artifact[] | undefined> {
  const { api, repo } = github;
  const found: Artifact[] = [];
  try {
    for (const name of Object.values(artifactNames(issue))) {
      found.push(...(await api.paginate(api.actions.listArtifactsForRepo, { ...repo, name, per_page: 100 })));
    }
  } catch (error) {
    if (hasStatus(error, 403)) return undefined;
    throw error;
  }
  const isOwn = ({ workflow_run: run }: Artifact) => run?.repository_id && run.head_repository_id === run.repository_id;
  return found
    .filter((artifact) => !artifact.expired && artifact.id >= notBefore && isOwn(artifact))
    .sort((a, b) => (b.created_at ?? '').localeCompare(a.created_at ?? '') || b.id - a.id);
}

/** Throws if GitHub does not answer. A run that went on without a good artifact would upload a newer, emptier one. */
async function isTrusted({ github, workflow, log }: RestoreOptions<unknown>, artifact: Artifact): Promise<boolean> {
  const origin = await originOfRun(github, artifact.workflow_run?.id ?? 0);
  if (!origin) return false;
  const { path, event } = origin;
  if (TRUSTED_EVENTS.includes(event) && path === (workflow ?? path)) return true;
  log.say('ralph', `Ignoring artifact ${artifact.id}, which comes from ${path} on ${event}`);
  return false;
}

/** The artifact library has a client of its own, which gives up at a rate limit, so the download is tried twice. */
async function downloadWithinLimit(options: RestoreOptions<unknown>, artifact: Artifact): Promise<Buffer> {
  const unlessLimited = (error: unknown) => {
    if (!/rate limit/i.test(messageOf(error))) throw error;
    return undefined;
  };
  const first = await download(options, artifact).catch(unlessLimited);
  if (first) return first;
  // The answer is not needed: this request goes through Ralph's client, which waits until the rate limit has passed.
  await originOfRun(options.github, artifact.workflow_run?.id ?? 0);
  const second = await download(options, artifact).catch(unlessLimited);
  if (second) return second;
  throw new Halt(options.github.waits.outcomeAtRateLimit(undefined, `downloading artifact ${artifact.id}`));
}

async function download({ github, library, token, scratchDir }: RestoreOptions<unknown>, artifact: Artifact) {
  if (artifact.size_in_bytes > MAX_ARTIFACT_BYTES) throw new Error(`it is larger than ${MAX_ARTIFACT_BYTES} bytes`);
  const path = mkdtempSync(join(scratchDir, 'artifact-'));
  try {
    const { owner: repositoryOwner, repo: repositoryName } = github.repo;
    const findBy = { token, repositoryOwner, repositoryName, workflowRunId: artifact.workflow_run?.id ?? 0 };
    // The library would extract any number of files before it compares the digest.
    await library.call('downloadArtifact', artifact.id, { path, findBy, skipDecompress: true });
    const zip = readFileSync(join(path, readdirSync(path)[0] ?? ''));
    const digest = `sha256:${createHash('sha256').update(zip).digest('hex')}`;
    if (artifact.digest && artifact.digest !== digest) throw new Error('its digest does not match');
    return zip;
  } finally {
    rmSync(path, { recursive: true, force: true });
  }
}
