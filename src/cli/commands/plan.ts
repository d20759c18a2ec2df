/** `ralph plan`: one read-only call that writes a plan for `ralph run --plan`. */
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import { quote } from 'shell-quote';
import { plannerResultOf } from '../../agenda/proposal/proposal.js';
import type { Layer } from '../../config/resolve.js';
import { UserError } from '../../errors.js';
import type { RequestSource } from '../../loop/ports/source.js';
import { bodyPiece } from '../../loop/request.js';
import { NO_SPEND } from '../../loop/spend/spend.js';
import { newState } from '../../loop/state.js';
import { planFile } from '../../report/comments/proposal.js';
import { counted } from '../../text/figures.js';
import { withEarlierFlags } from '../flags.js';
import { openProject } from '../project.js';
import { costSoFar, runSideCall } from '../run/side-call.js';
import { askIn, requestTextOf } from '../run/sources/request.js';
import { inTemporaryWorktree } from '../run/temporary-worktree.js';
import { lockRun } from '../runs/lock.js';
import { earlierState, recordOf } from '../runs/record.js';
import { commandFor, locateRun, type Target } from '../runs/run-location.js';
import { EXIT_CODES } from '../screen/progress.js';
import { print, Terminal } from '../screen/terminal.js';

export interface PlanOptions {
  request: string;
  out: string;
  flags: Layer;
}

export async function plan(target: Target, { request, out, flags: given }: PlanOptions): Promise<number> {
  const location = await locateRun(target);
  if (location.issue !== undefined) {
    throw new UserError('For an issue, comment `/ralph plan` on it. Here, leave out --issue.');
  }
  const { cwd } = location.repository;
  const file = resolve(cwd, out);
  if (existsSync(file)) throw new UserError(`${out} is there already. Remove it, or name another file with --out.`);
  if (!/\.(md|markdown)$/i.test(file)) {
    throw new UserError(`The plan is Markdown, so --out must end in .md, got "${out}".`);
  }

  const terminal = new Terminal(location.env);
  const { flags } = withEarlierFlags(given, recordOf(location).flags ?? {});
  const project = await openProject(location, { flags, log: terminal.log });
  const ask = (await askIn({ request, prompt: undefined }, location)) ?? { kind: 'text', text: '' };
  const text = terminal.sanitiser.redactKnown(requestTextOf({ ask, project }));

  process.on('exit', await lockRun(location));
  const own = earlierState(location);
  const state = await inTemporaryWorktree(target, { command: 'plan', project, terminal }, (host, branch) => {
    const pieces = [bodyPiece(text)];
    const source: RequestSource = { read: () => Promise.resolve({ pieces, branch, planning: { askedAt: 0 } }) };
    const blank = newState({ changeId: location.name, branch, contextFile: '' });
    const spend = own?.spend ?? recordOf(location).spend ?? NO_SPEND;
    return runSideCall(host, { location, own, source, state: { ...blank, spend }, answersOnly: false });
  });
  terminal.log.say('ralph', costSoFar(location, state));

  const result = plannerResultOf(state);
  if (result?.kind !== 'plan') {
    const { status = 'STOPPED', message = 'Interrupted.' } = state.run.outcome ?? {};
    const why =
      result?.kind === 'question' ? `The planner asks: ${result.question}\nPut the answer into the request.` : message;
    process.stderr.write(`ralph: There is no plan. ${terminal.sanitiser.logLine(why)}\n`);
    return EXIT_CODES[status];
  }

  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, planFile(text, result.plan), { flag: 'wx' });
  const path = relative(cwd, file);
  print(
    `Wrote ${counted(result.plan.items.length, 'item')} to ${path}. Read and edit it, then:`,
    `${commandFor(location, 'run')} --plan ${quote([path])}`,
  );
  return 0;
}
