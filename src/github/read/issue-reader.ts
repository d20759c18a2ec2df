/** The live issue and its pull request, as last seen. The request source and the publisher share one. */
import type { GitHub } from '../client.js';
import { queryAllowingErrors } from '../requests/graphql.js';
import {
  ISSUE_QUERY,
  IssueAnswer,
  LISTS,
  type Issue,
  type ListedPull,
  type ListQuery,
  type Page,
  type Post,
  type Pull,
  type Thread,
  isDeletedLabel,
} from './queries.js';

/** Beyond these, the oldest are not read. */
const LIMITS = { posts: 10_000, threads: 1000, pulls: 500 };

export interface IssueSnapshot {
  /** When GitHub was asked. */
  seenAt: number;
  number: number;
  issue: Omit<Issue, 'comments'>;
  comments: Post[];
  branch: string;
  remoteHead: string | null;
  /** The branch's open pull request, or else its last. */
  pull: Pull | undefined;
}

export class IssueReader {
  private seen: IssueSnapshot | undefined;

  constructor(
    readonly github: GitHub,
    readonly number: number,
  ) {}

  get lastSeen(): IssueSnapshot | undefined {
    return this.seen;
  }

  /** When GitHub was last asked, or 0. */
  get seenAt(): number {
    return this.seen?.seenAt ?? 0;
  }

  async latest(branch: string): Promise<IssueSnapshot> {
    return this.seen?.branch === branch ? this.seen : this.look(branch);
  }

  /** Makes the next look read every comment again. */
  forget(): void {
    this.seen = undefined;
  }

  /** One request, once the older comments and reviews are known. */
  async look(branch: string): Promise<IssueSnapshot> {
    const { number } = this;
    const seenAt = Date.now();
    const answer = await this.ask(ISSUE_QUERY, { number, branch, ref: `refs/heads/${branch}` });
    const { issue, ref, pullRequests } = IssueAnswer.parse(answer).repository;

    const olderComments = this.pages(LISTS.issueComments, { number });
    const comments = await withOlder(issue.comments, olderComments, LIMITS.posts, this.seen?.comments);
    const sameBranchName = await withOlder(pullRequests, this.pages(LISTS.pulls, { branch }), LIMITS.pulls);
    // A fork's branch can have the same name.
    const pulls = sameBranchName.filter((pull) => !pull.isCrossRepository);
    const listed = pulls.find((pull) => pull.state === 'OPEN') ?? pulls.at(-1);
    const pull = listed && (await this.wholePull(listed));
    this.seen = { seenAt, number, issue, comments, branch, remoteHead: ref?.target?.oid ?? null, pull };
    return this.seen;
  }

  async threads({ number }: Pick<Pull, 'number'>): Promise<Thread[]> {
    const pages = this.pages(LISTS.threads, { number });
    const threads: Thread[] = [];
    for (const thread of await withOlder(await pages(), pages, LIMITS.threads)) {
      const older = this.pages(LISTS.threadPosts, { id: thread.id });
      threads.push({ ...thread, comments: await withOlder(thread.comments, older, LIMITS.posts) });
    }
    return threads;
  }

  /** Each reply in a thread is a review too, so threads are read again only if the reviews have changed. */
  private async wholePull(pull: ListedPull): Promise<Pull> {
    const { number } = pull;
    const known = this.seen?.pull?.number === number ? this.seen.pull : undefined;
    const reviews = await withOlder(pull.reviews, this.pages(LISTS.reviews, { number }), LIMITS.posts, known?.reviews);
    const stampOf = (all: Pull['reviews']) => all.map(({ id, state }) => id + state).join();
    const isKnown = stampOf(reviews) === stampOf(known?.reviews ?? []);
    const olderComments = this.pages(LISTS.pullComments, { number });
    const comments = await withOlder(pull.comments, olderComments, LIMITS.posts, known?.comments);
    const threads = isKnown ? (known?.threads ?? []) : await this.threads(pull);
    return { ...pull, comments, reviews, threads };
  }

  private pages<Item>({ query, answer }: ListQuery<Item>, variables: object): Pages<Item> {
    return async (before) => answer.parse(await this.ask(query, { ...variables, before }));
  }

  private async ask(query: string, variables: object): Promise<unknown> {
    const { api, repo } = this.github;
    const { data } = await queryAllowingErrors(api, query, { ...repo, ...variables }, ({ errors }) =>
      errors.every(isDeletedLabel),
    );
    return data;
  }
}

type Pages<Item> = (before?: string) => Promise<Page<Item>>;

/** A whole list, oldest first. It pages back from the newest only until it meets what is `known` from the last look. */
async function withOlder<Item extends { id: string }>(
  newest: Page<Item>,
  pages: Pages<Item>,
  limit: number,
  known: Item[] = [],
): Promise<Item[]> {
  let { items, before } = newest;
  while (before !== undefined && items.length < limit) {
    const overlap = known.findIndex(({ id }) => id === items[0]?.id);
    if (overlap >= 0) return [...known.slice(0, overlap), ...items];
    const older = await pages(before);
    items = [...older.items, ...items];
    before = older.before;
  }
  return items;
}
