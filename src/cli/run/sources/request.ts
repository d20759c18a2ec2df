/** Finds the request of a local run, and reads it again whenever the loop asks. */
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { UserError } from '../../../errors.js';
import type { RequestSource } from '../../../loop/ports/source.js';
import type { Notes } from '../../../loop/ports/store.js';
import { bodyPiece, notesPiece, textOf } from '../../../loop/request.js';
import { MAX_REQUEST_CHARS } from '../../../prompts/request.js';
import { decodeText } from '../../../text/decode.js';
import { assertReadable, plainText, withoutByteOrderMark } from '../../../text/plain-text.js';
import type { Sanitiser } from '../../../text/sanitiser.js';
import { openProject, type Project, type ProjectOptions } from '../../project.js';
import { recordOf, type Ask, type RunRecord } from '../../runs/record.js';
import { fileNamed, isFile, type RunLocation } from '../../runs/run-location.js';
import type { RunOptions } from './source.js';

const PROMPT = 'PROMPT.md';
const EXECPLAN = '.agent/execplans/execplan.md';
const LOOKS_LIKE_A_FILE = /^\S+\.(md|markdown|txt|org|json)$/i;

export interface Asked {
  project: Project;
  ask: Ask;
  /** What is stored, so that a later command line need not repeat it. */
  lasting: Pick<RunRecord, 'ask' | 'plan'>;
}

export async function findRequest(
  location: RunLocation,
  words: Pick<RunOptions, 'request' | 'prompt'>,
  options: ProjectOptions,
): Promise<Asked> {
  const record = recordOf(location);
  const given = await askIn(words, location);
  const repeats = given === undefined || JSON.stringify(given) === JSON.stringify(record.ask);
  const storedPlan = repeats ? record.plan : undefined;
  const project = await openProject(location, { ...options, plan: storedPlan });
  const { config, folder } = project;

  const plan = options.flags.values.plan ? config.plan : storedPlan;
  const asked = (ask: Ask): Asked => ({ project, ask, lasting: { ask, plan } });
  if (given) return asked(given);
  const lostItsPlan = record.ask?.kind === 'plan' && config.plan === undefined;
  // The stored request applies only to the plan that it was given with.
  if (record.ask && plan === record.plan && !lostItsPlan) return asked(record.ask);

  // The request in ralph.yml is not stored, so that an edit to it counts.
  const ofSettings = settingsAsk(project);
  if (ofSettings) return { project, ask: ofSettings, lasting: { ask: undefined, plan } };
  if (isFile(join(folder, PROMPT))) return asked({ kind: 'file', file: join(folder, PROMPT) });
  if (config.plan !== undefined) return asked({ kind: 'plan' });

  if (isFile(join(folder, EXECPLAN))) {
    const withPlan = await openProject(location, { ...options, plan: EXECPLAN, log: { warn: () => undefined } });
    return { project: withPlan, ask: { kind: 'plan' }, lasting: { ask: { kind: 'plan' }, plan: EXECPLAN } };
  }
  throw new UserError(
    `There is no request. Give one, as in ralph run "Add a slugify function", write ${PROMPT}, or name a --plan.`,
  );
}

function settingsAsk({ config, folder }: Project): Ask | undefined {
  const { prompt, promptFile } = config.defaultRequest ?? {};
  if (prompt) return { kind: 'text', text: prompt };
  if (!promptFile) return undefined;
  const file = resolve(folder, promptFile);
  // Most files name PROMPT.md whether or not there is one, and that must not stand in the way of a plan.
  const isOptional = config.plan !== undefined || file === join(folder, PROMPT);
  return isOptional && !config.hats && !isFile(file) ? undefined : { kind: 'file', file };
}

export async function askIn(
  { request: argument, prompt }: Pick<RunOptions, 'request' | 'prompt'>,
  location: RunLocation,
): Promise<Ask | undefined> {
  if (argument === undefined) return prompt === undefined ? undefined : { kind: 'text', text: prompt };
  if (prompt !== undefined) throw new UserError('There are two requests. Give one, and put its words in quotes.');
  if (argument === '-') {
    const text = decodeText(await buffer(process.stdin), 'The request');
    return { kind: 'text', text: withoutByteOrderMark(text) };
  }
  const file = fileNamed(location, argument);
  if (file?.endsWith('.json')) throw new UserError(`${argument} is no request. If it is a plan, give it with --plan.`);
  if (file) return { kind: 'file', file };
  if (!LOOKS_LIKE_A_FILE.test(argument)) return { kind: 'text', text: argument };
  throw new UserError(
    `The request names ${argument}, which is not there. Correct the path, or say in words what to do.`,
  );
}

/** `stored` stands in for a file that has gone, as it does when the user switches branches. */
export function requestTextOf({ ask, project }: Pick<Asked, 'ask' | 'project'>, stored = ''): string {
  switch (ask.kind) {
    case 'plan':
      return `Carry out the plan in ${project.config.plan ?? ''}.`;
    case 'text':
      return checked(ask.text, 'The request');
    case 'file':
      if (isFile(ask.file)) return checked(decodeText(readFileSync(ask.file), ask.file), ask.file);
      if (stored) return stored;
      throw new UserError(`${ask.file} should hold the request, and is not there. Write it, or give another request.`);
  }
}

function checked(text: string, name: string): string {
  if (text.trim() === '') throw new UserError(`${name} is empty. Say what to do.`);
  if (text.length > MAX_REQUEST_CHARS) {
    const fix = 'Commit the details as a file, and name that file in a shorter request.';
    throw new UserError(`${name} has ${text.length} characters, and the limit is ${MAX_REQUEST_CHARS}. ${fix}`);
  }
  assertReadable(text, name, MAX_REQUEST_CHARS);
  return plainText(text);
}

export function localSource(asked: Asked, notes: Notes, sanitiser: Sanitiser): RequestSource {
  return {
    read({ branch, request }) {
      const text = sanitiser.redactKnown(requestTextOf(asked, textOf(request, 'body')));
      const body = bodyPiece(text);
      return Promise.resolve({ pieces: [body, ...notesPiece(notes.read())], branch, remoteHead: undefined });
    },
  };
}
