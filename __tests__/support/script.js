/**
 * A `command` agent that follows a script. Each role takes its own steps in order.
 *
 *   const agent = scriptedAgent(folder, [worker.writes('slug.js'), reviewer.revises('Strip accents')]);
 *
 * An unscripted security gate passes. Any other unscripted call fails the run at once.
 */
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const COST_USD = 0.1;

export const quote = (text) => `'${text.replaceAll("'", `'\\''`)}'`;

/** `shell` runs in the checkout. Without an `answer`, what it prints is the agent's output. */
export function step(role, shell, answer) {
  const says = answer ? `printf '%s\\n' ${quote(JSON.stringify({ cost_usd: COST_USD, ...answer }))}` : '';
  return { role, shell: `${shell}\n${says}\n` };
}

export function writing(path, content = `// ${path}\n`) {
  return `mkdir -p "$(dirname ${quote(path)})" && printf %s ${quote(content)} > ${quote(path)}`;
}

export const worker = {
  runs: (shell, answer) => step('worker', shell, { status: 'COMPLETE', summary: 'Did the work.', ...answer }),
  writes: (path, content, answer) => worker.runs(writing(path, content), { summary: `Wrote ${path}.`, ...answer }),
  changesNothing: (answer) => worker.runs('', { summary: 'Nothing to do.', ...answer }),
  asks: (summary) => worker.runs('', { status: 'BLOCKED', summary }),
  /** Logs `agent is waiting` at the `verbose` level, and never ends by itself. */
  hangsAfter: (shell) => step('worker', `${shell}\necho agent is waiting\nexec sleep 600`),
};

export const reviewer = {
  ships: (answer) => step('reviewer', '', { verdict: 'SHIP', ...answer }),
  revises: (feedback) => step('reviewer', '', { verdict: 'REVISE', feedback }),
  says: (text) => step('reviewer', `printf '%s\\n' ${quote(text)}`),
};

export const security = {
  passes: () => step('security', '', { verdict: 'PASS' }),
  fails: (feedback) => step('security', '', { verdict: 'FAIL', feedback }),
};

export const answerer = {
  says: (answer) => step('answerer', '', { answer }),
};

export const planner = {
  /** An item is `[id, ...after]`. */
  proposes: (...items) =>
    step('planner', '', {
      summary: 'The approach.',
      items: items.map(([id, ...after]) => ({ id, title: `Add ${id}`, body: `Done when ${id}.js exists.`, after })),
    }),
  answers: (answer) => step('planner', '', answer),
};

export function scriptedAgent(folder, steps) {
  mkdirSync(folder, { recursive: true });
  const counts = {};
  for (const { role, shell } of steps) {
    counts[role] = (counts[role] ?? 0) + 1;
    writeFileSync(join(folder, `${role}-${counts[role]}.sh`), shell);
  }
  writeFileSync(join(folder, 'security.sh'), security.passes().shell);
  writeFileSync(join(folder, 'calls'), '');
  writeFileSync(
    join(folder, 'agent.sh'),
    `here=${quote(folder)}
n=1
while [ -e "$here/$RALPH_ROLE-$n.prompt" ]; do n=$((n + 1)); done
call="$here/$RALPH_ROLE-$n"
cat > "$call.prompt"
export -p > "$call.env"
echo "$RALPH_ROLE-$n" >> "$here/calls"
if [ -e "$call.sh" ]; then . "$call.sh"
elif [ -e "$here/$RALPH_ROLE.sh" ]; then . "$here/$RALPH_ROLE.sh"
else echo "The script has no step $n for $RALPH_ROLE" >&2; exit 127
fi
`,
  );

  const read = (name) => (existsSync(join(folder, name)) ? readFileSync(join(folder, name), 'utf8') : '');
  return {
    folder,
    command: `. ${quote(join(folder, 'agent.sh'))}`,
    /** `{ role, prompt, env }` for each call so far, where `env` is the shell's listing. */
    calls: () =>
      read('calls')
        .split('\n')
        .filter(Boolean)
        .map((call) => ({ role: call.replace(/-\d+$/, ''), prompt: read(`${call}.prompt`), env: read(`${call}.env`) })),
  };
}
