/** What Ralph asks of GraphQL about the things that a request points to. */
import { z } from 'zod';
import type { GitHub } from '../client.js';
import {
  comments,
  inRepository,
  Issue,
  ISSUE_EVENTS,
  nodes,
  page,
  pageOf,
  Review,
  reviews,
  THREAD_POST,
  ThreadPost,
  WRITTEN,
  isDeletedLabel,
} from '../read/queries.js';
import { queryAllowingErrors } from '../requests/graphql.js';

const TOPIC = `id title closed ${WRITTEN} ${comments()} ${ISSUE_EVENTS}`;
const THREADS = `reviewThreads(last: 50) ${page(`path comments(last: 20) ${page(THREAD_POST)}`)}`;
const LINKED = `fragment Linked on IssueOrPullRequest {
  __typename
  ... on Issue { ${TOPIC} }
  ... on PullRequest { ${TOPIC} merged headRefName isCrossRepository ${reviews()} ${THREADS} }
}`;

const PullFacts = z.object({
  merged: z.boolean(),
  headRefName: z.string(),
  isCrossRepository: z.boolean(),
  reviews: pageOf(Review),
  reviewThreads: pageOf(z.object({ path: z.string(), comments: pageOf(ThreadPost) })),
});

/** An issue, or a pull request as the issue that it also is. */
export interface Topic {
  issue: Issue;
  pull: z.infer<typeof PullFacts> | undefined;
}

export type TopicAnswer = Topic | 'missing' | 'unreadable';

const Topics = z.object({ repository: z.record(z.string(), z.looseObject({ __typename: z.string() }).nullable()) });

/** One request, however many numbers. */
export async function askForTopics({ api, repo }: GitHub, numbers: number[]): Promise<Map<number, TopicAnswer>> {
  const fields = numbers.map((number) => `n${number}: issueOrPullRequest(number: ${number}) { ...Linked }`);
  const query = `${inRepository('', fields.join('\n'))} ${LINKED}`;
  const { data, errors } = await queryAllowingErrors(api, query, repo);
  const { repository } = Topics.parse(data);

  function answerFor(alias: string): TopicAnswer {
    // Any error but a deleted label's could hide who last wrote something.
    const error = errors.find((each) => each.path[1] === alias && !isDeletedLabel(each));
    const node = repository[alias];
    if (error || !node) return error?.type === 'NOT_FOUND' && error.path.length === 2 ? 'missing' : 'unreadable';
    return { issue: Issue.parse(node), pull: node.__typename === 'PullRequest' ? PullFacts.parse(node) : undefined };
  }
  return new Map(numbers.map((number) => [number, answerFor(`n${number}`)]));
}

const RENDERED_QUERY = `query($ids: [ID!]!) { nodes(ids: $ids) {
  ... on Comment { bodyHTML }
  ... on PullRequestReviewThread { comments(last: 100) { nodes { bodyHTML } } }
} }`;
const Rendered = z.object({ bodyHTML: z.string().default('') });
const RenderedNodes = z.object({
  nodes: z.array(Rendered.extend({ comments: nodes(Rendered).optional() }).nullable()),
});

/** The HTML of posts and review threads, by their ids. One that has been deleted since is passed over. */
export async function askForHtml({ api }: GitHub, ids: string[]): Promise<string[]> {
  const { data } = await queryAllowingErrors(api, RENDERED_QUERY, { ids });
  const posts = RenderedNodes.parse(data).nodes.flatMap((node) => [node, ...(node?.comments ?? [])]);
  return posts.flatMap((post) => post?.bodyHTML ?? []);
}
