/** A job as a host of the loop: its ports, and where its files are. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Repository } from '../../git/repository.js';
import { BUNDLE, NOTES, STATE_FOLDER } from '../../store/names.js';
import type { Host } from '../../wiring/host.js';
import { ownFile } from '../../wiring/own-files.js';
import type { ActionContext } from '../action-context.js';
import type { IssueContext } from '../issue-context.js';
import type { JobCheckout } from './checkout.js';

/** Files through which a child could change this step's results, or configure later steps. */
const STEP_FILES = [
  'GITHUB_ENV',
  'GITHUB_PATH',
  'GITHUB_OUTPUT',
  'GITHUB_STATE',
  'GITHUB_STEP_SUMMARY',
  'GITHUB_EVENT_PATH',
];

export function createHost(
  action: ActionContext,
  issue: IssueContext,
  checkout: JobCheckout,
  { publisher, onSaved, stop, abandon }: Pick<Host, 'publisher' | 'onSaved' | 'stop' | 'abandon'>,
): Host {
  return {
    config: checkout.config,
    env: action.env,
    secrets: action.secrets,
    sanitiser: action.sanitiser,
    log: action.log,
    repository: checkout.repository,
    remote: checkout.remote,
    files: checkout.files,
    source: issue.source,
    rules: checkout.rules,
    subIssues: issue.subIssues,
    store: issue.store,
    onSaved,
    publisher,
    setOwnFilesShown: (isShown) => issue.store.setShown(isShown),
    run: action.run,
    paths: pathsOf(action, issue, checkout.repository),
    stop,
    abandon,
  };
}

function pathsOf({ env }: ActionContext, { dir, store }: IssueContext, repository: Repository): Host['paths'] {
  const checkoutRecord = join(dir, 'checkout.json');
  const bundle = join(store.dir, BUNDLE);
  // `post` runs these files with the token, so no child may change them.
  const ownFiles = ['.', '../action.yml', '../package.json'].map(ownFile);
  return {
    scratch: join(dir, 'scratch'),
    cache: join(dir, 'cache'),
    tools: join(env.RUNNER_TOOL_CACHE ?? dir, 'ralph'),
    // Beside the job's own folder, which is removed when the step ends.
    trees: `${dir}.trees`,
    checkoutRecord,
    bundle: existsSync(bundle) ? bundle : undefined,
    prompts: [join(repository.cwd, STATE_FOLDER, 'task.md')],
    hidden: [dir],
    guarded: [...ownFiles, ...STEP_FILES.flatMap((name) => env[name] ?? []), checkoutRecord, join(store.dir, NOTES)],
  };
}
