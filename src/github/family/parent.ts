/** What a job learns from the issue that its own is a sub-issue of. */
import { z } from 'zod';
import { Cap, type Family } from '../../agenda/family/schema.js';
import type { Asker, Outcome } from '../../loop/state.js';
import type { ParentRequest } from '../background/background-reader.js';
import type { GitHub } from '../client.js';
import { firstLook } from '../read/issue-branch.js';
import type { IssueReader, IssueSnapshot } from '../read/issue-reader.js';
import type { IssueSource, View } from '../read/request/source.js';
import { hasStatus } from '../requests/status.js';
import { ledgerOn } from '../status-header.js';
import { hasOwnWork } from './children.js';
import { markedParentOf } from './marks.js';

/** The issue's place in a family, as it was when this job took the issue. */
export const Membership = z.object({
  parent: z.int(),
  /** The parent's branch, and the commit of it to start from. */
  branch: z.string(),
  tip: z.string().optional(),
  /** The digests of the title and body that Ralph wrote for the sub-issue. */
  written: z.array(z.string()).optional(),
  /** The last turn that had ended, and the one that this job has, if it has one. */
  endedTurn: z.int(),
  turn: z.object({ number: z.int(), cap: Cap }).optional(),
});
export type Membership = z.infer<typeof Membership>;

interface ParentOptions {
  github: GitHub;
  child: number;
  branchPrefix: string;
  open(issue: number): { reader: IssueReader; source: IssueSource };
}

type Seen = View & { family: Family | undefined };

export class Parent {
  /** Undefined for an issue that is worked on alone. Being linked is not enough: the parent must have been split. */
  membership: Membership | undefined;
  private opened: ReturnType<ParentOptions['open']> | undefined;
  private seen: Seen | undefined;

  constructor(private readonly options: ParentOptions) {}

  /** `child` must have been read first, so that a turn which has ended is never taken again. */
  async find(child: IssueSnapshot): Promise<void> {
    const own = ledgerOn(child);
    this.membership = undefined;
    const parent = hasOwnWork(own) ? undefined : await this.linkedParent();
    if (parent === undefined) return;
    this.opened = this.options.open(parent);
    const seen = await this.see(await firstLook(this.opened.reader, this.options.branchPrefix));
    if (!seen || !isMember(child, seen)) return;

    const { branch } = seen.snapshot;
    const { tip, members = [] } = seen.family ?? {};
    const { turn = 0, grant, written } = members.find(({ number }) => number === this.options.child) ?? {};
    const endedTurn = own?.child?.parent === parent ? own.child.endedTurn : 0;
    const granted = grant && turn > endedTurn ? { number: turn, cap: grant.cap } : undefined;
    this.membership = { parent, branch, tip, written, endedTurn, turn: granted };
  }

  /** Why the child must not work now. */
  async halt(when: 'now' | 'as last seen'): Promise<Outcome | undefined> {
    const { membership, opened } = this;
    if (!membership || !opened) return undefined;
    const seen = when === 'now' ? await this.see(await opened.reader.look(membership.branch)) : this.seen;
    const skipped = (why: string): Outcome => ({
      status: 'SKIPPED',
      message: `It is part of #${membership.parent}, ${why}`,
    });
    if (seen?.directives.halt) {
      return skipped(`which is on hold. Go on there, or remove this sub-issue from it to have it worked on alone.`);
    }
    const member = seen?.family?.members.find(({ number }) => number === this.options.child);
    const isTakenBack = membership.turn && (member?.turn !== membership.turn.number || !member.grant);
    return isTakenBack ? skipped('which has taken back its turn.') : undefined;
  }

  /** Whether a run on the parent would do anything, as last seen. */
  get isWanted(): boolean {
    return this.membership !== undefined && this.seen?.directives.halt === undefined;
  }

  /** Whoever asked for the parent's work is told when a sub-issue needs them. */
  get asker(): Asker | undefined {
    const asker = this.membership && this.seen?.directives.asker;
    return asker && { ...asker, isOnPull: false };
  }

  /** The text on the parent that counts. */
  async request(): Promise<ParentRequest | undefined> {
    const { membership, opened, seen } = this;
    if (!membership || !opened || !seen) return undefined;
    return { snapshot: seen.snapshot, pieces: (await opened.source.requestIn(seen, [])).pieces };
  }

  private async see(snapshot: IssueSnapshot): Promise<Seen | undefined> {
    const { family, watermarks = { approvedAt: 0, commandsAt: 0 } } = ledgerOn(snapshot) ?? {};
    const view = await this.opened?.source.look({ branch: snapshot.branch, watermarks }, 'as last seen');
    this.seen = view && { ...view, family };
    return this.seen;
  }

  private async linkedParent(): Promise<number | undefined> {
    const { api, repo } = this.options.github;
    try {
      const { data } = await api.issues.getParent({ ...repo, issue_number: this.options.child });
      const isHere = data.repository_url.toLowerCase().endsWith(`/${repo.owner}/${repo.repo}`.toLowerCase());
      return isHere ? data.number : undefined;
    } catch (error) {
      // The issue has no parent, or none that the token may read, or the server has no sub-issues.
      if (hasStatus(error, 403, 404, 410)) return undefined;
      throw error;
    }
  }
}

/** Where the parent's ledger has been deleted, a child that Ralph has marked must still not spend a budget of its own. */
function isMember(child: IssueSnapshot, { snapshot, family }: Seen): boolean {
  if (snapshot.pull?.state === 'MERGED') return false;
  return family ? family.branch === snapshot.branch : markedParentOf(child) === snapshot.number;
}
