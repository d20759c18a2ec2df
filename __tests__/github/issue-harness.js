/** The real source and publisher for one issue, on the stand-in, with the state that the loop would keep for them. */
import { resolveSettings } from '../../src/config/resolve.js';
import { readCi } from '../../src/github/read/ci.js';
import { connect } from '../../src/github/client.js';
import { IssueReader } from '../../src/github/read/issue-reader.js';
import { People } from '../../src/github/read/people.js';
import { IssuePublisher } from '../../src/github/publish/publisher.js';
import { Replies } from '../../src/github/publish/replies.js';
import { IssueSource } from '../../src/github/read/request/source.js';
import { ledgerIn } from '../../src/github/status-header.js';
import { apply } from '../../src/loop/apply.js';
import { evidence } from '../../src/loop/gates/evidence.js';
import { newState, withRun } from '../../src/loop/state.js';
import { requestText, threadsText } from '../../src/prompts/request.js';
import { createSanitiser } from '../../src/text/sanitiser.js';
import { openHeadingsOf } from '../../src/report/pull-request/template.js';
import { finalRound } from '../../src/report/sections.js';
import { notesIn } from '../../src/store/notes.js';
import { configOf } from '../../src/wiring/configure.js';
import { startGitHub } from '../stand-ins/github/index.js';
import { closing } from '../support/action.js';

export const SECRET = 'dummy-secret-value';

/**
 * `issue` is for `openIssue`, `settings` are Ralph's, `token` is for `github.token`, and the rest for `startGitHub`.
 * `envFor(github)` gives the environment of Ralph's client.
 */
export async function onIssue({ issue: opening, settings, token, template, envFor, ...options } = {}) {
  const github = closing(await startGitHub(options));
  const issue = github.openIssue({ title: 'Add slugify', body: 'Lower-case it.', ...opening });
  const branch = `ralph/issue-${issue.number}`;

  const config = configOf(resolveSettings({ values: { ...settings } }), 'action');
  config.pullTemplate = template && { text: template, openHeadings: openHeadingsOf(template) };
  const sanitiser = createSanitiser([SECRET]);
  const notes = notesIn(github.scratch.folder('notes'));
  const warnings = [];
  const log = { warn: (text) => warnings.push(text) };
  const place = { ...github, repository: `${github.owner}/${github.repo}` };
  const client = await connect({
    ...place,
    token: github.token(token).value,
    env: (await envFor?.(github)) ?? {},
    log,
  });
  const ciOptions = { github: client, baseBranch: 'main', ownWorkflow: github.settings.workflowPath, sanitiser };

  let jobs = 0;
  const ralph = {
    state: newState({ changeId: `issue-${issue.number}`, branch, contextFile: 'context.md' }),
    config,
    notes,
    warnings,
    readCi: (commit = github.head(branch)) => readCi(ciOptions, commit),

    /** Forgets all but the state, as the next workflow run does. */
    newRun({ dispatchedAt = 0 } = {}) {
      const reader = new IssueReader(client, issue.number);
      const people = new People(client, config.allowed_bots, log);
      const facts = () => ({ runUrl: `${github.repositoryUrl}/actions/runs/1`, artifact: undefined });
      const shared = { reader, sanitiser };
      Object.assign(ralph, { reader, people });
      ralph.source = new IssueSource({
        ...shared,
        people,
        settings: config,
        notes,
        dispatch: dispatchedAt ? { at: dispatchedAt, by: 'maintainer' } : undefined,
        readCi: ralph.readCi,
      });
      ralph.replies = new Replies({ ...shared, source: ralph.source, reviewCommand: config.ralph_review_command });
      ralph.publisher = new IssuePublisher({
        replies: ralph.replies,
        told: ledgerIn(issue.statusComment?.body ?? '')?.told,
        ...shared,
        config,
        target: 'main',

        facts,
        claim: { job: { id: `job-${++jobs}`, run: '1' }, found: ledgerIn(issue.statusComment?.body ?? '') },
      });
      ralph.record({ type: 'started', startedAt: 0, fresh: false, sameCheckout: false });
      return ralph;
    },

    record(event) {
      ralph.state = apply(ralph.state, { ...event, at: 0 }, config);
    },

    /** The reading, with `text` as an agent would be shown it and whether the request has `changed`. */
    async read() {
      const before = ralph.state.request?.fingerprint;
      const reading = await ralph.source.read(ralph.state, true);
      ralph.record({ type: 'read', reading, thorough: true });
      const { request } = ralph.state;
      const text = `${requestText(request)}\n${threadsText(request)}`.trim();
      return { ...reading, text, changed: request?.fingerprint !== before };
    },

    /** An iteration whose commit is pushed. `threads` is the worker's answer to the review. */
    works({ files = { 'slug.js': `// ${ralph.state.iteration}\n` }, summary = 'Did the work.', threads = [] } = {}) {
      const { state } = ralph;
      const fileChangesCount = Object.keys(files).length;
      const commit = fileChangesCount > 0 ? github.commit({ branch: state.branch, files }) : state.head.commit;
      const base = github.head('main');
      const iteration = state.iteration + 1;
      const entry = { iteration, summary, commit, fileChangesCount, costUsd: 0, gates: [] };
      ralph.state = {
        ...withRun(state, { checkout: 'current' }),
        iteration,
        history: [...state.history, entry],
        head: { commit, tree: commit, mergeBase: base, baseTree: base },
        pushed: commit,
        replies: threads.map(({ id, ...answer }) => ({ ...answer, thread: id, iteration })),
      };
      const { key } = evidence(finalRound(ralph.state, config)).effect ?? ralph.state.inspection;
      const findings = { deletedTests: [], skippedTests: [], checkConfig: [], unshown: { source: [], other: [] } };
      ralph.record({ type: 'inspected', inspection: { key, tests: [], testsDigest: '', ...findings } });
      return commit;
    },

    async publishes(status, message = 'The run is over.') {
      if (status) ralph.record({ type: 'concluded', outcome: { status, message } });
      const publication = await ralph.publisher.publish(ralph.state);
      ralph.record({ type: 'published', publication });
      return publication;
    },

    /** A whole run of one iteration. Gives the pull request. */
    async ships(work) {
      await ralph.newRun().read();
      ralph.works(work);
      await ralph.publishes('SHIPPED');
      return github.pullRequests.findLast(({ fork }) => !fork);
    },
  };
  return { github, issue, branch, ralph: ralph.newRun() };
}

/** A labelled issue whose work has shipped. */
export async function onShippedIssue(options = {}) {
  const scene = await onIssue({ ...options, issue: { labels: ['ralph'], ...options.issue } });
  return { ...scene, pull: await scene.ralph.ships() };
}

export function times(count, act) {
  for (let index = 0; index < count; index += 1) act(index);
}
