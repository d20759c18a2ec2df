import type { AgentName } from '../config/settings.js';
import type { Activity } from '../loop/ports/log.js';
import type { Backend } from './backend.js';
import { claude } from './claude/claude.js';
import { codex } from './codex/codex.js';
import { command } from './command.js';
import { inspectPreset } from './presets/access.js';
import { presetBackend } from './presets/backend.js';
import { copilot } from './presets/copilot.js';
import { gemini } from './presets/gemini.js';
import { opencode } from './presets/opencode.js';
import type { Preset } from './presets/preset.js';
import { activitiesIn } from './presets/transcript.js';
import type { Installation, InspectionHost } from './programs/inspect.js';
import { unrecognised } from './text/activity.js';
import { parseObject } from './text/json.js';
import { cliBackend } from './vendor/backend.js';
import type { Cli } from './vendor/cli.js';
import { inspectCli } from './vendor/inspect.js';

/** `cli` or `preset` is the program behind a back end. `command` has neither. */
export const BACKENDS: Record<AgentName, Backend & { cli?: Cli; preset?: Preset }> = {
  claude: cliBackend(claude),
  codex: cliBackend(codex),
  gemini: presetBackend(gemini),
  opencode: presetBackend(opencode),
  copilot: presetBackend(copilot),
  command,
};

const CLIS = Object.values(BACKENDS).flatMap((backend) => backend.cli ?? []);
const PRESETS = Object.values(BACKENDS).flatMap((backend) => backend.preset ?? []);

function describe(rawLine: string) {
  const event = parseObject(rawLine);
  return event && CLIS.map((cli) => cli.describe(event)).find(Boolean);
}

/** What one line of any agent's output means. */
export function activitiesOf(rawLine: string): Activity[] {
  const described = describe(rawLine);
  if (described) return described.activities;
  const event = parseObject(rawLine);
  const reports = event && PRESETS.map((preset) => preset.read(event)).find((each) => each.length > 0);
  return reports?.flatMap(activitiesIn) ?? unrecognised(rawLine);
}

/** A name shared by lines of the same shape, such as `assistant:tool_use:Bash`. */
export function kindOf(rawLine: string): string {
  const type = parseObject(rawLine)?.type;
  return describe(rawLine)?.kind ?? (typeof type === 'string' ? type : 'text');
}

/** Whether an agent's CLI is ready, without installing it or calling a model. Undefined for `command`. */
export async function inspectAgent(name: AgentName, host: InspectionHost): Promise<Installation | undefined> {
  const { cli, preset } = BACKENDS[name];
  if (preset) return inspectPreset(preset, host);
  return cli && inspectCli(cli, host);
}
