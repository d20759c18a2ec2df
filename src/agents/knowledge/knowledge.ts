/** What the repository has written down for agents, read from the base so that no worker can instruct a later call. */
import { join } from 'node:path';
import type { BaseTree } from '../../loop/ports/base-tree.js';
import type { Log } from '../../loop/ports/log.js';
import type { Environment } from '../../process/launcher.js';
import { bullets, paragraphs } from '../../prompts/blocks.js';
import { writeNew } from '../write-new.js';
import { denyRulesIn, type DenyRules } from './deny-rules.js';
import { folderCopier, type CopyFolder } from './folders.js';
import { instructionsIn, isAbout, type Instruction } from './instructions.js';
import { mcpServersIn, type McpServers } from './mcp.js';

export interface Knowledge {
  /** The working directory, as git names it. */
  prefix: string;
  instructions: Instruction[];
  deny: DenyRules[];
  mcpServers: McpServers;
  copyFolder: CopyFolder;
}

export interface KnowledgeSource {
  base: BaseTree;
  prefix: string;
  mcpConfig: string | undefined;
  /** The variables that agents get. */
  env: Environment;
  log: Pick<Log, 'warn'>;
}

const MAX_SCOPED_CHARS = 32_000;
const MAX_NAMED = 100;

export async function readKnowledge({ base, prefix, mcpConfig, env, log }: KnowledgeSource): Promise<Knowledge> {
  const folders = prefix.split('/').map((_, depth, names) =>
    names
      .slice(0, depth)
      .map((name) => `${name}/`)
      .join(''),
  );
  return {
    prefix,
    instructions: await instructionsIn(base, folders),
    deny: await denyRulesIn(base, folders, log),
    mcpServers: mcpConfig === undefined ? {} : await mcpServersIn(base, prefix, mcpConfig, env),
    copyFolder: folderCopier(base, folders, log),
  };
}

/** The instructions as one text, each with the files that it is about. */
export function joined(instructions: Instruction[]): string {
  return paragraphs(
    ...instructions.map(({ text, scope }) => (scope ? `Only for ${scope.join(', ')}:\n${text}` : text)),
  );
}

/**
 * For a program that cannot load instructions as it comes to their files. Those for the `changed` paths come first,
 * and those that do not fit are written into `scratch` and named.
 */
export async function allInstructions(
  { instructions }: Knowledge,
  changed: string[],
  scratch: string,
): Promise<string> {
  const inOrder = instructions.toSorted((a, b) => Number(isAbout(b, changed)) - Number(isAbout(a, changed)));
  let room = MAX_SCOPED_CHARS;
  const shown = inOrder.filter(({ scope, text }) => !scope || (room -= text.length) >= 0);

  const folder = join(scratch, 'instructions');
  const others = inOrder.filter((each) => !shown.includes(each));
  for (const { path, text } of others) await writeNew(join(folder, path), text);
  const named = others.slice(0, MAX_NAMED).map(({ path, scope }) => `${path}: ${scope?.join(', ') ?? ''}`);
  return paragraphs(joined(shown), bullets(`More are in ${folder}. Read each before you work on its files:`, named));
}
