export const WORKFLOW_PATH = '.github/workflows/ralph.yml';

const [REPOSITORY, REF] = ['OWNER/ralph', 'v1'];
export const ACTION = `${REPOSITORY}@${REF}`;
export const SCHEMA_URL = `https://raw.githubusercontent.com/${REPOSITORY}/${REF}/ralph.schema.json`;

/** The inputs with which a person, or Ralph itself, dispatches a run. */
export const DISPATCH_TRIGGER = `workflow_dispatch:
    inputs:
      issue_number: { description: The issue to work on, required: true }
      max_iterations: { description: Iterations for the current request }
      continuation: { description: Set by Ralph. Leave it empty }`;

/** What `ralph init` writes: the workflow in README.md, with a trigger for starting a run by hand. */
export const WORKFLOW = `name: Ralph
on:
  issues:
    types: [labeled, edited]
  issue_comment:
    types: [created]
  ${DISPATCH_TRIGGER}
jobs:
  ralph:
    # Start by hand, on the label, or on new words in an open issue that has the label or gets a /ralph command.
    # This only keeps other events out of the queue. Ralph itself checks that the sender has write access.
    if: >-
      github.event_name == 'workflow_dispatch' || github.event.label.name == 'ralph' ||
      (github.event.action != 'labeled' && github.event.issue.state == 'open' && !github.event.issue.pull_request &&
      !startsWith(github.event.comment.body, '<!-- ralph-comment-') &&
      (contains(github.event.issue.labels.*.name, 'ralph') || startsWith(github.event.comment.body, '/ralph ')))
    runs-on: ubuntu-latest
    timeout-minutes: 60
    concurrency: ralph-\${{ github.event.issue.number || inputs.issue_number }}
    permissions:
      contents: write
      issues: write
      pull-requests: write
      actions: read # With write, Ralph can continue by itself, and run sub-issues.
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ${ACTION}
        with:
          anthropic_api_key: \${{ secrets.ANTHROPIC_API_KEY }}
          sandbox: bubblewrap
`;

/** The workflow with these steps, each given as YAML, just after its checkout. */
export function workflowWith(workflow: string, steps: string[]): string {
  const indented = steps.map((step) => `${step.replace(/^/gm, '      ')}\n`).join('');
  return workflow.replace('persist-credentials: false\n', (end) => end + indented);
}
