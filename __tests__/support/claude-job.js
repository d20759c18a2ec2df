import { agentBin, startModel } from '../stand-ins/model/index.js';
import { closing } from './action.js';

/** A scripted model, and the options with which a job runs the real `claude` binary against it. */
export async function withClaude(script, inputs = {}) {
  const model = closing(await startModel(script));
  const options = {
    inputs: { agent: '', agent_command: '', anthropic_api_key: 'dummy-model-key-0123456789', ...inputs },
    // Ralph's own retries are what is under test.
    env: { ...model.env, CLAUDE_CODE_MAX_RETRIES: '0' },
    path: [agentBin('claude')],
  };
  return { model, options };
}
