/**
 * A small project with a history to evaluate, and an agent that behaves the same in every run.
 *
 *   const user = calculator();
 *   const { report } = await evaluating(user, { worker: FIX }).run();
 */
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { atTerminal, writing } from '../../../cli/terminal-harness.js';
import { quote } from '../../../support/script.js';

export const ADD = 'add() { echo $(($1 + $2)); } # the answer\n';
export const DOUBLE = 'double() { echo $(($1 * 2)); }\n';
export const ADD_TEST = '. ./add.sh\n[ "$(add 2 3)" = 5 ] || exit 1 # the hidden test\n';

export const START = {
  'ralph.yml': 'checks: sh run-tests.sh\n',
  'run-tests.sh': 'for file in test/*.sh; do sh "$file" || exit 1; done\n',
  'add.sh': 'add() { echo $(($1 - $2)); }\n',
  'test/zero.sh': '. ./add.sh\n[ "$(add 2 0)" = 2 ] || exit 1\n',
};

export const FIX = `case $request in *'Make add add'*) ${writing('add.sh', ADD)};; *) ${writing('double.sh', DOUBLE)};; esac`;
/** It passes the tests that the worker can see. */
export const WRONG = writing('add.sh', 'add() { echo $1; }\n');

export function commit(user, message, files) {
  user.commit(files);
  user.git('commit', '--quiet', '--amend', '--message', message);
  return user.git('rev-parse', 'HEAD');
}

export const fixAdd = (user, message = 'Make add add') =>
  commit(user, message, { 'add.sh': ADD, 'test/add.sh': ADD_TEST });

export const addDouble = (user) =>
  commit(user, 'Add double', {
    'double.sh': DOUBLE,
    'test/double.sh': '. ./double.sh\n[ "$(double 4)" = 8 ] || exit 1\n',
  });

export function calculator() {
  const user = atTerminal(START);
  fixAdd(user);
  return user;
}

/** `worker` and `reviewer` are shell, with the prompt in `$request` and a folder to write in `$notes`. A call costs $0.10. */
export function evaluating(user, { worker = ':', reviewer = 'verdict=SHIP', flags = [], env } = {}) {
  const notes = user.scratch.folder('agent');
  const script = `notes=${quote(notes)}; request=$(cat); echo $RALPH_ROLE $RALPH_BUDGET_USD >> "$notes/calls"
case $RALPH_ROLE in
worker) printf %s "$request" >> "$notes/prompts"; ${worker}
  echo '{"status": "COMPLETE", "cost_usd": 0.1}';;
reviewer) ${reviewer}
  echo '{"verdict": "'$verdict'", "feedback": "No.", "cost_usd": 0.1}';;
*) echo '{"verdict": "PASS", "cost_usd": 0.1}';;
esac`;
  for (const name of ['calls', 'prompts']) writeFileSync(join(notes, name), '');
  const agent = ['--agent=command', `--agent-command=${script}`, `--sandbox-writable=${notes}`, '--sandbox=none'];
  const note = (name) => readFileSync(join(notes, name), 'utf8');
  const start = (...more) => user.start(['eval', ...agent, ...flags, ...more], { env });
  return {
    notes,
    note,
    start,
    calls: () => note('calls').split('\n').filter(Boolean),
    text: (...more) => start(...more).done,
    async run(...more) {
      const result = await start('--json', ...more).done;
      if (!result.stdout) throw new Error(result.stderr);
      return { ...result, report: JSON.parse(result.stdout) };
    },
  };
}
