/** An item whose whole job is a test that must fail cannot pass the checks alone. So it is judged with a later one. */
import type { PlanSlice, TrackedItem } from '../slices.js';

const TESTS = String.raw`(?:tests?|specs?)\b`;
const WRITES_TESTS = new RegExp(
  String.raw`\b(?:write|add|create|commit|run)\b(?: (?!and\b|with\b)\S+){0,5} ${TESTS}|^(?:\S+ ){0,5}${TESTS} (?:for|that|of|first)\b|^(?:\S+ )?${TESTS}:`,
  'i',
);
const MUST_FAIL = new RegExp(
  String.raw`(?<!\b(?:fix|fix the|any|no|all) )\b(?:failing|red) (?:\S+ ){0,2}${TESTS}|\b(?:it|they|them|this|these|that|which|${TESTS}) (?:(?:must|should|will|to|(?:is|are) expected to) )?fails?\b(?! (?:with|when|if|on|gracefully)\b)|[([](?:(?:must|should|will|expected to) fail|red\b)|\bexpected:? (?:to )?fail`,
  'i',
);
const SEES_IT_FAIL =
  /\b(?:see|watch|verify|confirm|ensure|check|make sure) (?:that )?(?:it|they|them|the (?:new )?tests?) fails?\b/i;
const RED_PHASE = /^[\W\d]*(?:RED\b|[Rr]ed(?: phase)?:)/;
const DOES_MORE =
  /\b(?:fix|repair|implement|remove|delete|skip)\b|\b(?:make|verify|see|until) (?:that )?(?:it|they|them|the tests?) pass/i;
const ACTION = /^\W*action\W*:\s*(.*)/im;
/** spec-kit tags the tests and the code of one user story alike. */
const STORY = /\[US\d+\]/;

const STORY_TESTS = /\bTests for User Story\b/i;
const BY_HAND = /\b(?:manual(?:ly)?|by hand|approv(?:al|e)|sign-?off|checkpoint)\b/i;

const plain = (text: string) => text.replace(/[*_`]/g, '');
const jobsOf = ({ title, text }: TrackedItem) => [title, ...(ACTION.exec(text)?.slice(1) ?? [])].map(plain);

function onlyWritesTests(item: TrackedItem): boolean {
  const jobs = jobsOf(item);
  // In "a failing test for the fix", what follows "for" is its subject and no further job.
  const doesMore = (job: string) =>
    DOES_MORE.test(job.replace(/\b(?:for|before|of|that|proving) (?:(?!,|;| and | then ).)*/gi, ''));
  return (
    jobs.some((job) => WRITES_TESTS.test(job) || SEES_IT_FAIL.test(job) || RED_PHASE.test(job)) && !jobs.some(doesMore)
  );
}

export function isFailingTest(item: TrackedItem): boolean {
  const words = plain(`${item.text}\n${item.context ?? ''}`);
  const hasStepsThatDoMore = item.text.split('\n').some((line) => /^\s*\S+ \[ \]/.test(line) && DOES_MORE.test(line));
  const saysSo =
    MUST_FAIL.test(words) ||
    STORY_TESTS.test(item.context ?? '') ||
    SEES_IT_FAIL.test(words) ||
    RED_PHASE.test(plain(item.title));
  return saysSo && onlyWritesTests(item) && !hasStepsThatDoMore;
}

/** The items that are worked on already, and are judged with the current one. */
export function heldItems({ items, current }: PlanSlice): TrackedItem[] {
  return items.filter(({ key, status }) => status === 'open' && current?.held?.includes(key));
}

/** The item to go on with before any gate runs. Undefined if the work on `item` is to be judged now. */
export function itemBeforeGates(item: TrackedItem, plan: PlanSlice): TrackedItem | undefined {
  const isTest = isFailingTest(item) || (heldItems(plan).length > 0 && onlyWritesTests(item));
  return isTest ? itemAfter(item, plan) : undefined;
}

/** The item to go on with if the checks fail. A story's tests may need any number of its items to pass. */
export function itemAfterRedChecks(item: TrackedItem, plan: PlanSlice): TrackedItem | undefined {
  const story = heldItems(plan)
    .map(({ title }) => STORY.exec(title)?.[0])
    .find(Boolean);
  const next = story === undefined ? undefined : itemAfter(item, plan);
  return story !== undefined && next?.title.includes(story) ? next : undefined;
}

/** What a person must do makes no test pass, so it is passed over while there is other work. */
function itemAfter(item: TrackedItem, plan: PlanSlice): TrackedItem | undefined {
  const begun = new Set([item, ...heldItems(plan)].map(({ key }) => key));
  const open = plan.items.filter(({ key, status }) => status === 'open' && !begun.has(key));
  const ready = open.filter(({ needs = [] }) => !open.some(({ key }) => needs.includes(key)));
  const forRalph = ready.filter(({ title }) => !BY_HAND.test(title));
  return forRalph.find(({ needs }) => needs?.includes(item.key)) ?? forRalph[0] ?? ready[0];
}
