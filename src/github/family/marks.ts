/** What Ralph leaves on a sub-issue: a marker, and then its label. */
import { childKeyIn, sameLabel } from '../markers.js';
import type { IssueSnapshot } from '../read/issue-reader.js';
import type { Issue, Post } from '../read/queries.js';

type Labelled = Pick<Issue, 'body' | 'labellings'>;

const labellingsWith = ({ labellings }: Labelled, label: string) =>
  labellings.filter((each) => each.__typename === 'LabeledEvent' && sameLabel(each.label?.name ?? '', label));

/**
 * The times at which the trigger label was put on, without those when Ralph did so for a sub-issue. With a person's
 * token its label looks like that person's, so Ralph first leaves a marker: that account's next label is its own.
 * Anyone can write that marker, but it cancels only its author's own approval.
 */
export function labelledByPeople(issue: Labelled, comments: Post[], label: string) {
  const events = labellingsWith(issue, label);
  const markers = [issue.body, ...comments].filter(({ body }) => childKeyIn(body) !== undefined);
  const own = markers.map(({ author, createdAt }) =>
    events.find((event) => event.actor === author && event.createdAt >= createdAt),
  );
  return events.filter((event) => !own.includes(event));
}

/** The issue that Ralph has marked this one as a part of. */
export function markedParentOf({ issue, comments }: IssueSnapshot): number | undefined {
  const marker = [issue.body, ...comments].findLast(({ isOwn, body }) => isOwn && childKeyIn(body) !== undefined);
  const number = [...(marker?.body.matchAll(/\bpart of #(\d+)/gi) ?? [])].at(-1)?.[1];
  return number === undefined ? undefined : Number(number);
}

export function wasLastLabelledByRalph(issue: Labelled, comments: Post[], label: string): boolean {
  return labellingsWith(issue, label).at(-1) !== labelledByPeople(issue, comments, label).at(-1);
}
