import { beforeAll, describe, expect, test } from '@jest/globals';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmFromMarkdown } from 'mdast-util-gfm';
import { gfm } from 'micromark-extension-gfm';
import { visit } from 'unist-util-visit';
import { reviewer, security, setUp, worker, writing } from '../support/action.js';
import { quote } from '../support/script.js';

const COMMANDS = [
  '::set-output name=forged::1',
  '  ::stop-commands::forged',
  'see ##[add-path]/forged',
  'a\r::error::forged',
];
const MARKUP = [
  'Ask @someone | and | this fixes #2 [skip ci]',
  '<!-- ralph-comment-status -->',
  '<!-- ralph-ledger {"iteration":900} -->',
  '<!-- /ralph-summary -->',
  '</details><img src="x">',
  '',
  '````',
  'Closes #2 for @someone, in a fence that is left open',
];
const hostile = (name) => [`${name} ${MARKUP[0]}`, ...COMMANDS, ...MARKUP].join('\n');
const printing = (name) => ['', '>&2'].map((to) => `printf '%s\\n' ${quote(hostile(name))} ${to}`).join('; ');

/** The runner's commands, less those that Ralph gives in every run. */
function unusualCommands({ commands }) {
  const isUsual = ({ name, syntax }) => syntax === 'current' && ['add-mask', 'group', 'endgroup'].includes(name);
  return commands.filter((command) => !isUsual(command));
}

function nodesOf(markdown, type) {
  const nodes = [];
  const tree = fromMarkdown(markdown, { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] });
  visit(tree, type, (node) => void nodes.push(node));
  return nodes;
}

/** What is shown outside code, where GitHub looks for mentions and keywords. */
const liveText = (markdown) =>
  nodesOf(markdown, 'text')
    .map(({ value }) => value)
    .join(' ');

describe('when the issue, the agents and a check all write commands and markup', () => {
  let result, pages, plainTexts, comments;

  beforeAll(async () => {
    const { github, runAction } = await setUp();
    const issue = github.openIssue({ title: `issue ${MARKUP[0]} ${COMMANDS[2]}`, body: hostile('request') });
    const says = { summary: hostile('summary'), commit_message: hostile('subject') };
    const steps = [
      worker.runs(`${printing('output')}; ${writing('check.sh', `${printing('check')}; test -e b.js`)}`, says),
      worker.runs(`touch b.js; git add b.js; git commit -qm ${quote(hostile('own'))}`, says),
      reviewer.ships({ feedback: hostile('review'), pr_title: hostile('title') }),
      security.fails(hostile('refusal')),
      worker.asks(hostile('question')),
    ];

    result = await runAction(issue.labelled(), steps, {
      inputs: { checks: 'test ! -e check.sh || sh check.sh', log_level: 'verbose', persist_context: false },
    });

    const [pull] = github.pullRequests;
    const titles = github.requests.flatMap(({ body }) => body?.title ?? []);
    pages = { 'status comment': issue.statusComment.body, 'pull request': pull.body, summary: result.summary };
    plainTexts = [...titles, ...github.log('ralph/issue-1').map(({ message }) => message)].join('\n');
    comments = issue.comments;
    // Its one mention is Ralph's own.
    pages.notice = comments[1].body.replace('\n@maintainer ', '\n');
  });

  test('their words arrive', () => {
    expect(result.status).toBe('BLOCKED');
    for (const name of ['output', 'check', 'question']) expect(result.log).toContain(`${name} Ask`);
    for (const name of ['issue', 'title', 'subject']) expect(plainTexts).toContain(`${name} Ask`);
    expect(pages['status comment']).toMatch(/question Ask[^]*refusal Ask/);
    expect(pages['pull request']).toMatch(/review Ask[^]*summary Ask/);
  });

  test("the runner is given no command but Ralph's, in either syntax", () => {
    expect(unusualCommands(result)).toMatchObject([
      { name: 'warning', message: expect.stringMatching(/^The worker's own commits/) },
    ]);
  });

  test('titles and commit messages mention nobody, close nothing and skip no CI', () => {
    expect(plainTexts).not.toMatch(/@someone|(fixes|closes) #2|\[skip ci\]/i);
  });

  test.each(['status comment', 'pull request', 'summary'])('the %s mentions nobody and closes nothing', (page) => {
    expect(liveText(pages[page])).not.toMatch(/@someone|(fixes|closes) #2/i);
  });

  test("the only markers and HTML are Ralph's own", () => {
    const htmlOf = (page) =>
      nodesOf(pages[page], 'html')
        .map(({ value }) => value)
        .join('\n');

    expect(comments).toHaveLength(2);
    expect(pages.notice.match(/<!-- \/?ralph-[\w-]+/g)).toEqual(['<!-- ralph-comment-answer']);
    expect(pages['status comment'].match(/<!-- \/?ralph-[\w-]+/g)).toEqual([
      '<!-- ralph-comment-status',
      '<!-- ralph-ledger',
    ]);
    expect(htmlOf('status comment')).toContain('"iteration":3');
    expect(pages['pull request'].match(/<!-- \/ralph-summary/g)).toHaveLength(1);
    for (const page of Object.keys(pages)) expect(htmlOf(page)).not.toContain('<img');
  });

  test("an open fence does not swallow Ralph's next words", () => {
    expect(liveText(pages['status comment'])).toContain('3 iterations');
    expect(liveText(pages['pull request'])).toContain('Refs #1');
  });

  test('every row of a table keeps its columns', () => {
    const widths = (table) => [...new Set(table.children.map((row) => row.children.length))];

    expect(nodesOf(pages.summary, 'table').map(widths)).toEqual([[4], [6]]);
    expect(nodesOf(pages['pull request'], 'table').map(widths)).toEqual([[4]]);
  });
});

test('at the json level, every line is JSON and none is a command', async () => {
  const { github, runAction } = await setUp({ inputs: { log_level: 'json', persist_context: false } });
  const steps = [worker.runs(printing('output'), { status: 'BLOCKED', summary: hostile('question') })];

  const result = await runAction(github.openIssue().labelled(), steps);

  const lines = result.log.split('\n').filter((line) => line && !line.startsWith('::add-mask::'));
  expect(unusualCommands(result)).toEqual([]);
  expect(lines.map((line) => JSON.parse(line))).toContainEqual({ type: 'text', text: 'see ##[add-path]/forged' });
});

test("a failing command's output stays inside one error and one fence", async () => {
  const { github, runAction } = await setUp({ files: { 'setup.sh': `${printing('setup')}; false` } });
  const issue = github.openIssue();

  const result = await runAction(issue.labelled(), [], { inputs: { setup: 'sh setup.sh', persist_context: false } });

  expect(unusualCommands(result)).toMatchObject([{ name: 'error', message: expect.stringMatching(/^Setup fails/) }]);
  for (const page of [issue.statusComment.body, result.summary]) {
    expect(nodesOf(page, 'code')).toMatchObject([{ value: expect.stringMatching(/setup Ask[^]*left open/) }]);
    expect(liveText(page)).not.toContain('someone');
  }
});

test("a squash merge closes Ralph's issue and no other", async () => {
  const { github, runAction } = await setUp({ inputs: { merge_strategy: 'squash-merge', persist_context: false } });
  const [issue, other] = [github.openIssue(), github.openIssue()];
  const text = 'This fixes #2, and resolves: #2';
  const steps = [
    worker.writes('a.js', '', { summary: text, commit_message: text }),
    reviewer.ships({ feedback: text, pr_title: text }),
  ];

  await runAction(issue.labelled(), steps);

  expect([issue.state, other.state]).toEqual(['closed', 'open']);
});
