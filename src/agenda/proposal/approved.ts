/** The plan that a maintainer has approved, as the plan agenda works through it. */
import { digest } from '../../loop/digest.js';
import { textOf, type Request } from '../../loop/request.js';
import { paragraphs } from '../../prompts/blocks.js';
import { unescaped } from '../../text/markdown.js';
import type { Plan } from '../formats/format.js';
import type { Proposal } from './schema.js';
import { readProposal } from './text.js';

export function approvedProposal(request: Request | undefined): Proposal | undefined {
  const proposal = readProposal(textOf(request, 'plan'));
  return typeof proposal === 'string' ? undefined : proposal;
}

export function asPlan({ items }: Proposal): Plan {
  // The number is no part of a key, so that an item which is done stays so when a later plan repeats it.
  const words = items.map(({ title, body }) => digest(title, body));
  const keyAt = (index: number) =>
    digest(
      words[index],
      words.slice(0, index).filter((each) => each === words[index]),
    );
  return {
    items: items.map(({ title, body, after }, index) => ({
      key: keyAt(index),
      title: unescaped(title),
      text: paragraphs(unescaped(title), body),
      status: 'open',
      needs: after.map((other) => keyAt(items.findIndex(({ id }) => id === other))),
    })),
    leftOut: [],
    criteria: [],
  };
}
