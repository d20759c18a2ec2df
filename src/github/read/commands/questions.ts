/** The questions of `/ralph ask` that still wait for an answer. */
import type { Question } from '../../../loop/questions/schema.js';
import type { Sanitiser } from '../../../text/sanitiser.js';
import { clipMiddle, clipTail } from '../../../text/shorten.js';
import { replyKeyOf } from '../../markers.js';
import type { IssueSnapshot } from '../issue-reader.js';
import { visibleText } from '../request/visible-text.js';
import type { Directives } from './directives.js';
import { repliesOn, type PostedCommand } from './posted-commands.js';

const MAX_QUESTION_CHARS = 15_000;
const EARLIER = { exchanges: 3, chars: 3000 };
const MAX_HUNK_CHARS = 1500;

export const isQuestion = ({ command }: PostedCommand) => command.asksFor === 'answer';

export function questionsOn(
  snapshot: IssueSnapshot,
  { commands, unanswered }: Directives,
  sanitiser: Sanitiser,
): Question[] {
  const shown = (text: string, maxChars: number) =>
    clipMiddle(sanitiser.redactKnown(visibleText(text)).trim(), maxChars);
  const replies = repliesOn(snapshot);
  const earlier = commands.filter(isQuestion).flatMap(({ post, argument }) => {
    const reply = replies.get(replyKeyOf(post.id));
    return reply?.isOwn ? { question: argument, answer: reply.body } : [];
  });

  return unanswered.filter(isQuestion).map(({ post, argument, place: { thread } }) => ({
    id: post.id,
    text: shown(argument, MAX_QUESTION_CHARS),
    about: thread && {
      path: thread.path,
      hunk: clipTail(sanitiser.redactKnown(thread.comments[0]?.hunk ?? ''), MAX_HUNK_CHARS),
    },
    earlier: earlier.slice(-EARLIER.exchanges).map(({ question, answer }) => ({
      question: shown(question, EARLIER.chars),
      answer: shown(answer, EARLIER.chars),
    })),
  }));
}
