/** `ralph diff`: a run's change against where it started. It changes nothing, so it works on a live run too. */
import { isatty } from 'node:tty';
import { UserError } from '../../errors.js';
import { isAncestor } from '../../git/history.js';
import { inspect, plainDiff, withChange, type Inspection } from '../../git/inspect/inspection.js';
import { listedPaths } from '../../process/files/names.js';
import { commandFor } from '../runs/run-location.js';
import type { StoredRun } from '../runs/stored-run.js';
import { workersEditsOf, workOf, type Work } from '../runs/work.js';
import { print, Terminal, type Palette } from '../screen/terminal.js';

const CONTROLS = /[^\P{Cc}\t\n]|\p{Bidi_Control}/gu;

export async function diff(run: StoredRun, { stat }: { stat?: boolean }): Promise<void> {
  const { location } = run;
  const terminal = new Terminal(location.env);
  // Standard output has the patch alone.
  terminal.logStream = process.stderr;
  const isOnScreen = isatty(process.stdout.fd);
  for (const problem of run.damage) terminal.log.warn(problem);

  const output = await inspect(location.repository, async (inspection) => {
    const work = await workOf(inspection, run);
    if (!work) {
      const fix = `\`${commandFor(location, 'run')}\` starts the work.`;
      throw new UserError(`The run ${location.name} has no branch and no worktree, so there is no change. ${fix}`);
    }
    const format = stat ? '--stat' : isOnScreen ? '--patch' : '--binary';
    return plainDiff(inspection, work.start, await endOf(inspection, run, work, terminal), ['--find-renames', format]);
  });

  if (output.length === 0) terminal.log.say('ralph', `The run ${location.name} has changed nothing.`);
  else if (isOnScreen) showOnScreen(output.toString(), terminal);
  else process.stdout.write(output);
}

/** The branch, with whatever has been committed or edited in the worktree since. */
async function endOf(inspection: Inspection, run: StoredRun, work: Work, { log }: Terminal): Promise<string> {
  const { git } = inspection;
  const { start, tip, worktreeHead = start } = work;
  const edits = await workersEditsOf(inspection, run, work);
  if (!edits) return tip ?? worktreeHead;
  if (edits.leftOut.length > 0) {
    log.warn(`A patch cannot hold these, so they are left out: ${listedPaths(edits.leftOut)}`);
  }
  if (tip === undefined) return edits.commit;

  // The commit that Ralph left the worktree at, from which a person may since have moved the branch anywhere.
  const known = run.state?.head?.commit;
  const isFromKnown = known !== undefined && (await isAncestor(git, known, edits.commit));
  const isOnTip = await isAncestor(git, tip, edits.commit);
  if (isOnTip && (!isFromKnown || (await isAncestor(git, known, tip)))) return edits.commit;

  const combined = await withChange(inspection, tip, isFromKnown ? known : worktreeHead, edits.commit);
  if (!combined) log.warn(`The edits in ${run.location.paths.worktree} do not fit the branch, and are left out.`);
  return combined ?? tip;
}

/** Control characters are spelt out and not dropped, since whoever reads a change should know of them. */
function showOnScreen(text: string, { sanitiser, palette }: Terminal): void {
  const spelt = (control: string) => `<U+${control.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}>`;
  const lines = sanitiser.redactKnown(text).replace(CONTROLS, spelt).replace(/\n$/, '').split('\n');
  print(lines.map((line) => coloured(line, palette)).join('\n'));
}

function coloured(line: string, { bold, cyan, green, red }: Palette): string {
  if (line.startsWith('diff ')) return bold(line);
  if (line.startsWith('@@')) return cyan(line);
  if (line.startsWith('+')) return green(line);
  return line.startsWith('-') ? red(line) : line;
}
