/** Finds the issue that a commit closed, by its own words or by those of its pull request. */
import { askForTopics, type Topic } from '../../../github/background/queries.js';
import { connect } from '../../../github/client.js';
import { visibleText, visibleTitle } from '../../../github/read/request/visible-text.js';
import type { Log } from '../../../loop/ports/log.js';
import type { HostEnvironment } from '../../../process/launcher.js';
import type { Origin } from '../../run/sources/origin.js';

const MAX_ASKED = 10;
const CLOSES =
  /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+(?:([\w.-]+\/[\w.-]+)?#|https?:\/\/[^/\s]+\/([\w.-]+\/[\w.-]+)\/issues\/)(\d{1,9})\b/gi;
/** The subjects that GitHub gives a merge and a squash. */
const NAMES_PULL = /^Merge pull request #(\d{1,9})\b|\(#(\d{1,9})\)$/;

export type ClosedIssues = (
  message: string,
  committedAt: number,
) => Promise<{ number: number; text: string } | undefined>;

interface ClosedIssuesOptions {
  origin: Origin;
  env: HostEnvironment;
  log: Pick<Log, 'warn'>;
  stop: AbortSignal;
}

export async function openClosedIssues({ origin, env, log, stop }: ClosedIssuesOptions): Promise<ClosedIssues> {
  const github = await connect({ ...origin, env, log });
  github.waits.stop = stop;

  async function read(numbers: number[]): Promise<[number, Topic][]> {
    if (numbers.length === 0) return [];
    const answers = await askForTopics(github, [...new Set(numbers)].slice(0, MAX_ASKED));
    return [...answers].flatMap(([number, topic]) => (typeof topic === 'string' ? [] : [[number, topic]]));
  }

  return async (message, committedAt) => {
    const [, merged, squashed] = NAMES_PULL.exec(message.split('\n')[0] ?? '') ?? [];
    const pull = merged ?? squashed;
    const descriptions = (await read(pull ? [Number(pull)] : [])).flatMap(([, topic]) =>
      topic.pull ? visibleText(topic.issue.body.body) : [],
    );
    const closed = await read([message, ...descriptions].flatMap((text) => closedBy(text, origin.repository)));

    const [number, topic] = closed.find(([, each]) => !each.pull && !isEditedAfter(each, committedAt)) ?? [];
    if (number === undefined || !topic) return undefined;
    const { title, body } = topic.issue;
    return { number, text: `${visibleTitle(title.body)}\n\n${visibleText(body.body)}` };
  };
}

/** The issues of `repository` that the text closes, by GitHub's keywords. */
export function closedBy(text: string, repository: string): number[] {
  return [...text.matchAll(CLOSES)].flatMap(([, named, linked, number]) =>
    (named ?? linked ?? repository).toLowerCase() === repository.toLowerCase() ? Number(number) : [],
  );
}

/** A later edit may describe the fix, and is not the text that a maintainer acted on. */
function isEditedAfter({ issue }: Topic, time: number): boolean {
  return [issue.title, issue.body].some(({ createdAt, writtenAt }) => writtenAt > Math.max(time, createdAt));
}
