import { expect, test } from '@jest/globals';
import { PLAIN_PATH } from '../cli/terminal-harness.js';
import { calculator } from '../e2e/long/eval/history.js';
import { answer, startModel } from '../stand-ins/model/index.js';
import { closing } from '../support/action.js';
import { BIN, describeEachProgram } from './programs.js';

describeEachProgram('$agent', ({ agent, envFor }) => {
  test('has no web tool in an evaluation', async () => {
    const user = calculator();
    const asks = [answer({ status: 'BLOCKED', summary: 'Which add?' })];
    const model = closing(await startModel([asks, asks]));
    const env = { ...envFor(model.url), PATH: `${BIN}:${PLAIN_PATH}` };

    for (const command of [['run', 'Make add add'], ['eval']]) {
      await user.ralph([...command, `--agent=${agent}`, '--sandbox=none'], { env });
    }

    const [inRun, inEvaluation] = model.conversations.map(({ tools }) => tools.filter((name) => /web/i.test(name)));
    // With a provider of the user's own, Copilot is offline and has none in a run either.
    expect(inRun.length > 0).toBe(agent !== 'copilot');
    expect(inEvaluation).toEqual([]);
  });
});
