/** The files that the checks may run, going by their words and by those of the scripts and task files that they call. */
import { posix } from 'node:path';
import { z } from 'zod';

const Manifest = z.object({ scripts: z.record(z.string(), z.string()) });

/** These look at the files that they are given, and run none of them. */
const READER =
  /^(?:test|\[\[?|grep|cat|head|tail|wc|ls|eslint|prettier|standard|xo|tsc|ruff|black|flake8|mypy|pylint|shellcheck|gofmt)$/;
const TAKES_CONFIGURATION = /^(?:-[cp]|--(?:config|project|rcfile|ignore-path|plugin|require)[\w-]*)$/;

const PACKAGE_MANAGER = /^(?:npm|pnpm|yarn|bun)$/;
const TASK_FILES = new Map([
  ['make', ['Makefile', 'makefile', 'GNUmakefile']],
  ['just', ['justfile', 'Justfile']],
  ['task', ['Taskfile.yml', 'Taskfile.yaml']],
  ['tox', ['tox.ini']],
]);
const SHELL_SCRIPT = /\.(?:sh|bash|mk)$/;
/** A task file names the project's source too, which is not a script. */
const SCRIPT_FOLDER = /(?:^|\/)(?:scripts?|tools|hack|\.?ci)\//;
const MAX_FILES_READ = 30;

/** The words of a shell script that may name something to run, or its configuration. A `cd` is followed. */
function wordsOf(script: string): string[] {
  let folder = '';
  return script.split(/[;&|()`\n]+/).flatMap((command) => {
    const words = command.split(/[\s"'=<>@]+/).filter(Boolean);
    const program = words.find((word) => !/^(?:!|npx|if|then|else|do)$/.test(word)) ?? '';
    if (program === 'cd') folder = posix.join(folder, words.at(-1) ?? '');
    const isRun = (word: string, index: number) => word === program || TAKES_CONFIGURATION.test(words[index - 1] ?? '');
    const named = READER.test(program) ? words.filter(isRun) : words;
    return folder ? [...named, ...named.map((word) => posix.join(folder, word))] : named;
  });
}

/** Gives paths from the repository's root. The checks run in `folder`, and `read` gives the base's files from there. */
export async function pathsNamedBy(
  checks: string[],
  folder: string,
  read: (path: string) => Promise<string | undefined>,
): Promise<Set<string>> {
  const words = new Set(checks.flatMap(wordsOf));
  const scripts = scriptsIn([...words].some((word) => PACKAGE_MANAGER.test(word)) ? await read('package.json') : '');
  let filesRead = 0;

  // A set's loop also visits what is added meanwhile, so a script that a script calls is followed.
  for (const word of words) {
    const called = [`pre${word}`, word, `post${word}`].flatMap((name) => scripts.get(name) ?? []);
    for (const each of called.flatMap(wordsOf)) words.add(each);

    for (const file of filesBehind(word, folder)) {
      if (++filesRead > MAX_FILES_READ) break;
      for (const each of wordsOf((await read(file)) ?? '').filter(isScript)) words.add(each);
    }
  }
  return new Set([...words].map((word) => posix.join(folder, word)));
}

const isScript = (word: string) => SHELL_SCRIPT.test(word) || SCRIPT_FOLDER.test(word);

/** The files that say what a word of a command does. */
function filesBehind(word: string, folder: string): string[] {
  const isInRepository = !posix.isAbsolute(word) && !posix.join(folder, word).startsWith('../');
  return TASK_FILES.get(word) ?? (SHELL_SCRIPT.test(word) && isInRepository ? [posix.normalize(word)] : []);
}

function scriptsIn(manifest = ''): Map<string, string> {
  try {
    return new Map(Object.entries(Manifest.parse(JSON.parse(manifest.trim())).scripts));
  } catch {
    return new Map();
  }
}
