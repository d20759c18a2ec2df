/** Why the base cannot be worked on, and what a person can do about it. */
import type { Config } from '../../config/config.js';
import { paragraphs } from '../../prompts/blocks.js';
import { code, codeList, fence } from '../../text/markdown.js';
import type { CommandResult } from '../ports/checks.js';
import type { Base } from '../state.js';
import { failureReport, withoutLogPath } from './check-failure.js';

type Missing = NonNullable<CommandResult['missing']>;

export function missingProgramAdvice(command: string, { program, step }: Missing, config: Config): string {
  const cause = `${code(command)} needs ${code(program)}, which is not installed.`;
  if (config.sandbox === 'container') return `${cause} Set \`container_image\` to an image that has it.`;
  if (config.host === 'terminal') return `${cause} Install it, and put it on \`PATH\`.`;
  return `${cause} Add this step to the workflow, before Ralph's:\n${fence(step)}`;
}

export function setupFailure(result: CommandResult, base: Base, config: Config): string {
  const ownStep = config.host === 'action' ? ', or install in a step of the workflow before Ralph and' : ', or';
  const remedy = config.setup === undefined ? 'Give your own commands in `setup`' : 'Correct `setup`';
  return paragraphs(
    `Setup fails on the base, before any change is made. ${remedy}${ownStep} set it to \`none\`.`,
    result.missing && missingProgramAdvice(result.command, result.missing, config),
    withoutLogPath(failureReport(result)),
    ...droppedSetupReports(base),
    restrictionsAdvice(base),
  );
}

export function checkFailure(result: CommandResult, missing: Missing, base: Base, config: Config): string {
  return paragraphs(
    missingProgramAdvice(result.command, missing, config),
    withoutLogPath(failureReport(result)),
    ...droppedSetupReports(base),
    'If adding that program is the work itself, set `preflight: false`.',
  );
}

function droppedSetupReports({ droppedSetup }: Base): string[] {
  return droppedSetup.map(({ report }) => `Before that, Ralph's own setup: ${withoutLogPath(report)}`);
}

/** Lists what the project's own CI has, and Ralph's agents and checks do not. */
export function restrictionsAdvice({ restrictions: { variables, hidden, readOnly }, hosts }: Base): string {
  const line = (text: string, names: string[]) => (names.length > 0 ? `- ${text}: ${codeList(names)}` : []);
  return [
    'If it passes in your own CI, it may need something that Ralph keeps from agents and checks. `pass_env` lets a variable through, and `sandbox_writable` a path.',
    line('Variables withheld', variables),
    line('Paths hidden', hidden),
    line('Paths that are read-only', readOnly),
    hosts ? '- Under `allowed_hosts`, a program that ignores `HTTPS_PROXY` reaches no other machine' : [],
  ]
    .flat()
    .join('\n');
}
