/** Looks for the mistakes in a workflow that only show once an issue is labelled. */
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { asMapping } from '../../../config/files/mapping.js';
import { messageOf } from '../../../errors.js';
import { findingsOn, type Finding } from './finding.js';

const FOLDER = '.github/workflows';
const WRITE_SCOPES = ['contents', 'issues', 'pull-requests'];

type Mapping = Record<string, unknown>;

export function workflowFindings(root: string): Finding[] {
  const names = existsSync(join(root, FOLDER)) ? readdirSync(join(root, FOLDER)) : [];
  const findings = names
    .filter((name) => /\.ya?ml$/.test(name))
    .flatMap((name) => findingsIn(`${FOLDER}/${name}`, readFileSync(join(root, FOLDER, name), 'utf8')));
  if (findings.length > 0) return findings;
  return [findingsOn('workflow').warning('None uses Ralph. To run it on GitHub too, write one with `ralph init`.')];
}

function findingsIn(path: string, text: string): Finding[] {
  const { ok, problem } = findingsOn(path);
  if (!/ralph/i.test(path + text)) return [];
  let workflow: Mapping;
  try {
    workflow = asMapping(parse(text));
  } catch (error) {
    return [problem(`It is not valid YAML. ${messageOf(error).replace(/:?\n.*/s, '')}.`)];
  }

  const jobs = Object.values(asMapping(workflow.jobs)).map(asMapping);
  const withRalph = jobs.filter((job) => ralphSteps(job).length > 0);
  if (withRalph.length === 0) return [];
  const mayDispatch = withRalph.some((job) => !usesJobToken(job) || permissionOf(job, workflow, 'actions') === 'write');
  const findings = [
    ...triggerFindings(path, workflow.on, mayDispatch),
    ...withRalph.flatMap((job) => jobFindings(path, job, workflow)),
  ];
  return findings.length > 0 ? findings : [ok('its triggers and permissions are right')];
}

/** The steps that do the work. One that routes, or does upkeep, needs other permissions. */
function ralphSteps({ steps }: Mapping): Mapping[] {
  return (Array.isArray(steps) ? steps.map(asMapping) : []).filter(({ uses, with: inputs }) => {
    return typeof uses === 'string' && /ralph|^\.\/$/i.test(uses) && (asMapping(inputs).mode ?? 'run') === 'run';
  });
}

/** The job's permissions do not limit an App's token or a person's. */
function usesJobToken(job: Mapping): boolean {
  return ralphSteps(job).some(({ with: inputs }) => {
    const token = asMapping(inputs).github_token;
    return typeof token !== 'string' || /github\.token|secrets\.GITHUB_TOKEN/.test(token);
  });
}

function permissionOf(job: Mapping, workflow: Mapping, scope: string): unknown {
  const permissions = job.permissions ?? workflow.permissions;
  return typeof permissions === 'string' ? permissions.replace('-all', '') : asMapping(permissions)[scope];
}

function triggerFindings(path: string, on: unknown, mayDispatch: boolean): Finding[] {
  const { warning, problem } = findingsOn(path);
  const listed = [on].flat().filter((name) => typeof name === 'string');
  const events: Mapping = listed.length > 0 ? Object.fromEntries(listed.map((name) => [name, null])) : asMapping(on);
  // The workflow that calls this one has the triggers.
  if ('workflow_call' in events) return [];

  const listensTo = (event: string, type: string) =>
    event in events && [asMapping(events[event]).types ?? type].flat().includes(type);
  const dispatchInputs = asMapping(asMapping(events.workflow_dispatch).inputs);
  const takesIssueNumber = 'issue_number' in dispatchInputs;
  return [
    !listensTo('issues', 'labeled') &&
      (takesIssueNumber ? warning : problem)('The label starts nothing. Add `labeled` to on.issues.types.'),
    !listensTo('issues', 'edited') &&
      warning('Editing an issue does not resume the work. Add `edited` to on.issues.types.'),
    !listensTo('issue_comment', 'created') && warning('A comment does not resume the work. Add on.issue_comment.'),
    mayDispatch &&
      !(takesIssueNumber && 'continuation' in dispatchInputs) &&
      warning(
        'A paused run cannot go on by itself. Add on.workflow_dispatch, with the inputs issue_number and continuation.',
      ),
  ].filter((finding) => finding !== false);
}

function jobFindings(path: string, job: Mapping, workflow: Mapping): Finding[] {
  const { warning, problem } = findingsOn(path);
  const steps = ralphSteps(job);
  const levelOf = (scope: string) => permissionOf(job, workflow, scope);
  const lacking = WRITE_SCOPES.filter((scope) => levelOf(scope) !== 'write').map((scope) => `\`${scope}: write\``);
  const mayListArtifacts = levelOf('actions') === 'read' || levelOf('actions') === 'write';
  const cancels = [job, workflow].some(({ concurrency }) => asMapping(concurrency)['cancel-in-progress'] === true);

  return [
    usesJobToken(job) &&
      lacking.length > 0 &&
      problem(`Ralph cannot push or report. Add ${lacking.join(', ')} to the job's permissions.`),
    usesJobToken(job) &&
      !mayListArtifacts &&
      warning("Context is not restored between runs. Add `actions: read` to the job's permissions."),
    cancels && problem('Every comment would cancel the live run. Remove cancel-in-progress.'),
    !(job.concurrency ?? workflow.concurrency) &&
      warning('Two runs can work on one issue at once. Give the job a concurrency group for each issue.'),
    steps.some(({ uses }) => String(uses).startsWith('OWNER/')) &&
      warning("Replace OWNER with the owner of Ralph's repository."),
  ].filter((finding) => finding !== false);
}
