import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Config } from '../config/config.js';
import type { AgentName } from '../config/settings.js';
import type { Agent, AgentCall, AgentResult } from '../loop/ports/agent.js';
import { settingsOf } from '../loop/roles/index.js';
import { pickVariables } from '../process/environment.js';
import { tryRemove } from '../process/files/remove.js';
import type { Environment } from '../process/launcher.js';
import { paragraphs } from '../prompts/blocks.js';
import type { AgentHost, Invocation, Invoke } from './backend.js';
import { BACKENDS } from './backends.js';
import { customInvoker } from './command.js';
import { openOutbox } from './hat-tools/emit.js';
import { openHatTools, type HatTools } from './hat-tools/hat-tools.js';
import type { Knowledge } from './knowledge/knowledge.js';
import { CUSTOM_HEADERS } from './proxy/gateway-headers.js';
import { usageLimitIn } from './text/usage-limit.js';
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
    const { agent, model: rolesModel, maxTurns, tools } = settingsOf(call.role, host.config);
    const backend = call.hat?.backend ?? (call.role === 'worker' ? host.config.workerBackend : undefined);
    const chosen = backend?.agent ?? agent;
    const invoke = backend?.custom ? customInvoker(backend.custom, backend.args, host.log) : await prepareOnce(chosen);
    // A model is named for one agent, and would mean nothing to a hat that runs on another.
    const model = backend?.custom || chosen === agent ? (call.model ?? rolesModel) : undefined;

    const isUsersProgram = backend?.custom !== undefined || chosen === 'command';
    // These headers may hold a gateway's key and are normally withheld, but a program with no key proxy needs them.
    const customHeaders = pickVariables(host.env, (name) => isUsersProgram && name === CUSTOM_HEADERS);

    const knowledge = await readOnce();
    const scratch = await newScratch(host.launcher.sharedDir);
    let hatTools: HatTools | undefined;
    try {
      const imageFiles = await writeImages(call, scratch);
      const outbox = call.hat && (await openOutbox(call.hat, scratch));
      hatTools = call.hat && openHatTools(host, call.tree.cwd, scratch);
      const hatEnv = { ...outbox?.env, ...hatTools?.env };
      const launch: Invocation['launch'] = (child) =>
        host.launcher.run({
          ...child,
          tree: call.tree,
          env: { ...customHeaders, ...variablesOf(call, model, imageFiles), ...hatEnv, ...child.env },
          pathPrefix: outbox ? [outbox.bin] : [],
          timeoutMs: call.timeoutMs,
          stop: child.stop ? AbortSignal.any([stop, child.stop]) : stop,
        });

      const extraArgs = backend?.args ?? [];
      const withNotes = { ...call, prompt: paragraphs(call.prompt, hatTools?.text) };
      const start = () =>
        invoke({ call: withNotes, model, extraArgs, maxTurns, tools, knowledge, imageFiles, scratch, launch });
      // A vendor's CLI is not shown `.ralph/`: its prompt has it all, and the checks that it runs would see the files.
      const result = await (isUsersProgram ? host.withOwnFiles(start) : start());
      if (result.kind !== 'ended') return result;

      const limit = result.answer === undefined && usageLimitIn(result.text, Date.now());
      if (limit) return { kind: 'failed', failure: limit, usage: result.usage };
      return { ...result, emitted: (await outbox?.collect()) ?? [] };
    } finally {
      hatTools?.close();
      // What cannot be removed now goes with the launcher's folder, and must not cost the call its result.
      await rm(scratch, { recursive: true, force: true }).catch(() => undefined);
    }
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

/** At the same path for every call where it can be, since a continued conversation remembers the paths of its skills. */
async function newScratch(sharedDir: string): Promise<string> {
  const usual = join(sharedDir, 'agent');
  if (!tryRemove(usual)) return mkdtemp(`${usual}-`);
  await mkdir(usual, { mode: 0o700 });
  return usual;
}

function writeImages({ images = [] }: AgentCall, scratch: string): Promise<string[]> {
  return Promise.all(
    images.map(async ({ type, bytes }, index) => {
      const file = join(scratch, `image-${index + 1}.${type.replace('image/', '')}`);
      await writeFile(file, bytes);
      return file;
    }),
  );
}

function variablesOf(call: AgentCall, model: string | undefined, imageFiles: string[]): Environment {
  const { hat, role, iteration, budgetUsd } = call;
  return {
    RALPH_ROLE: hat?.id ?? role,
    RALPH_ITERATION: String(iteration),
    RALPH_BUDGET_USD: String(Number(budgetUsd.toFixed(6))),
    ...(hat && { RALPH_HAT: hat.id }),
    ...(model && { RALPH_MODEL: model }),
    ...(imageFiles.length > 0 && { RALPH_IMAGES: imageFiles.join('\n') }),
  };
}
