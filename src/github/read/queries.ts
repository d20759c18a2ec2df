/** What Ralph asks of GraphQL, and the shape in which it goes on with the answers. */
import { z } from 'zod';
import type { FieldError } from '../requests/graphql.js';

const MAX_POST_CHARS = 70_000;
export const PAGE_SIZE = 100;

const ACTOR = '{ __typename login }';
export const WRITTEN = `body createdAt lastEditedAt author ${ACTOR} editor ${ACTOR} authorAssociation viewerDidAuthor`;
const POST = `id fullDatabaseId isMinimized ${WRITTEN}`;
const EVENT = `createdAt actor ${ACTOR}`;
/** Only the list that a query pages through takes a cursor. Those nested in it give their newest. */
const OLDER = ', before: $before';
export const page = (fields: string) => `{ pageInfo { hasPreviousPage startCursor } nodes { ${fields} } }`;
export const comments = (cursor = '') => `comments(last: ${PAGE_SIZE} ${cursor}) ${page(POST)}`;
export const reviews = (cursor = '') => `reviews(last: 100 ${cursor}) ${page(`${POST} state submittedAt`)}`;
export const THREAD_POST = `${POST} diffHunk pullRequestReview { submittedAt }`;
const THREAD = `id path line originalLine isResolved comments(last: 100) ${page(THREAD_POST)}`;
const PULL = `id number url title body state isDraft isCrossRepository closedAt ${comments()} ${reviews()}`;
const pulls = (cursor = '') =>
  `pullRequests(headRefName: $branch, orderBy: { field: CREATED_AT, direction: ASC }, last: 50 ${cursor}) ${page(PULL)}`;
export const inRepository = (variables: string, fields: string) =>
  `query($owner: String!, $repo: String!, ${variables}) { repository(owner: $owner, name: $repo) { ${fields} } }`;

export const ISSUE_EVENTS = `
  labels(first: 100) { nodes { name } }
  renamings: timelineItems(last: 1, itemTypes: [RENAMED_TITLE_EVENT]) { nodes { ... on RenamedTitleEvent { ${EVENT} } } }
  reopenings: timelineItems(last: 1, itemTypes: [REOPENED_EVENT]) { nodes { ... on ReopenedEvent { ${EVENT} } } }
  labellings: timelineItems(last: 100, itemTypes: [LABELED_EVENT, UNLABELED_EVENT]) { nodes {
    __typename
    ... on LabeledEvent { ${EVENT} label { name } }
    ... on UnlabeledEvent { ${EVENT} label { name } }
  } }`;

/** GitHub's schema requires a label on each labelling, so a deleted label is an error beside the rest of the answer. */
export const isDeletedLabel = ({ path }: FieldError) => path.includes('labellings');

export const ISSUE_QUERY = inRepository(
  '$number: Int!, $branch: String!, $ref: String!',
  `issue(number: $number) {
    id title closed ${WRITTEN} ${comments()} ${ISSUE_EVENTS}
  }
  ref(qualifiedName: $ref) { target { oid } }
  ${pulls()}`,
);

const Time = z.string().transform((text) => Date.parse(text));
/** GraphQL leaves `[bot]` off a bot's name, where a person could have the same one. */
const Login = z
  .object({ __typename: z.string(), login: z.string() })
  .nullable()
  .transform((actor) => (actor?.__typename === 'Bot' ? `${actor.login}[bot]` : actor?.login));
/** GitHub's schema lets a list, and each item in it, be null. */
const present = <Node extends z.ZodType>(node: Node) =>
  z
    .array(node.nullable())
    .nullable()
    .transform((all) => all?.filter((each) => each !== null) ?? []);
export const nodes = <Node extends z.ZodType>(node: Node) =>
  z
    .object({ nodes: present(node) })
    .nullable()
    .transform((list) => list?.nodes ?? []);

/** The newest part of a list. `before` is the cursor for the rest, if there is any. */
export interface Page<Item> {
  items: Item[];
  before: string | undefined;
}

export const pageOf = <Node extends z.ZodType>(node: Node) =>
  z
    .object({
      pageInfo: z.object({ hasPreviousPage: z.boolean(), startCursor: z.string().nullable() }),
      nodes: present(node),
    })
    .nullable()
    .transform((list) => ({
      items: list?.nodes ?? [],
      before: (list?.pageInfo.hasPreviousPage && list.pageInfo.startCursor) || undefined,
    }));

const Written = z.object({
  id: z.string(),
  fullDatabaseId: z.coerce.number().optional(),
  isMinimized: z.boolean().default(false),
  body: z.string(),
  createdAt: Time,
  lastEditedAt: Time.nullable(),
  author: Login,
  editor: Login,
  authorAssociation: z.string(),
  viewerDidAuthor: z.boolean(),
});

