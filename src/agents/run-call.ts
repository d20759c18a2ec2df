/** Makes one call on any back end, with a scratch folder, the shared variables and a hat's tools. */
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Config } from '../config/config.js';
import type { HatBackend } from '../config/hats/hat.js';
import type { AgentName } from '../config/settings.js';
import type { AgentCall, AgentResult } from '../loop/ports/agent.js';
import { settingsOf } from '../loop/roles/index.js';
import { pickVariables } from '../process/environment.js';
import { tryRemove } from '../process/files/remove.js';
import type { Environment } from '../process/launcher.js';
import { paragraphs } from '../prompts/blocks.js';
import type { AgentHost, Invocation, Invoke } from './backend.js';
import { openOutbox } from './hat-tools/emit.js';
import { openHatTools, type HatTools } from './hat-tools/hat-tools.js';
import type { Knowledge } from './knowledge/knowledge.js';
import { CUSTOM_HEADERS } from './proxy/gateway-headers.js';
import { usageLimitIn } from './text/usage-limit.js';

/** What the settings and the hat choose for one call. */
export interface Choice extends Pick<Invocation, 'model' | 'extraArgs' | 'maxTurns' | 'tools'> {
  agent: AgentName;
  /** A program of the user's that runs in place of `agent`. */
  custom: HatBackend['custom'];
}

interface PreparedCall {
  call: AgentCall;
  choice: Choice;
  invoke: Invoke;
  knowledge: Knowledge;
  stop: AbortSignal;
}

export function choiceFor(call: AgentCall, config: Config): Choice {
  const role = settingsOf(call.role, config);
  const backend = call.hat?.backend ?? (call.role === 'worker' ? config.workerBackend : undefined);
  const agent = backend?.agent ?? role.agent;
  return {
    agent,
    custom: backend?.custom,
    // A model is named for one agent, and would mean nothing to a hat that runs on another.
    model: backend?.custom || agent === role.agent ? (call.model ?? role.model) : undefined,
    extraArgs: backend?.args ?? [],
    maxTurns: role.maxTurns,
    tools: role.tools,
  };
}

export async function runCall(
  { call, choice, invoke, knowledge, stop }: PreparedCall,
  host: AgentHost,
): Promise<AgentResult> {
  const { model, extraArgs, maxTurns, tools } = choice;
  const isUsersProgram = choice.custom !== undefined || choice.agent === 'command';
  // These headers may hold a gateway's key and are normally withheld, but a program with no key proxy needs them.
  const customHeaders = pickVariables(host.env, (name) => isUsersProgram && name === CUSTOM_HEADERS);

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

/** The folder keeps one path where it can, since a continued conversation remembers the paths of its skills. */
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
