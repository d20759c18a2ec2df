import { strFromU8, unzipSync } from 'fflate';
import { startJob } from './runner.js';
import { scriptedAgent } from './script.js';

/** Runs the action on a stand-in, with an agent that follows a script. It has no sandbox unless one is asked for. */
export function actionOn(github, usualInputs = {}) {
  async function startAction(event, steps = [], options = {}) {
    const agent = scriptedAgent(github.scratch.folder('agent'), steps);
    const scripted = {
      agent: 'command',
      agent_command: agent.command,
      sandbox: 'none',
      sandbox_writable: agent.folder,
    };
    const inputs = { ...scripted, ...usualInputs, ...options.inputs };
    const job = await startJob(github, event, { ...options, inputs, env: { NO_COLOR: '1', ...options.env } });

    const done = job.done.then((result) => {
      const calls = agent.calls();
      const prompts = { worker: [], reviewer: [], security: [] };
      for (const { role, prompt } of calls) (prompts[role] ??= []).push(prompt);
      const context = () => filesOf(github.artifacts.findLast(({ runId }) => runId === result.runId));
      return {
        ...result,
        status: result.outputs.final_status,
        calls,
        roles: calls.map(({ role }) => role),
        prompts,
        context,
      };
    });
    return Object.create(job, { done: { value: done }, agent: { value: agent } });
  }

  return { startAction, runAction: async (...args) => (await startAction(...args)).done };
}

/** An artifact's files as text, by name. */
export function filesOf({ zip }) {
  return Object.fromEntries(Object.entries(unzipSync(zip)).map(([name, bytes]) => [name, strFromU8(bytes)]));
}
