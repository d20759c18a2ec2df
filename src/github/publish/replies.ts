/** Replies to commands, where they were given and once each. */
import type { Answer } from '../../loop/questions/schema.js';
import { paragraphs } from '../../prompts/blocks.js';
import { prose } from '../../text/markdown.js';
import type { Sanitiser } from '../../text/sanitiser.js';
import { replyKeyOf, replyMarker } from '../markers.js';
import { repliesOn, type Place, type PostedCommand } from '../read/commands/posted-commands.js';
import type { IssueReader } from '../read/issue-reader.js';
import type { IssueSource, View, Known } from '../read/request/source.js';
import { visibleText } from '../read/request/visible-text.js';
import { addComment } from './comments.js';
import { replyInThread } from './threads.js';

interface RepliesOptions {
  reader: IssueReader;
  source: IssueSource;
  sanitiser: Sanitiser;
  reviewCommand: string;
}

export class Replies {
  /** The keys of this job's replies, which the last look at the issue may not show. */
  private readonly posted = new Set<string>();

  constructor(private readonly options: RepliesOptions) {}

  /** The issue as last seen, and its commands that have no reply yet. */
  async look(known: Known): Promise<View & { waiting: PostedCommand[] }> {
    const view = await this.options.source.look(known, 'as last seen');
    return { ...view, waiting: view.directives.unanswered.filter(({ post }) => !this.posted.has(replyKeyOf(post.id))) };
  }

  /** Replies to each command that waits neither for a model nor for the outcome of the work. */
  async replyToCommands(known: Known): Promise<void> {
    const { sanitiser, reviewCommand } = this.options;
    const { waiting, directives } = await this.look(known);
    const { halt } = directives;
    for (const { command, argument, post, place } of waiting) {
      const said = command.reply?.(sanitiser.redact(visibleText(argument)).trim(), reviewCommand);
      // A request that `/ralph stop` has overtaken gets no reply of its own: the reply to the stop covers it.
      const isHeldUp = command.isRequest ? halt?.status === 'SKIPPED' : command.asksFor === 'work';
      const why = halt && isHeldUp && `That has to wait, since Ralph is not working on the issue. ${halt.message}`;
      if (said ?? why) await this.post(place, [replyKeyOf(post.id)], paragraphs(said, why), known.branch);
    }
  }

  async postAnswers(known: Known, answers: Answer[]): Promise<void> {
    if (answers.length === 0) return;
    for (const { post, place } of (await this.look(known)).waiting) {
      const answer = answers.find(({ question }) => question === post.id);
      if (!answer) continue;
      const text = answer.isFailure
        ? paragraphs('Ralph could not answer that.', prose(answer.text), 'For another try, ask again.')
        : prose(answer.text);
      await this.post(place, [replyKeyOf(post.id)], text, known.branch);
    }
  }

  /** `keys` name all that the text replies to or announces. */
  async post({ number, thread }: Place, keys: string[], text: string, branch: string): Promise<void> {
    const { reader, sanitiser } = this.options;
    const body = `${replyMarker(keys)}\n${sanitiser.redact(text)}`;
    const find = async () => repliesOn(await reader.look(branch)).get(keys[0] ?? '')?.restId;
    if (thread) await replyInThread(reader.github, thread.id, body, find);
    else await addComment(reader.github, number, body, find);
    for (const key of keys) this.posted.add(key);
  }
}
