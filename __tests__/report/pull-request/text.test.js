import { describe, expect, test } from '@jest/globals';
import { pullRequestTemplate } from '../../../src/action/work/pull-template.js';
import { newPullText, updatedPullText } from '../../../src/report/pull-request/text.js';

const DRAFT = { title: 'feat: first', summary: 'First summary', testing: 'Working', reference: 'Refs #1' };
const READY = { title: 'feat: second', summary: 'Costs $& and $1', testing: 'Passed', reference: 'Closes #1' };

test.each(['', '## Summary\n\n## Tests\n\n- [ ] Docs', 'Text\nFixes #\nMore', '- Fixes #\n- Other', '> Closes #'])(
  'an update gives what a new pull request would have, with the template %j',
  (template) => {
    expect(updatedPullText(newPullText(DRAFT, template), READY)).toEqual(newPullText(READY, template));
  },
);

test("what people write around Ralph's parts stays, also after the browser has saved it with CRLF", () => {
  const { title, body } = newPullText(DRAFT, '## Summary\n\n- [ ] Docs');
  const edited = `Before\n\n${body.replace('[ ]', '[x]')}\n\nAfter`.replaceAll('\n', '\r\n');

  const updated = updatedPullText({ title, body: edited }, READY);

  expect(updated.title).toBe(READY.title);
  expect(updated.body).toMatch(/^Before[^]*Costs[^]*\[x\] Docs[^]*Closes #1[^]*After$/);
  expect(updated.body).not.toMatch(/First summary|Refs/);
});

test("a person's title stays for good", () => {
  const once = updatedPullText({ ...newPullText(DRAFT), title: 'My title' }, READY);
  expect(updatedPullText(once, DRAFT).title).toBe('My title');
});

test('a body with no markers, or half a pair, loses nothing and gets the parts once', () => {
  const once = updatedPullText({ title: 'Mine', body: '<!-- ralph-summary -->\nMy words' }, DRAFT);
  const twice = updatedPullText(once, READY);

  expect(twice.body).toContain('My words');
  expect(twice.body.match(/First summary|Costs|(Refs|Closes) #1/g)).toEqual(['Costs', 'Closes #1']);
});

test("near GitHub's limit Ralph's own parts give way, and the reference stays true", () => {
  const { title, body } = newPullText(DRAFT);
  const theirs = 'x'.repeat(65_530 - body.length);

  const updated = updatedPullText({ title, body: `${body}\n${theirs}` }, { ...READY, summary: 's'.repeat(1000) });

  expect(updated.body.length).toBeLessThanOrEqual(65_536);
  expect(updated.body).toContain(theirs);
  expect(updated.body).toContain('Closes #1');
});

test('a section goes under its heading in a body that people have edited, once, and not where they removed the heading', () => {
  const { title, body } = newPullText(DRAFT, '## Summary\n\n## Why\n<!-- The reason -->\n\n## Risks\n');
  const edited = { title, body: body.replace('## Risks', 'Mine').replaceAll('\n', '\r\n') };
  const withWhy = (text) => ({
    ...READY,
    sections: [
      { heading: 'Why', text },
      { heading: 'Risks', text: 'Few.' },
    ],
  });

  const updated = updatedPullText(updatedPullText(edited, withWhy('First.')), withWhy('Second.'));

  expect(updated.body).toMatch(/## Why\n\n<!-- ralph-section-\w+ -->\nSecond\.[^]*The reason[^]*Mine/);
  expect(updated.body).not.toMatch(/First\.|Few\./);
});

describe('the template', () => {
  /** A tree in which each file holds its own path. */
  const filesOf = (paths) => ({
    read: async (path) => paths.find((each) => each === path),
    async names(folder) {
      const prefix = folder.replace(/([^/])$/, '$1/');
      const inside = paths.filter((path) => path.startsWith(prefix));
      return [...new Set(inside.map((path) => path.slice(prefix.length).split('/')[0]))];
    },
  });

  test.each([
    [['PULL_REQUEST_TEMPLATE.md', '.github/pull_request_template.md'], '.github/pull_request_template.md'],
    [['docs/Pull_Request_Template.txt'], 'docs/Pull_Request_Template.txt'],
    [['.github/PULL_REQUEST_TEMPLATE/only.md'], '.github/PULL_REQUEST_TEMPLATE/only.md'],
    [['.github/PULL_REQUEST_TEMPLATE/a.md', '.github/PULL_REQUEST_TEMPLATE/b.md'], undefined],
  ])('among %j is %j', async (paths, chosen) => expect(await pullRequestTemplate(filesOf(paths))).toBe(chosen));
});
