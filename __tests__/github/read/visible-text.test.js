import { expect, test } from '@jest/globals';
import { visibleText, visibleTitle } from '../../../src/github/read/request/visible-text.js';

const tags = (text) => text.replace(/./g, (letter) => String.fromCodePoint(0xe0000 + letter.charCodeAt(0)));

test.each([
  ['a comment', 'a <!-- hidden --> b', 'a  b'],
  ['a comment that holds a fence', '<!--\n```\nhidden\n```\n-->\nb', '\nb'],
  ['a comment that is never closed', 'a\n\n<!-- hidden\n\nhidden', 'a\n\n'],
  ['a comment left open in a block', '<div>\n<!-- hidden\n\nhidden', '<div>\n'],
  ['a comment between escaped backticks', '\\`<!-- hidden -->\\`', '\\`\\`'],
  ['other markup that browsers skip', 'a<?hidden?><!HIDDEN x>b', 'ab'],
  ['invisible characters', `\ufeffa\u200b\u202e\u200d${tags('hidden')}\0b`, 'ab'],
  ['the same as entities', 'a&#8203;&#xE0068;&zwj;&amp;&#65;', 'a&amp;&#65;'],
  ['a message behind an emoji', `🏴${tags('hidden')}\u{e007f}❤\ufe0f\ufe0f\ufe01`, '🏴❤\ufe0f'],
  ['an unused definition', '[//]: # (hidden)\n\na', '\n\na'],
  ['a second definition, and a title', '[a]\n\n[a]: b "hidden"\n[a]: hidden', '[a]\n\n[a]: b\n'],
  ['an unused footnote', 'a\n\n[^1]: hidden `code`', 'a\n\n'],
  ['alt text and titles', '![hidden](a.png) [`b`](c "hidden")[](hidden)', '![](a.png) [`b`](c)'],
  ['attributes', '<img alt="hidden > x" src="a.png" data-x=hidden />', '<img src="a.png" />'],
  ['words after the language of a fence', '```js hidden\na\n```', '```js\na\n```'],
  ['a cell beyond the last column', '| a |\n| - |\n| b | hidden |', '| a |\n| - |\n| b '],
  ['carriage returns outside code', 'a\r\n```\r\nb\r\n```\r\nc', 'a\n```\r\nb\r\n```\nc'],
])('drops %s', (_, markdown, visible) => {
  expect(visibleText(markdown)).toBe(visible);
});

test.each([
  ['code', '```html\n<!-- a\u200b -->\n```\n\n    <!-- b -->\n\n- `<!-- c --> &#8203;`'],
  ['emoji', `👩🏽‍💻 ❤️‍🔥 1️⃣ 🏴${tags('gbsct')}\u{e007f}`],
  ['scripts that need joiners', 'می\u200cخواهم क्\u200dष'],
  ['ordinary Markdown', '# A  \n\n* [ ] b < c [d][e][^f]\n\n[e]:  <g>\n\n[^f]: h\n\n<details open>i</details>\n'],
  ['an opening that GitHub shows as text', 'a <!-- b'],
  ['a long pasted log', `<b>a</b>\n\`\`\`\n${'- [a] <b>\n'.repeat(6000)}\`\`\``],
  ['a long checklist', `<b>a</b>\n\n${'- [ ] one more step\n'.repeat(1000)}`],
])('keeps %s', (_, markdown) => {
  expect(visibleText(markdown)).toBe(markdown);
});

test.each(['- ', '[a]', 'www.a_'])('a flood of %j is left out rather than half read', (piece) => {
  expect(visibleText(`${piece.repeat(10_000)}<!-- hidden -->`)).toMatch(/^\(Left out/);
});

test('a title is not Markdown', () => {
  expect(visibleTitle(`Keep <!-- a --> 👩‍💻\u200b${tags('hidden')}`)).toBe('Keep <!-- a --> 👩‍💻');
});
