import type { Config } from '../config/config.js';
import type { AgentName } from '../config/settings.js';
import type { Agent, AgentCall, AgentResult } from '../loop/ports/agent.js';
import type { AgentHost, Invoke } from './backend.js';
import { BACKENDS } from './backends.js';
import { customInvoker } from './command.js';
import type { Knowledge } from './knowledge/knowledge.js';
import { choiceFor, runCall } from './run-call.js';
import { unusableSettings } from './unusable-settings.js';

export interface PreparedAgent extends Agent {
  /** Call it before any child starts, so that no child can replace the agents' programs. */
  prepare(): Promise<void>;
  /** Ends any call that is still going, and waits for it. */
  close(): Promise<void>;
}

/** Every agent that a run with these settings can call. */
export function agentsNeeded({ agent, reviewer_agent, hats, workerBackend }: Config): AgentName[] {
  const backends = hats ? [hats.backend, ...hats.hats.map((hat) => hat.backend)] : [];
  const ofHats = backends.flatMap((backend) => (backend?.custom ? [] : (backend?.agent ?? [])));
  return [...new Set([...(workerBackend?.custom ? [] : [agent]), reviewer_agent ?? agent, ...ofHats])];
}

export function createAgent(host: AgentHost): PreparedAgent {
  const prepared = new Map<AgentName, Promise<Invoke>>();
  const calls = new Set<Promise<unknown>>();
  const closing = new AbortController();

  let read: Promise<Knowledge> | undefined;

  function readOnce(): Promise<Knowledge> {
    if (!read) for (const warning of unusableSettings(host.config)) host.log.warn(warning);
    return (read ??= host.readKnowledge());
  }

  function prepareOnce(name: AgentName): Promise<Invoke> {
    const invoke = prepared.get(name) ?? BACKENDS[name].prepare(host);
    prepared.set(name, invoke);
    return invoke;
  }

  async function makeCall(call: AgentCall, stop: AbortSignal): Promise<AgentResult> {
    const choice = choiceFor(call, host.config);
    const { custom, extraArgs, agent } = choice;
    const invoke = custom ? customInvoker(custom, extraArgs, host.log) : await prepareOnce(agent);
    return runCall({ call, choice, invoke, knowledge: await readOnce(), stop }, host);
  }

  return {
    async prepare() {
      await readOnce();
      for (const name of agentsNeeded(host.config)) await prepareOnce(name);
    },
    call(call, stop) {
      const result = makeCall(call, AbortSignal.any([stop, closing.signal]));
      calls.add(result);
      return result.finally(() => calls.delete(result));
    },
    async close() {
      closing.abort();
      await Promise.allSettled(calls);
    },
  };
}
