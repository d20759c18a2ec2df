/** `ralph ask`: one read-only call about a run's work, or about the base if there is no run. Only the spend is kept. */
import type { Layer } from '../../config/resolve.js';
import { UserError } from '../../errors.js';
import type { RequestSource } from '../../loop/ports/source.js';
import { isOutOfBudget } from '../../loop/spend/limits.js';
import { NO_SPEND } from '../../loop/spend/spend.js';
import { newState, type State } from '../../loop/state.js';
import type { CommandHost } from '../../wiring/host.js';
import { withEarlierFlags } from '../flags.js';
import { openProject } from '../project.js';
import { costSoFar, runSideCall } from '../run/side-call.js';
import { inTemporaryWorktree } from '../run/temporary-worktree.js';
import { lockRun } from '../runs/lock.js';
import { earlierState, recordOf } from '../runs/record.js';
import { locateRun, type RunLocation, type Target } from '../runs/run-location.js';
import { EXIT_CODES } from '../screen/progress.js';
import { print, Terminal } from '../screen/terminal.js';

export async function ask(target: Target, question: string, given: Layer): Promise<number> {
  if (question.trim() === '') throw new UserError('The question is empty. Ask one, as in ralph ask "Why a regex?"');
  const location = await locateRun(target);
  const terminal = new Terminal(location.env);
  // Standard output has the answer alone.
  terminal.logStream = process.stderr;
  const { flags } = withEarlierFlags(given, recordOf(location).flags ?? {});
  const project = await openProject(location, { flags, log: terminal.log });

  const release = await lockRun(location);
  process.on('exit', release);
  const own = earlierState(location);
  if (!own && location.issue !== undefined) {
    throw new UserError(
      `There is no run for issue ${location.issue} here. Comment \`/ralph ask\` on it, or start with \`ralph run --issue ${location.issue}\`.`,
    );
  }
  const state = await inTemporaryWorktree(target, { command: 'ask', project, terminal }, (host, branch) =>
    answer(question, host, branch, { location, own }),
  );

  const [result] = state.answers ?? [];
  const { status = 'STOPPED', message = 'Interrupted.' } = state.run.outcome ?? {};
  terminal.log.say('ralph', costSoFar(location, state));
  if (result && !result.isFailure) {
    print(terminal.sanitiser.logLine(result.text));
    return 0;
  }
  process.stderr.write(`ralph: There is no answer. ${terminal.sanitiser.logLine(result?.text ?? message)}\n`);
  return EXIT_CODES[result ? (isOutOfBudget(state, project.config) ? 'BUDGET' : 'ERROR') : status];
}

/** `own` is the run's state. The loop gets a copy of it on `branch`, which starts where the run's branch stands. */
function answer(
  text: string,
  commandHost: CommandHost,
  branch: string,
  { location, own }: { location: RunLocation; own: State | undefined },
): Promise<State> {
  const { remote } = commandHost;
  const questions = [{ id: 'terminal', text, earlier: [] }];
  const source: RequestSource = {
    read: () => Promise.resolve({ pieces: own?.request?.pieces ?? [], branch, questions }),
  };
  const head = () => (own ? remote.head(own.branch) : Promise.resolve(null));
  const blank = newState({ changeId: location.name, branch, contextFile: '' });
  const copy = own
    ? { ...own, branch, conflict: undefined }
    : { ...blank, spend: recordOf(location).spend ?? NO_SPEND };
  return runSideCall(
    { ...commandHost, remote: { ...remote, head } },
    { location, own, source, state: copy, answersOnly: true },
  );
}
