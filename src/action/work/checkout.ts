/** The job's checkout, and the settings that the base branch gives it. */
import { resolve } from 'node:path';
import type { Config } from '../../config/config.js';
import { UserError } from '../../errors.js';
import { identityOf } from '../../git/git.js';
import { filesAt, type Files } from '../../git/objects/committed-files.js';
import { onParentsBranch } from '../../git/remote/children.js';
import { withLazyFetches } from '../../git/remote/lazy-fetch.js';
import { originRemote, type Origin } from '../../git/remote/origin.js';
import type { Remote } from '../../git/remote/remote.js';
import { signingRemote } from '../../git/remote/signing.js';
import { openRepository, type Repository } from '../../git/repository.js';
import { gitDataOf } from '../../github/git-data.js';
import { RepositoryRules } from '../../github/read/rules.js';
import { signsCommits } from '../../loop/rules/push.js';
import { isInside, realPath } from '../../process/paths.js';
import { openHeadingsOf } from '../../report/pull-request/template.js';
import { configure } from '../../wiring/configure.js';
import type { ActionContext } from '../action-context.js';
import { configOfChild } from '../family/child.js';
import type { IssueContext } from '../issue-context.js';
import { finalBranchOf } from './publisher.js';
import { pullRequestTemplate } from './pull-template.js';

export interface JobCheckout {
  repository: Repository;
  remote: Remote;
  /** The base branch's commit, which `files` and `config` are read from. */
  base: string;
  files: Files;
  config: Config;
  rules: RepositoryRules;
}

/** `knownBase` is the base's commit, if this job has already read it. */
export async function openCheckout(
  action: ActionContext,
  issue: IssueContext,
  knownBase?: string,
): Promise<JobCheckout> {
  const { baseBranch } = issue;
  const server = { serverUrl: action.serverUrl, repository: action.repository, token: action.token };
  const repository = await withLazyFetches(await findRepository(action), server);
  const origin = originRemote(repository, { ...server, baseBranch });
  // Agents wrote the parent's branch, so a child's settings, checks and instructions come from the real base too.
  const base = knownBase ?? (await origin.base());
  const files = filesAt(repository.git, base);
  const { membership } = issue.parent;
  const remote = membership ? onParentsBranch(origin, repository.git, membership) : origin;
  const own = await configure({
    host: 'action',
    given: action.inputs,
    files,
    remote: origin,
    prefix: repository.prefix,
    log: action.log,
  });
  const config = membership ? configOfChild(own, membership) : own;
  const template = await pullRequestTemplate(files);
  if (template !== undefined) config.pullTemplate = { text: template, openHeadings: openHeadingsOf(template) };

  const rules = new RepositoryRules(action.github, { base: finalBranchOf(issue, own), token: action.token });
  return { repository, remote: withSigning(remote, action, { repository, config, rules }), base, files, config, rules };
}

/** Has GitHub sign the pushed commits where `sign_commits` or a rule on the branch asks for that. */
function withSigning(
  remote: Origin,
  { github, log }: ActionContext,
  { repository, config, rules }: Pick<JobCheckout, 'repository' | 'config' | 'rules'>,
): Remote {
  if (config.sign_commits === 'false') return remote;
  const isRequired = config.sign_commits === 'true';
  // A failure to read the rules must not keep work from being pushed.
  const isAskedByRules = (branch: string) =>
    rules.of(branch).then(
      (known) => signsCommits(known, config),
      () => false,
    );
  return signingRemote(remote, {
    git: repository.git,
    server: gitDataOf(github),
    isWanted: async (branch) => isRequired || isAskedByRules(branch),
    isRequired,
    signOff: config.sign_off ? identityOf(config) : undefined,
    log,
  });
}

async function findRepository({ workspace, settings, env }: ActionContext): Promise<Repository> {
  const folder = resolve(workspace, settings.working_directory);
  const found = await openRepository(folder, env, { anyOwner: true });
  // On a self-hosted runner, a folder above the workspace may be somebody's repository.
  const realWorkspace = realPath(workspace) ?? workspace;
  if (!found || (isInside(realWorkspace, found.root) && realWorkspace !== found.root)) {
    throw new UserError(
      `${folder} is not a git checkout. Run actions/checkout before Ralph, or correct working_directory.`,
    );
  }
  return found;
}
