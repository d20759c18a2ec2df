/** Reads SWE-bench instances. */
import { z } from 'zod';
import { shown } from '../../../config/resolve.js';
import { messageOf, UserError } from '../../../errors.js';
import type { Git } from '../../../git/git.js';
import { resolveCommit } from '../../../git/history.js';
import { decodeText } from '../../../text/decode.js';
import { assertReadable, pasteFix, plainText } from '../../../text/plain-text.js';
import type { Candidate, Skipped } from '../instance.js';

const words = z.string({ error: 'text' }).regex(/\S/, { error: 'text' });
const hash = { error: "a commit's hash" };
/** git takes a patch whose last line has lost its end for a corrupt one. */
const patch = words.transform((text) => (text.endsWith('\n') ? text : `${text}\n`));

/** `hints_text` is not read, since hints were written with the fix in view. */
const SweBenchInstance = z.object({
  instance_id: words,
  base_commit: z.string(hash).regex(/^[0-9a-f]{7,64}$/i, hash),
  problem_statement: words,
  patch,
  test_patch: patch,
  repo: z.string().optional().catch(undefined),
});
export type SweBenchInstance = z.infer<typeof SweBenchInstance>;

interface Row {
  where: string;
  value: unknown;
}

/** JSON Lines, or one JSON array, which SWE-bench's own loader takes too. */
export function parseInstances(bytes: Buffer, file: string): SweBenchInstance[] {
  const text = plainText(decodeText(bytes, file));
  assertReadable(text, file, Infinity);
  const rows = rowsOfDocument(text, file) ?? rowsOfLines(text, file);
  if (rows.length === 0) throw new UserError(`${file} holds no instance. Write one JSON object on each line.`);

  const places = new Map<string, string>();
  return rows.map((row) => {
    const instance = instanceIn(row);
    const earlier = places.get(instance.instance_id);
    if (earlier) {
      throw new UserError(`${row.where}: instance_id ${shown(instance.instance_id)} is also at ${earlier}. Keep one.`);
    }
    places.set(instance.instance_id, row.where);
    return instance;
  });
}

function rowsOfDocument(text: string, file: string): Row[] | undefined {
  try {
    const whole: unknown = JSON.parse(text);
    if (!Array.isArray(whole)) return [{ where: `${file}:1`, value: whole }];
    return whole.map((value: unknown, index) => ({ where: `${file}, item ${index + 1}`, value }));
  } catch {
    return undefined;
  }
}

function rowsOfLines(text: string, file: string): Row[] {
  return text.split('\n').flatMap((line, index) => {
    const where = `${file}:${index + 1}`;
    try {
      // Trimming also takes off the byte-order mark of a second file that was appended.
      return line.trim() === '' ? [] : { where, value: JSON.parse(line.trim()) as unknown };
    } catch (error) {
      const fix = pasteFix(text) ?? 'Write one whole JSON object on each line.';
      throw new UserError(`${where}: this line is not JSON (${messageOf(error)}). ${fix}`);
    }
  });
}

function instanceIn({ where, value }: Row): SweBenchInstance {
  const { data, error } = SweBenchInstance.safeParse(value, { reportInput: true });
  if (data) return data;
  const [issue] = error.issues;
  const field = issue?.path[0];
  const problem =
    issue && field ? `${String(field)} must be ${issue.message}, got ${shown(issue.input)}` : 'this is no JSON object';
  const fix = 'An instance has instance_id, base_commit, problem_statement, patch and test_patch.';
  throw new UserError(`${where}: ${problem}. ${fix}`);
}

/** An instance is for this repository if its base is here. The name in `repo` would not match a fork's. */
export async function* candidatesAmong(instances: SweBenchInstance[], git: Git): AsyncGenerator<Candidate | Skipped> {
  for (const { instance_id: id, base_commit, problem_statement, patch, test_patch, repo } of instances) {
    const [title = ''] = problem_statement.trim().split(/[\r\n]/);
    const parent = await resolveCommit(git, base_commit);
    const change = { kind: 'file', patch, testPatch: test_patch, problemStatement: problem_statement } as const;
    const detail = `${base_commit}${repo ? ` of ${repo}` : ''} is not here.`;
    yield parent ? { id, title, parent, change } : { id, title, reason: 'unknown_base', detail };
  }
}
