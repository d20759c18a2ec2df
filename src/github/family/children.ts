/** Reads an issue's sub-issues with their links and ledgers. One request covers all but those that are about to be merged. */
import { z } from 'zod';
import type { Child, Children, Family } from '../../agenda/family/schema.js';
import type { Ledger } from '../../loop/spend/ledger.js';
import { NO_SPEND } from '../../loop/spend/spend.js';
import { branchOf, USUAL_PREFIX } from '../branch-names.js';
import type { GitHub } from '../client.js';
import { hasLabel } from '../markers.js';
import { livenessOfRun } from '../other-job.js';
import { type DirectiveSettings, readDirectives } from '../read/commands/directives.js';
import { IssueReader } from '../read/issue-reader.js';
import type { People } from '../read/people.js';
import { comments, inRepository, nodes, pageOf, Post } from '../read/queries.js';
import { queryAllowingErrors, type PartialAnswer } from '../requests/graphql.js';
import { isOwn, ledgerIn, statusCommentOn, isUntampered } from '../status-header.js';

const LINKED = 'number closed repository { nameWithOwner }';
const QUERY = inRepository(
  '$number: Int!',
  `issue(number: $number) { subIssues(first: 100) { nodes {
    ${LINKED} labels(first: 100) { nodes { name } } blockedBy(first: 50) { nodes { ${LINKED} } } ${comments()}
  } } }`,
);

const Linked = z.object({ number: z.int(), closed: z.boolean(), repository: z.object({ nameWithOwner: z.string() }) });
type Linked = z.infer<typeof Linked>;
const SubIssue = Linked.extend({
  labels: nodes(z.object({ name: z.string() })),
  blockedBy: nodes(Linked),
  comments: pageOf(Post),
});
const Answer = z.object({ repository: z.object({ issue: z.object({ subIssues: nodes(SubIssue) }) }) });

/** An issue in a repository that the token cannot read is an error beside the rest of the answer. */
function lacksOnlyUnreadableIssues({ data, errors }: PartialAnswer): boolean {
  return errors.every(({ type }) => type === 'FORBIDDEN' || type === 'NOT_FOUND') && Answer.safeParse(data).success;
}

/** Work that was begun against the real base has a pull request of its own, and cannot become a child's. */
export function hasOwnWork(ledger: Ledger | undefined): boolean {
  return ledger !== undefined && !ledger.child && (ledger.iteration > 0 || ledger.family !== undefined);
}

export class ChildrenReader {
  /** Whether each run was over when it was asked about. A job asks once: what it misses, the next one finds. */
  private readonly runs = new Map<string, boolean>();

  constructor(
    private readonly github: GitHub,
    private readonly parent: number,
    private readonly settings: DirectiveSettings,
    private readonly people: People,
  ) {}

  /** For a run that this job has just dispatched. */
  noteStarted(run: string): void {
    this.runs.set(run, false);
  }

  async list(family: Family | undefined): Promise<Children> {
    const found = await this.read(family);
    const unknown = runsHoldingTurns(family, found.issues).filter((run) => !this.runs.has(run));
    for (const run of unknown) this.runs.set(run, (await livenessOfRun(this.github, run)) === 'over');

    // A run may have reported and ended since its ledger was read.
    const { issues, elsewhere } = unknown.some((run) => this.runs.get(run)) ? await this.read(family) : found;
    const endedRuns = [...this.runs].flatMap(([run, isOver]) => (isOver ? run : []));
    return { issues, elsewhere, endedRuns, room: this.github.quota.room };
  }

  private async read(family: Family | undefined): Promise<Pick<Children, 'issues' | 'elsewhere'>> {
    const { api, repo } = this.github;
    const { data } = await queryAllowingErrors(api, QUERY, { ...repo, number: this.parent }, lacksOnlyUnreadableIssues);
    const { repository } = Answer.parse(data);
    const issues: Child[] = [];
    const elsewhere: string[] = [];
    for (const each of repository.issue.subIssues) {
      const name = this.nameOf(each);
      if (typeof name === 'string') elsewhere.push(name);
      else issues.push(await this.childOf(each, family?.members.find(({ number }) => number === name)?.merged));
    }
    return { issues, elsewhere };
  }

  /** A maintainer may have requested changes since the child shipped, and the job for that may not have run yet. */
  private async isAskedForMore(number: number, { child, watermarks }: Ledger): Promise<boolean> {
    if (!child) return false;
    const snapshot = await new IssueReader(this.github, number).look(child.branch);
    const circumstances = { watermarks, dispatch: undefined, isChild: true, isBelieved: isOwn };
    const { workAskedAt } = await readDirectives(snapshot, this.settings, this.people, circumstances);
    return workAskedAt > (watermarks.workAskedAt ?? 0);
  }

  private nameOf({ number, repository: { nameWithOwner } }: Linked): number | string {
    const { owner, repo } = this.github.repo;
    return nameWithOwner.toLowerCase() === `${owner}/${repo}`.toLowerCase() ? number : `${nameWithOwner}#${number}`;
  }

  private async childOf(
    { number, closed, labels, blockedBy, comments: page }: z.infer<typeof SubIssue>,
    merged: string | undefined,
  ): Promise<Child> {
    const isComplete = page.before === undefined;
    const all = isComplete
      ? page.items
      : (await new IssueReader(this.github, number).look(branchOf(number, USUAL_PREFIX))).comments;
    const comment = statusCommentOn({ comments: all });
    const ledger = comment && ledgerIn(comment.body);
    const isIntact = comment !== undefined && isUntampered(comment);
    const isToBeMerged = !closed && ledger?.ending?.status === 'SHIPPED' && ledger.shipped !== merged;
    const ending =
      isIntact && !(isToBeMerged && (await this.isAskedForMore(number, ledger))) ? ledger?.ending : undefined;
    return {
      number,
      isClosed: closed,
      isLabelled: hasLabel(labels, this.settings.trigger_label),
      blockers: blockedBy.filter((each) => !each.closed).map((each) => this.nameOf(each)),
      hasOwnWork: hasOwnWork(ledger),
      iteration: ledger?.iteration ?? 0,
      spend: ledger?.spend ?? NO_SPEND,
      note: ledger?.child?.parent === this.parent ? ledger.child : undefined,
      run: ledger?.holder?.phase === 'working' ? ledger.holder.run : undefined,
      ending: ending && {
        status: ending.status,
        shipped: ending.status === 'SHIPPED' ? ledger?.shipped : undefined,
        needsShare: ending.needsShare,
        outOfTime: ending.outOfTime,
        resetsAt: ending.resetsAt,
      },
    };
  }
}

function runsHoldingTurns(family: Family | undefined, issues: Child[]): string[] {
  const runs = family?.members.flatMap(({ number, grant, turn }) => {
    const live = issues.find((each) => each.number === number);
    return grant && (live?.note?.endedTurn ?? 0) < turn ? [grant.run, live?.run] : [];
  });
  return [...new Set(runs?.filter((run) => run !== undefined))];
}
