/** GitHub says where a secret is and not what it is. Ralph reads it there, to keep it out of all that it publishes. */
import type { Checkout } from '../checkout.js';
import { isNullId, type Git } from '../git.js';
import { fileAt } from '../objects/committed-files.js';
import { placesIn, type Refusal } from '../remote/refusal.js';
import type { Unpushed } from './unpushed.js';

/** Points at the last commit that was refused for a secret. */
export const REFUSED_SECRET_REF = 'refs/ralph/refused-secret';

const MAX_SEARCHED_BYTES = 32 * 1024 * 1024;
const MAX_VALUES_IN_A_FILE = 200;
const WORD = /[\w+/.~-]{8,}/g;
const PRIVATE_KEY = /^[^\n]*-----BEGIN [^]*?-----END /;

/** Has the sanitiser mask what the refusal points at, in this process and in any that finishes its work. */
export async function learnSecrets(checkout: Checkout, refusal: Refusal, files: Unpushed['files']): Promise<void> {
  const values = new Set(checkout.record.refusedSecrets);
  for (const { path, blob } of files.filter((file) => !isNullId(file.blob))) {
    const text = await textOf(checkout.git, blob);
    const places = placesIn(refusal, path);
    const flagged = [];
    for (const { commit, line } of places) {
      const version = commit && (await fileAt(checkout.git, commit, path).catch(() => undefined));
      flagged.push(passageAt(version ?? text, line));
    }
    // GitHub reports five secrets at a time, so the file may hold more than those that it points at.
    const suspects = [...flagged.flatMap(suspectsIn), ...wordsIn(text).filter(looksRandom)];
    for (const value of suspects.slice(0, MAX_VALUES_IN_A_FILE)) if (!path.includes(value)) values.add(value);
  }
  checkout.sanitiser.learn([...values]);
  checkout.record.set({ refusedSecrets: [...values] });
}

async function textOf(git: Git, blob: string): Promise<string> {
  return (await git.attempt(['cat-file', 'blob', blob], { maxBytes: MAX_SEARCHED_BYTES })).stdout;
}

/** The line, or the whole of a key that starts on it. */
function passageAt(text: string, line: number): string {
  const lines = text.split('\n').slice(line - 1);
  return PRIVATE_KEY.exec(lines.join('\n'))?.[0] ?? lines[0] ?? '';
}

/** What to mask in a flagged passage: all of it, its longest word, and each word with a digit. */
function suspectsIn(passage: string): string[] {
  const words = wordsIn(passage);
  const values = words.filter((word) => /\d/.test(word) || word === words[0]);
  return [...values, passage.trim()];
}

/** Longest first. */
function wordsIn(text: string): string[] {
  return [...new Set(text.match(WORD))].sort((a, b) => b.length - a.length);
}

const looksRandom = (word: string) => word.length >= 16 && /\d/.test(word) && /[a-z]/i.test(word);
