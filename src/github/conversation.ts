/** The live issue and its pull request, as last seen. The request source and the publisher share one. */
import type { GitHub } from './client.js';
import { ISSUE_QUERY, IssueAnswer, OLDER_COMMENTS_QUERY, OlderCommentsAnswer } from './queries.js';
import { THREADS_QUERY, ThreadsAnswer, type Issue, type Post, type Pull, type Thread } from './queries.js';

const MAX_COMMENTS = 10_000;
const MAX_THREADS = 1000;

export interface Snapshot {
  issue: Omit<Issue, 'comments'>;
  comments: Post[];
  branch: string;
  remoteHead: string | null;
  /** The branch's open pull request, or else its last. */
  pull: Pull | undefined;
}

export class Conversation {
  private seen: Snapshot | undefined;

  constructor(
    readonly github: GitHub,
    readonly number: number,
  ) {}

  async latest(branch: string): Promise<Snapshot> {
    return this.seen?.branch === branch ? this.seen : this.look(branch);
  }

  /** One request, once the older comments are known. */
  async look(branch: string): Promise<Snapshot> {
    const answer = await this.ask(ISSUE_QUERY, { number: this.number, branch, ref: `refs/heads/${branch}` });
    const { issue, ref, pullRequests } = IssueAnswer.parse(answer).repository;
    // A fork's branch can have the same name.
    const pulls = pullRequests.filter((pull) => !pull.isCrossRepository);
    this.seen = {
      issue,
      comments: await this.withOlder(issue.comments),
      branch,
      remoteHead: ref?.target.oid ?? null,
      pull: pulls.find((pull) => pull.state === 'OPEN') ?? pulls.at(-1),
    };
    return this.seen;
  }

  async threads(pull: Pull): Promise<Thread[]> {
    const threads: Thread[] = [];
    let after: string | null = null;
    do {
      const answer = await this.ask(THREADS_QUERY, { number: pull.number, after });
      const { nodes, pageInfo } = ThreadsAnswer.parse(answer).repository.pullRequest.reviewThreads;
      threads.push(...nodes);
      after = pageInfo.hasNextPage ? pageInfo.endCursor : null;
    } while (after && threads.length < MAX_THREADS);
    return threads;
  }

  private async withOlder(last: Issue['comments']): Promise<Post[]> {
    const known = this.seen?.comments ?? [];
    let page = last;
    let comments = last.nodes;
    while (page.pageInfo.hasPreviousPage && comments.length < MAX_COMMENTS) {
      const overlap = known.findIndex((comment) => comment.id === comments[0]?.id);
      if (overlap >= 0) return [...known.slice(0, overlap), ...comments];
      const answer = await this.ask(OLDER_COMMENTS_QUERY, { number: this.number, before: page.pageInfo.startCursor });
      page = OlderCommentsAnswer.parse(answer).repository.issue.comments;
      comments = [...page.nodes, ...comments];
    }
    return comments;
  }

  private ask(query: string, variables: object): Promise<unknown> {
    return this.github.api.graphql(query, { ...this.github.repo, ...variables });
  }
}
