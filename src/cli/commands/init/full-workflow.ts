/** What `ralph init --full` writes. With no options it is docs/examples/full-workflow.yml, and a test keeps it so. */
import { stringify } from 'yaml';
import { ACTION, DISPATCH_TRIGGER } from './workflow.js';

const list = (names: string[]) =>
  stringify(names, { collectionStyle: 'flow', flowCollectionPadding: false, lineWidth: 0 }).trim();

/** `ci` are the names of the workflows whose failures Ralph repairs. */
export function fullWorkflow({ base = 'main', ci = [] }: { base?: string; ci?: string[] } = {}): string {
  return `# Ralph with everything on: issues, comments, reviews, red CI, continuation and upkeep.
name: Ralph
on:
  issues:
    types: [labeled, edited, reopened]
  issue_comment:
    types: [created]
  pull_request:
    types: [labeled]
  pull_request_review:
    types: [submitted]
  pull_request_review_comment:
    types: [created]
  workflow_run:
    workflows: ${list(ci.length > 0 ? ci : ['CI'])} # The names of your own workflows.
    types: [completed]
    branches: ['ralph/**']
  push:
    branches: ${list([base])} # The branch that Ralph's pull requests are for.
  schedule:
    - cron: '17 * * * *'
  ${DISPATCH_TRIGGER}
jobs:
  # A pull request's events do not name the issue, and the next job's concurrency group needs it.
  route:
    if: >-
      github.event_name == 'workflow_dispatch' || github.event.label.name == 'ralph' ||
      github.event.workflow_run.conclusion == 'failure' || github.event.workflow_run.conclusion == 'timed_out' ||
      (github.event.review.state == 'changes_requested' && startsWith(github.event.pull_request.head.ref, 'ralph/')) ||
      contains(github.event.review.body, '/ralph') ||
      (!startsWith(github.event.comment.body, '<!-- ralph-comment-') &&
      (contains(github.event.comment.body, '/ralph') ||
      (github.event.issue.state == 'open' && github.event.action != 'labeled' &&
      !github.event.issue.pull_request && contains(github.event.issue.labels.*.name, 'ralph'))))
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      issues: write # To say why a command is declined.
      pull-requests: write
    outputs:
      issue_number: \${{ steps.route.outputs.issue_number }}
    steps:
      - id: route
        uses: ${ACTION}
        with:
          mode: route

  ralph:
    needs: route
    if: needs.route.outputs.issue_number != ''
    runs-on: ubuntu-latest
    timeout-minutes: 60
    concurrency:
      group: ralph-\${{ needs.route.outputs.issue_number }}
      queue: max # Otherwise a newer event takes the place of one that is waiting.
    permissions:
      contents: write
      issues: write
      pull-requests: write
      actions: write
      statuses: write # For the status \`ralph\`, which a branch rule can require.
    steps:
      - uses: actions/checkout@v7
        with:
          ref: \${{ github.event.repository.default_branch }}
          persist-credentials: false
      - uses: ${ACTION}
        with:
          anthropic_api_key: \${{ secrets.ANTHROPIC_API_KEY }}
          issue_number: \${{ needs.route.outputs.issue_number }}
          sandbox: bubblewrap

  # Starts a run for a pull request that conflicts or a usage limit that has reset, and retries a squash merge.
  upkeep:
    if: github.event_name == 'schedule' || github.event_name == 'push'
    runs-on: ubuntu-latest
    timeout-minutes: 15
    concurrency: ralph-upkeep
    permissions:
      contents: write
      issues: write
      pull-requests: write
      actions: write
    steps:
      - uses: ${ACTION}
        with:
          mode: upkeep
`;
}
