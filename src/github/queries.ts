/** What Ralph asks of GraphQL, and the shape in which it goes on with the answers. */
import { z } from 'zod';

const MAX_POST_CHARS = 70_000;

const ACTOR = '{ __typename login }';
const WRITTEN = `body createdAt lastEditedAt author ${ACTOR} editor ${ACTOR} authorAssociation viewerDidAuthor`;
const POST = `id fullDatabaseId isMinimized ${WRITTEN}`;
const EVENT = `createdAt actor ${ACTOR}`;
const COMMENTS = `comments(last: 100, before: $before) { pageInfo { hasPreviousPage startCursor } nodes { ${POST} } }`;
const inRepository = (variables: string, fields: string) =>
  `query($owner: String!, $repo: String!, ${variables}) { repository(owner: $owner, name: $repo) { ${fields} } }`;

export const ISSUE_QUERY = inRepository(
  '$number: Int!, $branch: String!, $ref: String!, $before: String',
  `issue(number: $number) {
    id title closed ${WRITTEN} ${COMMENTS}
    labels(first: 100) { nodes { name } }
    renamings: timelineItems(last: 1, itemTypes: [RENAMED_TITLE_EVENT]) { nodes { ... on RenamedTitleEvent { ${EVENT} } } }
    reopenings: timelineItems(last: 1, itemTypes: [REOPENED_EVENT]) { nodes { ... on ReopenedEvent { ${EVENT} } } }
    labellings: timelineItems(last: 100, itemTypes: [LABELED_EVENT, UNLABELED_EVENT]) { nodes {
      __typename
      ... on LabeledEvent { ${EVENT} label { name } }
      ... on UnlabeledEvent { ${EVENT} label { name } }
    } }
  }
  ref(qualifiedName: $ref) { target { oid } }
  pullRequests(headRefName: $branch, last: 20, orderBy: { field: CREATED_AT, direction: ASC }) { nodes {
    id number url state isDraft isCrossRepository closedAt
    comments(last: 100) { nodes { ${POST} } }
    reviews(last: 100) { nodes { ${POST} state submittedAt } }
  } }`,
);

export const OLDER_COMMENTS_QUERY = inRepository(
  '$number: Int!, $before: String',
  `issue(number: $number) { ${COMMENTS} }`,
);

export const THREADS_QUERY = inRepository(
  '$number: Int!, $after: String',
  `pullRequest(number: $number) { reviewThreads(first: 50, after: $after) {
    pageInfo { hasNextPage endCursor }
    nodes { id path line originalLine isResolved comments(first: 100) { nodes { ${POST} diffHunk } } }
  } }`,
);

const Time = z.string().transform((text) => Date.parse(text));
/** GraphQL leaves `[bot]` off a bot's name, where a person could have the same one. */
const Login = z
  .object({ __typename: z.string(), login: z.string() })
  .nullable()
  .transform((actor) => (actor?.__typename === 'Bot' ? `${actor.login}[bot]` : actor?.login));
const nodes = <Node extends z.ZodType>(node: Node) =>
  z.object({ nodes: z.array(node.nullable()) }).transform((list) => list.nodes.filter((each) => each !== null));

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
    /** Who last changed it, and when. */
    writer: lastEditedAt === null ? author : written.editor,
    writtenAt: lastEditedAt ?? createdAt,
    isHidden: written.isMinimized,
    isOwn: written.viewerDidAuthor,
    /** A hint for whom to ask about first, and never proof. */
    byInsider: /^(OWNER|MEMBER|COLLABORATOR)$/.test(written.authorAssociation),
  };
}
export type Post = ReturnType<typeof postOf>;

const Post = Written.transform(postOf);
const Event = z.object({ createdAt: Time, actor: Login });
const Comments = z.object({
  pageInfo: z.object({ hasPreviousPage: z.boolean(), startCursor: z.string().nullable() }),
  nodes: z.array(Post),
});

const Pull = z.object({
  id: z.string(),
  number: z.int(),
  url: z.string(),
  state: z.enum(['OPEN', 'CLOSED', 'MERGED']),
  isDraft: z.boolean(),
  isCrossRepository: z.boolean(),
  closedAt: Time.nullable(),
  comments: nodes(Post),
  reviews: nodes(
    Written.extend({ state: z.string(), submittedAt: Time.nullable() }).transform((review) => ({
      ...postOf(review),
      state: review.state,
      createdAt: review.submittedAt ?? review.createdAt,
    })),
  ),
});
export type Pull = z.infer<typeof Pull>;

const Issue = Written.extend({
  title: z.string(),
  closed: z.boolean(),
  comments: Comments,
  labels: nodes(z.object({ name: z.string() })),
  renamings: nodes(Event),
  reopenings: nodes(Event),
  labellings: nodes(Event.extend({ __typename: z.string(), label: z.object({ name: z.string() }) })),
}).transform(({ title, closed, comments, labels, renamings, reopenings, labellings, ...written }) => {
  const body = postOf(written);
  const [renamed] = renamings;
  const naming = { writer: renamed ? renamed.actor : body.author, writtenAt: renamed?.createdAt ?? body.createdAt };
  const reopenedAt = reopenings[0]?.createdAt ?? 0;
  return { title: { ...body, ...naming, body: title }, body, closed, comments, labels, labellings, reopenedAt };
});
export type Issue = z.infer<typeof Issue>;

const Thread = z.object({
  id: z.string(),
  path: z.string(),
  line: z.int().nullable(),
  originalLine: z.int().nullable(),
  isResolved: z.boolean(),
  comments: nodes(
    Written.extend({ diffHunk: z.string() }).transform((each) => ({ ...postOf(each), hunk: each.diffHunk })),
  ),
});
export type Thread = z.infer<typeof Thread>;

const answer = <Shape extends z.ZodRawShape>(shape: Shape) => z.object({ repository: z.object(shape) });

export const IssueAnswer = answer({
  issue: Issue,
  ref: z.object({ target: z.object({ oid: z.string() }) }).nullable(),
  pullRequests: nodes(Pull),
});
export const OlderCommentsAnswer = answer({ issue: z.object({ comments: Comments }) });
export const ThreadsAnswer = answer({
  pullRequest: z.object({
    reviewThreads: z.object({
      pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() }),
      nodes: z.array(Thread),
    }),
  }),
});
