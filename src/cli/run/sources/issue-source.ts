/** A run on an issue, which takes over from a GitHub job. It reads from GitHub, and writes nothing there. */
import { resolveSettings } from '../../../config/resolve.js';
import { UserError } from '../../../errors.js';
import { resolveCommit } from '../../../git/history.js';
import { originRemote } from '../../../git/remote/origin.js';
import type { Remote } from '../../../git/remote/remote.js';
import { supportsArtifacts } from '../../../github/artifacts/names.js';
import { prefixOf } from '../../../github/branch-names.js';
import { connect, defaultBranchOf } from '../../../github/client.js';
import { firstLook } from '../../../github/read/issue-branch.js';
import { isBot, People } from '../../../github/read/people.js';
import type { Post } from '../../../github/read/queries.js';
import { IssueSource } from '../../../github/read/request/source.js';
import { ledgerOf } from '../../../loop/spend/ledger.js';
import { notesIn } from '../../../store/notes.js';
import type { FolderStore } from '../../../store/store.js';
import { openArtifactLibrary, openIssueSource } from '../../../wiring/github.js';
import { blankStateOf, restoreContext, underPresentPrefix } from '../../../wiring/restore-context.js';
import { openProject } from '../../project.js';
import { earlierState, recordOf, updateRecord } from '../../runs/record.js';
import type { RunLocation } from '../../runs/run-location.js';
import type { Terminal } from '../../screen/terminal.js';
import type { Origin } from './origin.js';
import type { RunSource, RunOptions } from './source.js';

/** Whoever takes over from a job has often removed the label or said stop first. That was meant for the job. */
class TakenOverSource extends IssueSource {
  /** A job posts its plan as a bot, or under a maintainer's token. It counts only once a maintainer has approved it. */
  protected override readonly isBelieved = ({ isOwn, byInsider, author = '' }: Post) =>
    isOwn || byInsider || isBot(author);

  override async look(...args: Parameters<IssueSource['look']>) {
    const { snapshot, directives } = await super.look(...args);
    const isOver = snapshot.issue.closed || snapshot.pull?.state === 'MERGED';
    return { snapshot, directives: { ...directives, halt: isOver ? directives.halt : undefined } };
  }
}

/** A job comments under another identity than the user's. A forged comment could only name a branch to read. */
const mayBeFromJob = ({ isOwn, byInsider, writer = '' }: Post) => isOwn || byInsider || isBot(writer);

export async function issueRunSource(
  location: RunLocation,
  issue: number,
  origin: Origin,
  options: RunOptions,
  terminal: Terminal,
): Promise<RunSource> {
  if ((options.request ?? options.prompt) !== undefined) {
    throw new UserError(`The issue is the request. To say more, use \`ralph context add --issue ${issue}\`.`);
  }
  const { env, paths } = location;
  const { log, sanitiser } = terminal;
  const record = recordOf(location);
  const settings = resolveSettings(options.flags);
  const github = await connect({ ...origin, env, log });
  const baseBranch = settings.base_branch ?? record.base ?? (await defaultBranchOf(github));

  const earlier = earlierState(location);
  // Nothing is pushed from here, so a branch that GitHub lacks may still hold work.
  const hasBranch = earlier && (await resolveCommit(location.repository.git, `refs/heads/${earlier.branch}`));
  const prefix = (hasBranch && prefixOf(earlier.branch)) ?? settings.branch_prefix;

  const { reader, source } = openIssueSource(
    {
      github,
      issue,
      people: new People(github, settings.allowed_bots, log),
      settings: { ...settings, branch_prefix: prefix },
      notes: notesIn(paths.context),
      sanitiser,
      baseBranch,
      ownWorkflow: undefined,
      // Starting a run here approves nobody's text: the user may not have read it.
      dispatch: undefined,
    },
    TakenOverSource,
  );
  const known = earlier ?? blankStateOf(issue, (await firstLook(reader, prefix, mayBeFromJob)).branch);
  const { snapshot, directives } = await source.look(known, 'as last seen');
  if (directives.halt) throw new UserError(`There is nothing to do for issue ${issue}. ${directives.halt.message}`);
  const blank = blankStateOf(issue, snapshot.branch);

  const remote: Remote = {
    ...originRemote(location.repository, { ...origin, baseBranch }),
    push: () => Promise.resolve({ kind: 'pushed' }),
  };
  const project = await openProject(location, { flags: options.flags, plan: record.plan, remote, log });

  async function restore(store: FolderStore, isFirst: boolean) {
    const library = openArtifactLibrary({
      ...env,
      GITHUB_SERVER_URL: origin.serverUrl,
      GITHUB_API_URL: origin.apiUrl,
    });
    const notBefore = isFirst ? undefined : (record.artifact ?? 0) + 1;
    // A run that has its own state usually finds no newer artifact, which is not worth a line in the log.
    const restoreLog = isFirst ? log : { ...log, say: () => undefined };
    try {
      return await restoreContext({
        github,
        library,
        token: origin.token,
        issue,
        workflow: undefined,
        notBefore,
        scratchDir: paths.scratch,
        log: restoreLog,
        store,
        source,
        blank,
      });
    } finally {
      await library.close();
    }
  }

  return {
    project,
    blank,
    title: `${github.url}/issues/${issue}`,
    record: { plan: options.flags.values.plan ? project.config.plan : record.plan },
    nextStep: ({ branch }) => `Nothing was written to GitHub. To publish the work:\ngit push origin ${branch}`,
    endWaitsOn(stop) {
      github.waits.stop = stop;
    },
    source: {
      // Nothing is pushed from here, so a different head on GitHub is no sign that someone else has pushed.
      // Nor could a plan, or an answer to a question, be posted.
      read: async (...args) => ({
        ...(await source.read(...args)),
        remoteHead: undefined,
        questions: [],
        planning: undefined,
      }),
      background: (...args) => source.background(...args),
    },

    async resume(store, hasWorktree) {
      const own = store.load();
      const notes = store.notes.read();
      // An artifact's state does not know of this worktree's unsaved edits, and would lose them.
      const mayRestore = supportsArtifacts(origin.serverUrl) && !(own?.unsaved && hasWorktree);
      const restored = mayRestore ? await restore(store, own === undefined) : undefined;
      if (!restored) return { state: own ? await underPresentPrefix(own, { source, blank }) : blank, imported: false };

      if (own) log.say('ralph', `Going on from artifact ${restored.artifact}, which is newer than the last one`);
      for (const note of notes.split('\n\n')) if (!store.notes.read().includes(note.trim())) store.notes.add(note);
      updateRecord(location, { artifact: restored.artifact });
      // The local count and spend carry over, but it is the artifact that knows the later request.
      const ledger = own && { ...ledgerOf(own, undefined), fingerprint: undefined };
      return { state: restored.state, imported: true, ledger };
    },
  };
}