function postOf(written: z.infer<typeof Written>) {
  const { id, body, createdAt, lastEditedAt, author } = written;
  return {
    id,
    restId: written.fullDatabaseId ?? 0,
    body: body.slice(0, MAX_POST_CHARS),
    author,
    createdAt,
    /** Who last changed it, and when. Undefined for a deleted account. */
    writer: lastEditedAt === null ? author : written.editor,
    writtenAt: lastEditedAt ?? createdAt,
    isEdited: lastEditedAt !== null,
    isHidden: written.isMinimized,
    isOwn: written.viewerDidAuthor,
    /** Decides whose access is looked up first. It does not prove that the author is a maintainer. */
    byInsider: /^(OWNER|MEMBER|COLLABORATOR)$/.test(written.authorAssociation),
  };
}
export type Post = ReturnType<typeof postOf>;

export const Post = Written.transform(postOf);
const Event = z.object({ createdAt: Time, actor: Login });

export const Review = Written.extend({ state: z.string(), submittedAt: Time.nullable() }).transform((review) => ({
  ...postOf(review),
  state: review.state,
  createdAt: review.submittedAt ?? review.createdAt,
}));
export type Review = z.infer<typeof Review>;

const ListedPull = z.object({
  id: z.string(),
  number: z.int(),
  url: z.string(),
  title: z.string(),
  body: z.string(),
  state: z.enum(['OPEN', 'CLOSED', 'MERGED']),
  isDraft: z.boolean(),
  isCrossRepository: z.boolean(),
  closedAt: Time.nullable(),
  comments: pageOf(Post),
  reviews: pageOf(Review),
});
export type ListedPull = z.infer<typeof ListedPull>;
export type Pull = Omit<ListedPull, 'comments' | 'reviews'> & {
  comments: Post[];
  reviews: Review[];
  /** As they were when the newest review was first seen. An edit, or that one was resolved, may not show yet. */
  threads: Thread[];
};

export const Issue = Written.extend({
  title: z.string(),
  closed: z.boolean(),
  comments: pageOf(Post),
  labels: nodes(z.object({ name: z.string() })),
  renamings: nodes(Event),
  reopenings: nodes(Event),
  labellings: nodes(Event.extend({ __typename: z.string(), label: z.object({ name: z.string() }).nullable() })),
}).transform(({ title, closed, comments, labels, renamings, reopenings, labellings, ...written }) => {
  const body = postOf(written);
  const [renamed] = renamings;
  const naming = { writer: renamed ? renamed.actor : body.author, writtenAt: renamed?.createdAt ?? body.createdAt };
  const reopenedAt = reopenings[0]?.createdAt ?? 0;
  return { title: { ...body, ...naming, body: title }, body, closed, comments, labels, labellings, reopenedAt };
});
export type Issue = z.infer<typeof Issue>;

export const ThreadPost = Written.extend({
  diffHunk: z.string(),
  pullRequestReview: z.object({ submittedAt: Time.nullable() }).nullable(),
}).transform((post) => ({
  ...postOf(post),
  hunk: post.diffHunk,
  /** Every post in a thread belongs to a review, and is a private draft until that is submitted. */
  publishedAt: post.pullRequestReview ? (post.pullRequestReview.submittedAt ?? Infinity) : post.createdAt,
}));

const ListedThread = z.object({
  id: z.string(),
  path: z.string(),
  line: z.int().nullable(),
  originalLine: z.int().nullable(),
  isResolved: z.boolean(),
  comments: pageOf(ThreadPost),
});
export type Thread = Omit<z.infer<typeof ListedThread>, 'comments'> & { comments: z.infer<typeof ThreadPost>[] };

export const IssueAnswer = z.object({
  repository: z.object({
    issue: Issue,
    ref: z.object({ target: z.object({ oid: z.string() }).nullable() }).nullable(),
    pullRequests: pageOf(ListedPull),
  }),
});

/** A query for one page of one list, which it calls `list`, and how to find that page in the answer. */
export interface ListQuery<Item> {
  query: string;
  answer: z.ZodType<Page<Item>>;
}

function listOn<Node extends z.ZodType>(subject: 'issue' | 'pullRequest', list: string, node: Node) {
  return {
    query: inRepository('$number: Int!, $before: String', `subject: ${subject}(number: $number) { list: ${list} }`),
    answer: z
      .object({ repository: z.object({ subject: z.object({ list: pageOf(node) }) }) })
      .transform(({ repository }) => repository.subject.list),
  };
}

export const LISTS = {
  issueComments: listOn('issue', comments(OLDER), Post),
  pullComments: listOn('pullRequest', comments(OLDER), Post),
  reviews: listOn('pullRequest', reviews(OLDER), Review),
  threads: listOn('pullRequest', `reviewThreads(last: 50 ${OLDER}) ${page(THREAD)}`, ListedThread),
  pulls: {
    query: inRepository('$branch: String!, $before: String', `list: ${pulls(OLDER)}`),
    answer: z
      .object({ repository: z.object({ list: pageOf(ListedPull) }) })
      .transform(({ repository }) => repository.list),
  },
  threadPosts: {
    query: `query($id: ID!, $before: String) { node(id: $id) {
      ... on PullRequestReviewThread { list: comments(last: 100 ${OLDER}) ${page(THREAD_POST)} }
    } }`,
    answer: z.object({ node: z.object({ list: pageOf(ThreadPost) }) }).transform(({ node }) => node.list),
  },
};
