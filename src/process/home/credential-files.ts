/** Finds the files that children are not given, among those that the job's earlier steps left. */
import { readFileSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { entriesIn, isInside } from '../paths.js';
import { hasTokenShape, looksSecret } from '../secrets.js';

/** Deeper down are the tools' own files, whose names and examples would only look like credentials. */
const NAMED_DEPTH = 4;
const SEARCHED_DEPTH = 3;
const MAX_SEARCHED_BYTES = 64 * 1024;
const MAX_SEARCHED_FILES = 2000;

const CREDENTIAL_NAME = /^\.?(credentials?(_\w+)?|(stored_)?tokens?|auth|secrets?)(\.(json|toml|ya?ml|ini|xml|db))?$/i;
const KEY_STORE = /\.(p12|pfx|jks|keystore|keychain(-db)?|key|env)$/i;
/** Source code speaks of passwords without holding one, so only these are searched for a credential's field. */
const SETTINGS_NAME = /^\.?[^.]*$|\.(json|ya?ml|toml|ini|conf|cfg|properties|txt)$/i;
const CREDENTIAL_FIELD =
  /(token|passw(or)?d|secret|[_"]auth|key-data|(api|access|private)[_-]?key)["']? *[:=] *["']?[\w+/=.~-]{8}/i;
/** The runner writes each step's script to a file with a random name, with the step's secrets filled in. */
const OF_RUNNER = /^(_runner_file_commands.*|_github_\w+|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\.\w+)$/;
/** In the folder where a runner is installed. */
export const RUNNER_CREDENTIAL = /^\.(credentials|credential_store|runner|proxycredentials|certificates)([_.][\w.]+)?$/;
const OF_RALPH = /^ralph-\w{6}(\.trees)?$/;

const isProgram = (mode: number) => (mode & 0o111) !== 0;

/** What the runner and Ralph keep in the runner's temporary folder. */
export function runnersFiles(temp: string): string[] {
  const names = entriesIn(temp).map(({ name }) => name);
  return names.filter((name) => OF_RUNNER.test(name) || OF_RALPH.test(name)).map((name) => join(temp, name));
}

/**
 * Workflows and actions keep keys of every kind in the runner's temporary folder. What holds a program there, or what
 * one of the `named` paths leads into, is a tool or a cache. Of the rest, this gives the small files, and the folders
 * that only their owner may read or that hold a credential anywhere.
 */
export function privateInTemp(temp: string, named: string[], secrets: string[]): string[] {
  return entriesIn(temp)
    .filter((entry) => entry.isFile() || entry.isDirectory())
    .map(({ name }) => join(temp, name))
    .filter((path) => {
      const stats = statSync(path, { throwIfNoEntry: false });
      if (!stats || named.some((each) => isInside(each, path))) return false;
      if (stats.isFile()) return stats.size <= MAX_SEARCHED_BYTES && !isProgram(stats.mode);

      const files = filesIn(path);
      if (files.some((file) => isProgram(statSync(file, { throwIfNoEntry: false })?.mode ?? 0))) return false;
      return (stats.mode & 0o077) === 0 || files.some((file) => isCredential(file, secrets));
    });
}

/** `secrets` are the values that children must not have. It does not look where `isSkipped`. */
export function credentialFiles(top: string, secrets: string[], isSkipped: (path: string) => boolean): string[] {
  function search(folder: string, depth: number): string[] {
    return entriesIn(folder).flatMap((entry) => {
      const path = join(folder, entry.name);
      if (isSkipped(path) || entry.name === 'node_modules') return [];
      if (entry.isDirectory()) return depth < NAMED_DEPTH ? search(path, depth + 1) : [];
      if (!entry.isFile()) return [];
      if (RUNNER_CREDENTIAL.test(entry.name)) return path;
      const isFound =
        depth > SEARCHED_DEPTH ? CREDENTIAL_NAME.test(entry.name) : isCredential(path, secrets, depth === 1);
      return isFound ? path : [];
    });
  }
  return search(top, 1);
}

function isCredential(path: string, secrets: string[], isAtTop = false): boolean {
  const name = basename(path);
  try {
    const { size, mode } = statSync(path);
    const text = size <= MAX_SEARCHED_BYTES ? readFileSync(path, 'utf8') : '';
    if (secrets.some((secret) => text.includes(secret))) return true;
    if (isProgram(mode)) return isAtTop && hasTokenShape(text);

    const hasCredentialName = CREDENTIAL_NAME.test(name) || KEY_STORE.test(name) || (isAtTop && looksSecret(name, ''));
    return hasCredentialName || hasTokenShape(text) || (SETTINGS_NAME.test(name) && CREDENTIAL_FIELD.test(text));
  } catch {
    return false;
  }
}

/** The shallowest first. */
function filesIn(top: string): string[] {
  const [files, folders]: [string[], string[]] = [[], [top]];
  for (const folder of folders) {
    if (files.length >= MAX_SEARCHED_FILES) break;
    for (const entry of entriesIn(folder)) {
      if (entry.isDirectory()) folders.push(join(folder, entry.name));
      else if (entry.isFile()) files.push(join(folder, entry.name));
    }
  }
  return files;
}
