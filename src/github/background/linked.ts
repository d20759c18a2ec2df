/** Reads the issues and pull requests that a request links to. */
import { listed } from '../../text/figures.js';
import type { Sanitiser } from '../../text/sanitiser.js';
import type { GitHub } from '../client.js';
import type { People } from '../read/people.js';
import { withinBudget, type Linked, type Shown } from './budget.js';
import { countingText, peopleOn } from './counting-text.js';
import type { Reference } from './mentions.js';
import { askForTopics, type TopicAnswer } from './queries.js';

const MAX_SHOWN = 10;
/** Above `MAX_SHOWN`, since a number that does not exist, or a stranger's issue, does not count towards that. */
const MAX_ASKED = 20;

interface LinkOptions {
  github: GitHub;
  people: People;
  sanitiser: Sanitiser;
  triggerLabel: string;
  /** The request's own branch, whose pull request is the work itself and no background. */
  branch: string;
}

/** `references` come with the most important first. */
export async function readLinked(references: Reference[], options: LinkOptions): Promise<Linked> {
  const { people, triggerLabel, branch } = options;
  const numbers = [...new Set(references.map(({ number }) => number))];
  const answers = await answersFor(numbers.slice(0, MAX_ASKED), options);
  const shown: Shown[] = [];
  const leftOut: string[] = [];
  const beyondLimit: string[] = [];

  for (const number of numbers) {
    const topic = answers.get(number);
    if (topic === 'missing') leftOut.push(`#${number} (no such issue or pull request)`);
    else if (topic === 'unreadable') leftOut.push(`#${number} (it could not be read)`);
    else if (topic?.pull?.headRefName === branch && !topic.pull.isCrossRepository) continue;
    else if (!topic || shown.length === MAX_SHOWN) beyondLimit.push(`#${number}`);
    else {
      const text = countingText(topic, people, triggerLabel);
      if (text.title ?? text.body ?? text.comments[0]) shown.push({ number, topic, text });
      else leftOut.push(`#${number} (not written or approved by a maintainer)`);
    }
  }
  if (beyondLimit.length > 0) leftOut.push(`${listed(beyondLimit, 50)} (too many links)`);

  const named = new Set(references.flatMap(({ comment }) => comment ?? []));
  const fitted = withinBudget(shown, named, options.sanitiser);
  return { ...fitted, leftOut: [...leftOut, ...fitted.leftOut] };
}

async function answersFor(numbers: number[], options: LinkOptions): Promise<Map<number, TopicAnswer>> {
  if (numbers.length === 0) return new Map();
  try {
    const answers = await askForTopics(options.github, numbers);
    const topics = [...answers.values()].filter((answer) => typeof answer !== 'string');
    await options.people.lookUp(peopleOn(topics, options.triggerLabel));
    return answers;
  } catch {
    // The work can go on without background. If the outage lasts, the next read of the issue reports it.
    return new Map(numbers.map((number) => [number, 'unreadable']));
  }
}
