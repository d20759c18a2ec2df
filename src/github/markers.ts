/** How Ralph recognises its own comments, and the label that marks an issue as its work. */
import { digest } from '../loop/digest.js';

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

/** Whether a pull request's body has the parts that Ralph keeps up to date. */
export function isRalphsPullText(body: string): boolean {
  return /^<!-- ralph-(?:summary|title \w+) -->/m.test(body);
}

/** GitHub ignores case in a label's name. */
export const sameLabel = (a: string, b: string) => a.toLowerCase() === b.toLowerCase();
