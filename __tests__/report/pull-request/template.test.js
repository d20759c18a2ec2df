import { expect, test } from '@jest/globals';
import { fillTemplate, openHeadingsOf } from '../../../src/report/pull-request/template.js';

const fill = (template) => fillTemplate(template, { summary: 'SUMMARY', testing: 'TESTING', reference: 'Closes #4' });

test('an empty template gives the three parts in order', () => {
  expect(fill(' \n')).toBe('SUMMARY\n\nTESTING\n\nCloses #4');
});

test('each part goes under its heading, and the rest is kept', () => {
  const template =
    '## Type of change\r\n- [ ] Bug\r\n\r\n## Description\r\n<!-- Why? -->\r\n\r\n## Related issues\r\n\r\n**Describe your tests**\r\n';

  expect(fill(template)).toBe(
    '## Type of change\n- [ ] Bug\n\n## Description\n\nSUMMARY\n\n<!-- Why? -->\n\n' +
      '## Related issues\n\nCloses #4\n\n**Describe your tests**\n\nTESTING',
  );
});

test.each(['Fixes #', 'Fixes # (issue)', 'Closes #123', 'Resolves: #<number>', 'fixes #ISSUE'])(
  'the reference replaces %j',
  (placeholder) => {
    expect(fill(`## Issue\n\n- ${placeholder}\n`)).toBe('SUMMARY\n\n## Issue\n\nCloses #4\n\nTESTING');
  },
);

test('checkboxes, comments and code are not places to fill', () => {
  const template = '- [ ] closes #xxxx\n\n<!--\n## Summary\nFixes #\n-->\n\n```\n## Tests\n```';
  expect(fill(template)).toBe(`SUMMARY\n\n${template}\n\nTESTING\n\nCloses #4`);
});

test("the template's own example closes nothing", () => {
  expect(fill('Write "Fixes #7" here.').match(/(fixes|closes) #\d/gi)).toEqual(['Closes #4']);
});

test('a comment that is left open swallows no part', () => {
  expect(fill('<!-- open')).toBe('SUMMARY\n\nTESTING\n\nCloses #4\n\n<!-- open');
});

test('the open headings are those that ask for words which Ralph does not have', () => {
  const template = [
    '# Pull request',
    '## Description',
    '## Motivation and context <!-- Why? -->',
    '## Type of change\n- [ ] Bug',
    '## How was it tested?',
    '**Breaking changes**:',
    '## Screenshots',
    '## Checklist\nRead the guide.',
  ].join('\r\n\r\n');

  expect(openHeadingsOf(template)).toEqual(['Motivation and context', 'Breaking changes:']);
});
