import { z } from 'zod';
import { inOrder } from '../../agenda/proposal/order.js';
import { MAX_PROPOSED_ITEMS, type PlannerResult, type Proposal } from '../../agenda/proposal/schema.js';
import { proposalText } from '../../agenda/proposal/text.js';
import type { Config } from '../../config/config.js';
import { block, bullets, paragraphs } from '../../prompts/blocks.js';
import { requestText } from '../../prompts/request.js';
import { whereInRepository } from '../../prompts/surroundings.js';
import { earlierWork } from '../../prompts/worker.js';
import { inline, prose } from '../../text/markdown.js';
import { clip, oneLine } from '../../text/shorten.js';
import type { AgentResultOf } from '../ports/agent.js';
import type { State } from '../state.js';
import { jsonSchemaOf, MAX_SUMMARY_CHARS } from './answer-format.js';
import { REVIEWER_SETTINGS, type RoleDefinition } from './role.js';

/** With its graph and Ralph's own lines, a plan must fit into one comment. */
const MAX_PLAN_CHARS = 50_000;
const MAX_TITLE_CHARS = 200;

const INSTRUCTIONS = `You are the planner in Ralph, an unattended loop that turns a request into a pull request. Propose how to split the request below into items, for a maintainer to approve. The current directory holds the code; read what you need and edit nothing.

- Use as few items as the work needs, and at most ${MAX_PROPOSED_ITEMS}. Together they do all of the request and nothing else.
- Each item is one change that can be reviewed alone, brings its own tests, and leaves the checks passing.
- An item's body is all that its worker is told besides the request. Name the files and interfaces, and end with how to tell that it is done.
- "after" lists the ids of the items whose code it needs. Items that do not need each other may be worked on at the same time, so keep them to different files where you can.
- If the plan depends on a decision or a fact that you lack, ask in place of guessing.
- Your answer is published. Put no secret in it.

End with one of these JSON objects:
{"summary": "the approach, in a few sentences", "items": [{"id": "…", "title": "…", "body": "…", "after": ["id"]}]}
{"question": "…"}`;

const Shape = z.object({
  summary: z.string(),
  items: z.array(z.object({ id: z.string(), title: z.string(), body: z.string(), after: z.array(z.string()) })),
  question: z.string(),
});
export const PLAN_SCHEMA = { ...jsonSchemaOf(Shape), required: [] };

const Id = z.union([z.string().trim(), z.number().transform(String)]);
const words = z.string().trim().min(1);
const Asked = z.object({ question: words, items: z.array(z.unknown()).max(0).nullish() });
const Given = z.object({
  summary: z.string().nullish(),
  items: z.array(z.object({ id: Id, title: words, body: words, after: z.array(Id).nullish() })),
});

export const planner: RoleDefinition = {
  mayEdit: false,
  settings: REVIEWER_SETTINGS,
  display: { phase: 'planning', sentence: () => 'Making a plan.' },
};

interface PlannerMaterial {
  background: string;
  prefix: string;
  /** The planner's last result for this request. */
  earlier: PlannerResult | undefined;
}

export function plannerPrompt(state: State, config: Config, { background, prefix, earlier }: PlannerMaterial): string {
  const last = state.run.planning?.waiting?.text;
  const asked = state.proposal?.result.kind === 'question' && state.proposal.result.question;
  return paragraphs(
    INSTRUCTIONS,
    whereInRepository(prefix),
    bullets('These checks must pass after each item:', config.checks),
    block('request', requestText(state.request)),
    background,
    earlierWork(state),
    asked && `You asked this, and the request may now hold the answer:\n${block('question', asked)}`,
    last && `This plan was not approved. Revise it by the newest comments, and keep the rest:\n${block('plan', last)}`,
    earlier?.kind === 'fault' &&
      paragraphs(`Your last answer is sent back. ${earlier.fault}`, block('answer', earlier.answer)),
  );
}

export function readPlan(result: AgentResultOf<'ended' | 'cut-off'>): PlannerResult {
  if (result.kind === 'cut-off') {
    return { kind: 'fault', fault: `It was cut off by its limit on ${result.by}.`, answer: '' };
  }
  const question = Asked.safeParse(result.answer).data?.question;
  if (question) return { kind: 'question', question: clip(question, MAX_SUMMARY_CHARS) };

  const plan = proposalIn(result.answer);
  if (typeof plan !== 'string') return { kind: 'plan', plan };
  const answer = result.answer === undefined ? result.text : JSON.stringify(result.answer);
  return { kind: 'fault', fault: clip(plan, 1000), answer: clip(answer, MAX_PLAN_CHARS) };
}

/** The items are numbered in the order of work. A string says why the answer is no plan. */
function proposalIn(answer: unknown): Proposal | string {
  const given = Given.safeParse(answer).data;
  if (!given) return 'It is neither a question nor a plan whose items each have an id, a title and a body.';
  const items = inOrder(given.items.map((item) => ({ ...item, after: [...new Set(item.after)] })));
  if (typeof items === 'string') return items;

  const numberOf = (wanted: string) => String(items.findIndex(({ id }) => id === wanted) + 1);
  const plan = {
    summary: prose(given.summary ?? ''),
    items: items.map(({ id, title, body, after }) => ({
      id: numberOf(id),
      title: inline(clip(oneLine(title), MAX_TITLE_CHARS)),
      body: prose(body),
      after: after.map(numberOf),
    })),
  };
  const { length } = proposalText(plan);
  return length > MAX_PLAN_CHARS ? `It has ${length} characters, and the limit is ${MAX_PLAN_CHARS}.` : plan;
}
