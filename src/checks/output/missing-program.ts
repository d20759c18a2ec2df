/** Tells a command that failed for want of a program from one that failed on the project. */

const NAME = '([\\w+][\\w.+-]*)';
const NOT_FOUND = [
  // dash, bash and BusyBox, also inside a script.
  `^\\S+: (?:line )?(?:\\d+: )?(?:exec: )?${NAME}: (?:command )?not found$`,
  // zsh, and the shells of Yarn and Bun.
  `^(?:\\S+: )?command not found: ${NAME}$`,
  `^\\S*env: (?:can't execute )?['‘]?${NAME}['’]?: No such file or directory$`,
];

/** Each message counts only with the exit codes that go with it, since a failing test may print anything. */
const SIGNS: { codes: number[]; message: string; program?: string; with?: RegExp }[] = [
  ...NOT_FOUND.map((message) => ({ codes: [127], message })),
  // These tools pass on a child's 127 in words, and exit with a code of their own.
  ...NOT_FOUND.map((message) => ({ codes: [2], message, with: /^g?make(\[\d+\])?: \*\*\* .*Error 127$/m })),
  ...NOT_FOUND.map((message) => ({
    codes: [1, 201],
    message,
    with: /ELIFECYCLE.*(Command|Test) failed|spawn ENOENT|exit status 127$/m,
  })),
  { codes: [2], message: `^g?make(?:\\[\\d+\\])?: ${NAME}: (?:No such file or directory|Command not found)$` },
  { codes: [127], message: `^pyenv: ${NAME}: command not found$` },
  {
    codes: [1],
    message:
      '^\\S*python[\\d.]*: No module named (pytest|tox|nox|pip|mypy|ruff|flake8|black|isort|pylint|pyright|coverage)$(?![^]*\\S)',
  },
  { codes: [101], message: '^error: no such (?:sub)?command: `([\\w-]+)`', program: 'cargo-$1' },
  { codes: [1], message: "^error: '(cargo-[\\w-]+)' is not installed for the toolchain" },
  { codes: [1], message: '^error: rustup could not choose a version of (cargo) to run' },
  { codes: [2], message: `^error: Failed to spawn: \`${NAME}\`$` },
  { codes: [1], message: `^Command not found: ${NAME}$(?![^]*\\S)` },
  {
    codes: [1],
    message: '^(?:ERROR: |Error: |The )JAVA_HOME (?:environment variable )?is not (?:set|defined correctly)',
    program: 'java',
  },
];

/** The program that is not installed, if that is why a command failed. A path is the project's own file, and no program. */
export function missingProgram(output: string, exitCode: number): string | undefined {
  for (const sign of SIGNS) {
    if (!sign.codes.includes(exitCode) || sign.with?.test(output) === false) continue;
    const last = [...output.matchAll(new RegExp(sign.message, 'gm'))].at(-1);
    // A script may go on without one program and then end on a missing file of its own.
    if (!last || /\/\S*: (not found|No such file or directory)$/m.test(output.slice(last.index + last[0].length))) {
      continue;
    }
    const name = last[1] ?? '';
    if (!/\.(sh|bash|[cm]?js|ts|py|rb)$/.test(name)) return sign.program?.replace('$1', name) ?? name;
  }
  return undefined;
}
