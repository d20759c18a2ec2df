/** Runs a preset. As with `agent_command`, the answer is the last JSON object in what the model says. */
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { AgentResult } from '../../loop/ports/agent.js';
import { ROLES } from '../../loop/roles/index.js';
import { Tail } from '../../process/tail.js';
import { cutOff, failed, type AgentHost, type Backend, type Invocation } from '../backend.js';
import { allInstructions } from '../knowledge/knowledge.js';
import { provide } from '../programs/install.js';
import { commandOf, type Program } from '../programs/program.js';
import { loopbackBypass } from '../proxy/route.js';
import { activity, unrecognised, withRelativePaths } from '../text/activity.js';
import { lastObjectIn, parseObject } from '../text/json.js';
import { endOf, MAX_ERROR_CHARS } from '../text/limits.js';
import { accessFor, checkAccess } from './access.js';
import { crashOf, explainError } from './failure.js';
import type { Preset } from './preset.js';
import { activitiesIn, PresetTranscript } from './transcript.js';

export function presetBackend(preset: Preset): Backend & { preset: Preset } {
  return {
    preset,
    async prepare(host) {
      checkAccess(preset, host);
      const program = await provide(preset, host);
      return (invocation) => runPreset(preset, program, invocation, host);
    },
  };
}

async function runPreset(
  preset: Preset,
  program: Program,
  invocation: Invocation,
  host: AgentHost,
): Promise<AgentResult> {
  const { call, model, knowledge, scratch } = invocation;
  const access = accessFor(preset, model, host);
  const home = join(scratch, preset.name);
  await mkdir(home);
  const instructions = await allInstructions(knowledge, call.changedPaths ?? [], scratch);
  const { mayEdit } = ROLES[call.role];
  const { args, env, input } = await preset.commandFor({ ...invocation, home, mayEdit, instructions }, host);

  const isInContainer = host.launcher.sandbox === 'container';
  const command = commandOf(program, [...args, ...invocation.extraArgs], isInContainer);
  const transcript = new PresetTranscript();
  const stderr = new Tail(MAX_ERROR_CHARS);
  const exit = await invocation.launch({
    command,
    input,
    env: { ...loopbackBypass(host.env), ...access.env, ...env },
    mounts: { readable: [program.root, ...(command.file === process.execPath ? [command.file] : [])] },
    reaches: access.reaches,
    onLine(line, stream) {
      if (stream === 'stderr') stderr.add(line);
      const event = stream === 'stdout' ? parseObject(line) : undefined;
      const reports = event ? preset.read(event) : [];
      // The log redacts only whole secrets, and a fragment may hold half of one, so it gets the message once it is whole.
      if (!reports.some(({ kind }) => kind === 'fragment')) {
        if (reports.length > 0 && transcript.isMessageOpen) logMessage(transcript.text, host);
        const activities = withRelativePaths(reports.flatMap(activitiesIn), call.tree.root);
        host.log.stream(line, event ? activities : unrecognised(line));
      }
      for (const report of reports) transcript.add(report);
    },
  });

  const { usage, error, text } = transcript;
  if (exit.kind !== 'exited') return cutOff(exit, usage);
  // The exit code alone is not enough: a worker that exits 0 with no answer would be taken to be done.
  if (error) return failed(explainError(error, preset, access, call), usage);
  if (exit.code !== 0 || !transcript.hasReply) return failed(crashOf(preset, exit.code, stderr.text()), usage);
  return { kind: 'ended', answer: lastObjectIn(text), text: endOf(text), usage };
}

function logMessage(text: string, { log }: AgentHost): void {
  log.stream(JSON.stringify({ type: 'message', role: 'assistant', content: text }), [activity('think', text)]);
}
