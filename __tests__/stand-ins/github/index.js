/**
 * A strict stand-in for GitHub on loopback: REST, GraphQL, the artifact service, attachments, and git with LFS over HTTP.
 *
 *   const github = await startGitHub({ files: { 'slug.js': '…' } });
 *   const issue = github.openIssue({ body: 'Add slugify' });
 *   await runJob(github, issue.labelled());
 *   await github.close(); // throws if a request or response broke GitHub's published schemas
 *
 * Options are `files`, `people` (login to role) and the keys of DEFAULT_SETTINGS, which stay changeable in
 * `github.settings`. Everything but `startGitHub` and `close` is synchronous.
 *
 * People (`by`, default `maintainer`): maintainer (admin), developer (write), triager (triage), stranger (read),
 * `automation[bot]`, and ghost (a deleted account).
 *
 * Verbs change the state and return the event `{ name, payload, actor }` that GitHub would send:
 *   issue, pull   labelled({ label }) unlabelled({ label }) edited(body) retitled(title) commented(text)
 *                 commentEdited(comment, text) commentDeleted(comment) closed() reopened() locked() unlocked()
 *   pull          reviewed({ state, body, threads: [{ path, line, body, resolved, outdated, replies }] }) merged()
 *                 commentedInThread(thread, text)
 *   github        dispatched(inputs) scheduled() pushed({ branch, files })
 *                 ciFinished({ branch | sha, conclusion, status, name, log | jobs })
 *                 ciSkipsDraft(pull) ciNeverApproved(pull)
 *
 * Setting the scene:
 *   openIssue({ title, body, labels, parent, blockedBy })
 *   openPullRequest({ branch, files, fork, draft, title, body })
 *   commit({ branch, files, message })   deleteBranch(name)
 *   addArtifact({ name, files | zip, fork, event, path })   deleteArtifacts(predicate)
 *   token({ kind: 'job' | 'app' | 'personal', permissions }), which gives { value, login, expire() }
 *   deleteLabel(name, { asError })   rateLimits.spend({ rest, graphql }), as other jobs would
 *   attach(bytes, { type, redirect }), which gives an address for a text. Node reaches it through proxy.js
 *   setRole(login, role)   lfsEnv, the `env` for a job that uses git-lfs
 *
 * Looking:
 *   fileAt(ref, path) filesAt(ref) log(ref) head(ref) branches pushes pullRequests artifacts dispatches runs
 *   statuses notifications isSigned(sha) issue(number)
 *   requests violations, and on an issue or pull request: state labels comments statusComment reactions threads
 *
 * Trouble (see faults.js for what `match` may be):
 *   faults.fail(match, { status }) rateLimit(match, { secondary }) drop(match) loseResponse(match)
 *   faults.failUploads() corruptDownloads(how) clear()
 *   onRequest(match, act, { after }) waitForRequest(match)
 */
import { createScratch } from '../../support/scratch.js';
import { createFaults } from './faults.js';
import { graphqlService } from './graphql/service.js';
import { createWorld } from './model/world.js';
import { restService } from './rest/service.js';
import { startServer } from './server.js';
import { artifactService, blobService } from './services/artifacts.js';
import { attachmentService } from './services/attachments.js';
import { gitService } from './services/git.js';
import { lfsService } from './services/lfs.js';
import { createStory } from './story/story.js';

const SERVICES = [restService, graphqlService, artifactService, blobService, attachmentService, lfsService, gitService];

const DEFAULT_SETTINGS = {
  owner: 'example-org',
  repo: 'example-repo',
  defaultBranch: 'main',
  /** A private repository's attachments open only by a signed address. */
  isPrivate: false,
  /** What a token may do unless it is given other permissions. */
  permissions: { contents: 'write', issues: 'write', 'pull-requests': 'write', actions: 'read' },
  actionsMayOpenPullRequests: true,
  allowsDrafts: true,
  /** False as on an Enterprise Server that has neither sub-issues nor "blocked by" links. */
  hasSubIssues: true,
  /** How many merges are refused with a 405 that passes. */
  transientMergeRefusals: 0,
  /** See model/rate-limits.js. `false` lifts them all. */
  rateLimits: { hourly: 1000, pointsAMinute: 900, creationsAMinute: 80, creationsAnHour: 500 },
  /** These take no push from a token, and no merge without an approving review. */
  protectedBranches: [],
  /** Whether merging in the base's changes to workflow files needs the `workflows` permission too. */
  refuseMergedWorkflows: false,
  /** See model/rulesets.js. */
  rulesets: [],
  /** By branch: the fields of GraphQL's `RefUpdateRule` that differ from none. They are reported, and not enforced. */
  branchProtection: {},
  /** False as on an Enterprise Server without web commit signing. */
  signsCommits: true,
  /** Push protection, rulesets and hooks: see services/push-rules.js. */
  pushRules: {},
  workflowPath: '.github/workflows/ralph.yml',
  dispatchInputs: ['issue_number', 'max_iterations', 'continuation'],
  /** Whether to check traffic against the published schemas. */
  validate: true,
};

export async function startGitHub({ files = { 'README.md': '# Example\n' }, people = {}, ...options } = {}) {
  const settings = settingsFrom(options);
  const scratch = createScratch();
  const faults = createFaults();
  const server = await startServer(faults);
  const world = createWorld({ settings, people, port: server.port, gitDir: scratch.folder('origin') });
  world.repository.commit({ branch: settings.defaultBranch, files, message: 'Initial commit' });
  server.serve(
    SERVICES.map((start) => start(world)),
    world,
  );

  const cleanUps = [];
  return Object.assign(createStory(world), {
    ...world.urls,
    owner: settings.owner,
    repo: settings.repo,
    // Unlike git, git-lfs cannot resolve *.localhost, so it is sent here as if through a proxy.
    lfsEnv: { HTTP_PROXY: world.urls.origin, NO_PROXY: '127.0.0.1' },
    settings,
    scratch,
    world,
    faults: faults.controls,
    onRequest: faults.onRequest,
    waitForRequest: faults.waitForRequest,
    rateLimits: world.rateLimits,
    requests: server.requests,
    violations: world.violations,
    onClose: (cleanUp) => void cleanUps.push(cleanUp),

    async close() {
      await Promise.allSettled(cleanUps.splice(0).map((cleanUp) => cleanUp()));
      await server.close();
      scratch.remove();
      if (world.violations.length > 0) {
        throw new Error(`The GitHub stand-in saw violations:\n- ${world.violations.join('\n- ')}`);
      }
    },
  });
}

function settingsFrom(options) {
  const unknown = Object.keys(options).filter((key) => !(key in DEFAULT_SETTINGS));
  if (unknown.length > 0) throw new Error(`startGitHub has no option ${unknown.join(', ')}`);
  const defaults = structuredClone(DEFAULT_SETTINGS);
  return { ...defaults, ...options, permissions: { ...defaults.permissions, ...options.permissions } };
}
