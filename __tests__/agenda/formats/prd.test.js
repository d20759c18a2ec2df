import { expect, test } from '@jest/globals';
import { done, itemsOf, lines, marked } from './plans.js';
import { fixture } from './saved-forms.js';

const path = 'prd.json';
const plan = fixture('plans/prd.json');

test("a story's text has all that the worker needs", () => {
  expect(itemsOf(path, plan)[1].text.split('\n\n')).toEqual([
    'L-2: Send a 📚 reminder to Zoë',
    'three days before the due date',
    'Acceptance criteria:\n- No reminder for a returned book',
    'Notes: Templates are in C:\\new\\café',
  ]);
});

test("a done story passes and keeps a person's notes as they were written", () => {
  expect(marked(path, plan, 1, done)).toContain(
    lines('"passes": true,', String.raw`      "notes": "Templates are in C:\\new\\caf\u00e9\nDone by ralph: 0a1b2c3"`),
  );
});

test('missing properties are added in the layout of their neighbours', () => {
  const bare = '{"userStories": [{\r\n\t"title": "Lend" // first\r\n}]}';

  expect(marked(path, bare, 0, done)).toBe(
    '{"userStories": [{\r\n\t"title": "Lend",\r\n\t"passes": true,\r\n\t"notes": "Done by ralph: 0a1b2c3" // first\r\n}]}',
  );
});

test.each([
  ['{\n"userStories": [\n{"title": "a"} {"title": "b"}]}', 'prd.json:3: this is not JSON (comma expected)'],
  ['```json\n{}\n```', 'Remove the ``` lines'],
  ['[]', 'prd.json:1: the plan has no items'],
  ['{"name": "Loans"}', 'prd.json:1: the plan must be a list of stories, or have one in "userStories"'],
  ['{"stories": "Lend"}', 'prd.json:1: stories must be a list of stories, got "Lend"'],
  ['{"tasks": ["Lend"]}', 'prd.json:1: tasks[0] must be an object with a "title"'],
  ['[{"title": "a",\n"status": "approved"}]', 'prd.json:2: [0].status must be a word such as "pending"'],
  ['[{"title": "a",\n"priority": "soon"}]', 'prd.json:2: [0].priority must be a number, "P0" to "P9"'],
  ['{"userStories": []}', 'prd.json:1: the plan has no items'],
  ['{"userStories": [\n{"id": 1}]}', 'prd.json:2: userStories[0].title must be text'],
  ['{"userStories": [{"title": "a",\n"passes": "no"}]}', 'prd.json:2: userStories[0].passes must be true or false'],
])('%j is refused with its line', (text, message) => {
  expect(() => itemsOf(path, text)).toThrow(message);
});
