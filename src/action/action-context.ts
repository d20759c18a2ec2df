/** What a job knows before it has an issue: its event, inputs, folders, log and GitHub client. */
import * as core from '@actions/core';
import { context } from '@actions/github';
import { defaults } from '@actions/github/lib/utils';
import { z } from 'zod';
import { resolveSettings, type Layer } from '../config/resolve.js';
import { NAMES_IN_FILE, NAMES_NOT_IN_FILE, SETTING_NAMES, type Settings } from '../config/settings.js';
import { UserError } from '../errors.js';
import { connect, type Fetch, type GitHub, defaultBranchOf } from '../github/client.js';
import { People } from '../github/read/people.js';
import { deadlineOf } from '../loop/spend/limits.js';
import type { HostEnvironment } from '../process/launcher.js';
import type { SteerableLog } from '../report/log/log.js';
import type { Sanitiser } from '../text/sanitiser.js';
import { configOf } from '../wiring/configure.js';
import type { Payload } from './intake/trigger.js';
import type { JobLog } from './runner/job-log.js';

export interface ActionContext {
  env: HostEnvironment;
  payload: Payload;
  startedAt: number;
  /** The dispatch's inputs, then the step's, not yet validated. */
  inputs: Layer[];
  /** Only the settings that decide whether Ralph starts. A mistake in any other is reported on the issue. */
  settings: Settings;

  serverUrl: string;
  /** `owner/name` */
  repository: string;
  run: { id: string; attempt: number; url: string };
  /** The workflow's path in the repository and the ref that it runs from, if the runner gives them. */
  workflow: { path: string; ref: string } | undefined;
  workspace: string;
  tempDir: string;

  token: string;
  github: GitHub;
  people: People;

  log: SteerableLog;
  secrets: string[];
  sanitiser: Sanitiser;
}

const RunnerVariables = z.object({
  GITHUB_REPOSITORY: z.string(),
  GITHUB_RUN_ID: z.string(),
  GITHUB_WORKSPACE: z.string(),
  RUNNER_TEMP: z.string(),
  GITHUB_WORKFLOW_REF: z.string().default(''),
});

/** `stop` ends the client's waits for retries and rate limits. */
export async function createActionContext(
  env: HostEnvironment,
  { log, secrets, sanitiser }: JobLog,
  stop?: AbortSignal,
): Promise<ActionContext> {
  const startedAt = Date.now();
  const payload = context.payload as Payload;
  const inputs = [dispatchInputs(payload), stepInputs()];
  const settings = resolveOnly(NAMES_NOT_IN_FILE, inputs);
  const token = settings.github_token;
  if (!token) {
    throw new UserError("github_token is empty. Leave it out to use the job's own token, or check the secret's name.");
  }

  const variables = readRunnerVariables(env);
  const { repo, serverUrl, apiUrl } = context;
  const repository = `${repo.owner}/${repo.repo}`;
  const runId = variables.GITHUB_RUN_ID;

  const fetch = defaults.request?.fetch as Fetch;
  const github = await connect({ token, apiUrl, serverUrl, repository, fetch, env, log });
  github.waits.stop = stop;
  github.waits.deadline = provisionalDeadline(inputs, startedAt);

  return {
    env,
    payload,
    startedAt,
    inputs,
    settings,
    serverUrl,
    repository,
    run: { id: runId, attempt: context.runAttempt || 1, url: `${serverUrl}/${repository}/actions/runs/${runId}` },
    workflow: parseWorkflowRef(variables.GITHUB_WORKFLOW_REF),
    workspace: variables.GITHUB_WORKSPACE,
    tempDir: variables.RUNNER_TEMP,
    token,
    github,
    people: new People(github, settings.allowed_bots, log),
    log,
    secrets,
    sanitiser,
  };
}

/** The payload of a scheduled event does not describe the repository, so GitHub may have to be asked. */
export async function findDefaultBranch({ payload, github }: ActionContext): Promise<string> {
  return payload.repository?.default_branch ?? defaultBranchOf(github);
}

function stepInputs(): Layer {
  return { values: Object.fromEntries(SETTING_NAMES.map((name) => [name, core.getInput(name)])) };
}

/** A dispatched `max_iterations` outlives its run, so it goes into the state and not into the settings. */
function dispatchInputs({ inputs }: Payload): Layer {
  const names = ['issue_number', ...NAMES_IN_FILE.filter((name) => name !== 'max_iterations')];
  return { values: Object.fromEntries(names.map((name) => [name, inputs?.[name]])) };
}

/** Validates the named inputs. Every other setting has its default. */
function resolveOnly(names: string[], inputs: Layer[]): Settings {
  const pick = ({ values }: Layer) => ({ values: Object.fromEntries(names.map((name) => [name, values[name]])) });
  return resolveSettings(...inputs.map(pick));
}

/** The deadline until the base's settings are read. An invalid `max_runtime_minutes` is reported then, on the issue. */
function provisionalDeadline(inputs: Layer[], startedAt: number): number {
  try {
    return deadlineOf(startedAt, configOf(resolveOnly(['max_runtime_minutes'], inputs), 'action'));
  } catch {
    return startedAt;
  }
}

function readRunnerVariables(env: HostEnvironment): z.infer<typeof RunnerVariables> {
  const { data, error } = RunnerVariables.safeParse(env);
  if (data) return data;
  const names = error.issues.map((issue) => issue.path.join()).join(', ');
  throw new UserError(`The runner did not set ${names}. Outside a workflow, use the ralph command.`);
}

/** The text has the form `owner/name/.github/workflows/ralph.yml@refs/heads/main`. */
function parseWorkflowRef(text: string): ActionContext['workflow'] {
  const [, path, ref] = /^[^/]+\/[^/]+\/(.+?)@(.+)$/.exec(text) ?? [];
  return path && ref ? { path, ref } : undefined;
}
