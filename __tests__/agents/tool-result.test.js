import { expect, test } from '@jest/globals';
import { activitiesOf } from '../../src/agents/index.js';

const shown = (event) => activitiesOf(JSON.stringify(event)).filter(({ tag }) => tag !== 'other');
const ofClaude = (content, is_error = false) =>
  shown({ type: 'user', message: { content: [{ type: 'tool_result', content, is_error }] } });
const ofCodex = (aggregated_output, exit_code = 0) =>
  shown({ type: 'item.completed', item: { type: 'command_execution', aggregated_output, exit_code } });

test.each([
  ['Test Suites: 1 passed, 1 total\nTests:       4 passed, 4 total', ['PASS']],
  ['Tests:       \x1b[31m1 failed\x1b[39m, 3 passed, 4 total', ['FAIL']],
  ['===== 2 passed, 1 warning in 0.12s =====', ['PASS']],
  ['1 failed, 2 passed in 0.12s', ['FAIL']],
  ['test result: ok. 3 passed; 0 failed; 0 ignored', ['PASS']],
  ['FAIL\texample.com/a\t0.01s\nok  \texample.com/b\t0.02s', ['FAIL']],
  ['# pass 3\n# fail 0', ['PASS']],
  ['  3 passing (5ms)\n  1 failing', ['FAIL']],
  ['5 examples, 0 failures', ['PASS']],
  ['Built.\nEvent emitted: build.done', ['event']],
  ['     1\tTests: 4 passed\nThe word FAIL is in this file.', []],
])('the result %j is tagged %j', (output, tags) => {
  for (const activities of [ofClaude(output), ofClaude([{ type: 'text', text: output }]), ofCodex(output)]) {
    expect(activities.map(({ tag }) => tag)).toEqual(tags);
  }
});

test('a command that failed is never shown as a pass', () => {
  expect([...ofClaude('3 passing', true), ...ofCodex('3 passing', 1)]).toEqual([]);
});
