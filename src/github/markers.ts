/** How Ralph recognises its own comments, and the label that marks an issue as its work. */
import { digest } from '../loop/digest.js';
import { withPrefix } from './branch-names.js';

/** A marker in a quotation does not start a line, so a reply that quotes Ralph is still a person's. */
export function hasMarker(body: string): boolean {
  return /^ {0,3}<!-- ralph-comment-/m.test(body);
}

/** Starts a reply or a notice. Its keys name what that says, so that nothing is said twice. */
export const replyMarker = (keys: string[]) => `<!-- ralph-comment-answer ${keys.join(' ')} -->`;

export function replyKeysIn(body: string): string[] {
  return /^<!-- ralph-comment-answer ([\w ]+) -->/.exec(body)?.[1]?.split(' ') ?? [];
}

/** A post's key is made from its GraphQL id. */
export const replyKeyOf = (...subject: unknown[]) => digest(...subject).slice(0, 10);

/** The second line of a plan's comment. `key` names the request that the plan is for. */
export const planMarker = (key: string, branch: string) => `<!-- ralph-plan ${key} ${withPrefix(branch, '')} -->`;

export function planMarkerIn(body: string): { key: string; branchWithoutPrefix: string } | undefined {
  const [, key, branchWithoutPrefix] =
    /^<!-- ralph-comment-answer [\w ]+ -->\s+<!-- ralph-plan (\w+) (\S+) -->/.exec(body) ?? [];
  return key && branchWithoutPrefix ? { key, branchWithoutPrefix } : undefined;
}

/** Starts the body of a sub-issue that Ralph makes, or its comment on one that people made. `key` names the plan's item. */
export const childMarker = (key = 'adopted') => `<!-- ralph-comment-child ${key} -->`;

export function childKeyIn(body: string): string | undefined {
  return /^<!-- ralph-comment-child (\w+) -->/.exec(body)?.[1];
}

/** Shows whether a sub-issue's title or body is still the one that Ralph wrote. */
export const digestOfWritten = (text: string) => digest(text.replaceAll('\r\n', '\n').trim());

/** Whether a pull request's body has the parts that Ralph keeps up to date. */
export function isRalphsPullText(body: string): boolean {
  return /^<!-- ralph-(?:summary|title \w+) -->/m.test(body);
}

/** GitHub ignores case in a label's name. */
export const sameLabel = (a: string, b: string) => a.toLowerCase() === b.toLowerCase();

export const hasLabel = (labels: { name: string }[], label: string) =>
  labels.some(({ name }) => sameLabel(name, label));
