/** Tells people how a run has ended: by a comment that mentions whoever asked, or by requesting their review. */
import pRetry from 'p-retry';
import { unpostedPlanOf, planKeyOf } from '../../agenda/proposal/proposal.js';
import { messageOf } from '../../errors.js';
import { Halt } from '../../loop/halt.js';
import type { Told } from '../../loop/spend/ledger.js';
import type { Asker, Outcome, State } from '../../loop/state.js';
import { needsNotice, noticeText, outcomeKeyOf, shippedText } from '../../report/comments/notices.js';
import { planComment } from '../../report/comments/proposal.js';
import type { RunFacts } from '../../report/comments/status-comment.js';
import { prose } from '../../text/markdown.js';
import type { GitHub } from '../client.js';
import { planMarker, replyKeyOf, hasLabel } from '../markers.js';
import { repliesOn, type PostedCommand } from '../read/commands/posted-commands.js';
import { isQuestion } from '../read/commands/questions.js';
import type { IssueSnapshot } from '../read/issue-reader.js';
import type { Replies } from './replies.js';

interface NotifierOptions {
  github: GitHub;
  replies: Replies;
  settings: { notify: boolean; trigger_label: string; parent?: number };
  /** What people had been told before this job. */
  told: Told | undefined;
}

/** One outcome, and those who are waiting for it. */
interface News {
  state: State;
  snapshot: IssueSnapshot;
  asker: Asker | undefined;
  /** The commands that asked for this work. */
  requests: PostedCommand[];
}

export class Notifier {
  /** What people have been told, for the ledger. */
  told: Told;
  private readonly errorsBefore: number;
  private postedPlan: string | undefined;

  constructor(private readonly options: NotifierOptions) {
    this.told = options.told ?? {};
    this.errorsBefore = this.told.errors ?? 0;
  }

  async tell(state: State, facts: RunFacts): Promise<void> {
    const { replies } = this.options;
    const { outcome } = state.run;
    await replies.replyToCommands(state);
    await replies.postAnswers(state, state.answers ?? []);
    if (outcome && needsNotice(outcome, facts)) await this.explainMissingAnswers(state, outcome);
    if (!outcome || state.run.answersOnly) return this.noteReplies(state);

    this.told = { ...this.told, errors: outcome.status === 'ERROR' ? this.errorsBefore + 1 : undefined };
    const news = await this.newsOf(state);
    if (outcome.status === 'SHIPPED') await this.tellOfShip(news);
    else if (needsNotice(outcome, facts)) await this.tellOfOutcome(outcome, news, facts);
    else if (outcome.isQuiet) await this.comment(news, undefined, () => prose(outcome.message));
    await this.noteReplies(state);
  }

  /** Records which commit has the commit status `ralph`, if any has. */
  noteMarkedCommit(commit: string | undefined): void {
    this.told = { ...this.told, status: commit };
  }

  /** The plan's comment is also the notice of the outcome, and the reply to those who asked for it on the issue. */
  async tellOfPlan(state: State): Promise<void> {
    const { replies, settings } = this.options;
    const plan = state.run.outcome?.isQuiet && unpostedPlanOf(state);
    const key = planKeyOf(state);
    if (!plan || this.postedPlan === key) return;

    const { snapshot, asker, requests } = await this.newsOf(state);
    const { number } = snapshot;
    const answered = requests.filter(({ place }) => place.number === number).map(({ post }) => replyKeyOf(post.id));
    const text = `${planMarker(key, state.branch)}\n${planComment(plan, settings.notify ? asker?.login : undefined)}`;
    await replies.post({ number }, [replyKeyOf(key, state.spend.calls), ...answered], text, state.branch);
    this.postedPlan = key;
    this.told = { ...this.told, outcome: undefined };
  }

  private async newsOf(state: State): Promise<News> {
    const { snapshot, directives, waiting } = await this.options.replies.look(state);
    // Requests made after the last read are left to the next run. A run that failed before any read answers them all.
    const { asker, workAskedAt = 0 } = state.run.reading === 'none' ? directives : state.watermarks;
    const requests = waiting.filter(({ command, post }) => command.isRequest && post.createdAt <= workAskedAt);
    return { state, snapshot, asker, requests };
  }

  private async explainMissingAnswers(state: State, { status, message }: Outcome): Promise<void> {
    if (status !== 'ERROR' && status !== 'PAUSED') return;
    const { replies } = this.options;
    const wasThisRuns = ({ post }: PostedCommand) =>
      state.run.reading === 'none' || state.run.questions?.some(({ id }) => id === post.id);
    const questions = (await replies.look(state)).waiting.filter(isQuestion).filter(wasThisRuns);
    await replies.postAnswers(
      state,
      questions.map(({ post }) => ({ question: post.id, text: message, isFailure: true })),
    );
  }

  private async tellOfOutcome(outcome: Outcome, news: News, facts: RunFacts): Promise<void> {
    const { notify, trigger_label } = this.options.settings;
    const { state, snapshot, asker } = news;
    const { outcome: lastKey, outcomes = 0 } = this.told;
    const key = outcomeKeyOf(outcome, state);
    const isLabelled = hasLabel(snapshot.issue.labels, trigger_label);

    await this.comment(news, notify && key !== lastKey ? replyKeyOf(key, outcomes) : undefined, (number, isNews) =>
      noticeText(outcome, state, facts, {
        mention: isNews ? asker?.login : undefined,
        needsCommand: number !== snapshot.number || !isLabelled,
      }),
    );
    if (key !== lastKey) this.told = { ...this.told, outcome: key, outcomes: outcomes + 1 };
  }

  private async tellOfShip(news: News): Promise<void> {
    const { state, asker } = news;
    const { branch, iteration, history, request, pullRequest } = state;
    const { ship, outcome: toldSince } = this.told;
    const last = ship?.branch === branch ? ship : undefined;
    const hasNewWork = !last || history.some((each) => each.iteration > last.iteration && each.fileChangesCount > 0);
    const neededNoChange = !hasNewWork && iteration > last.iteration && request?.fingerprint !== last.request;

    const key = neededNoChange ? replyKeyOf(branch, request?.fingerprint) : undefined;
    await this.comment(news, key, () => shippedText(state, hasNewWork));
    // After a notice that the work was held up, it is news that it has shipped again.
    const isNews = hasNewWork || (toldSince !== undefined && !neededNoChange);
    // A child's pull request is Ralph's to merge, and people review the parent's.
    const { notify, parent } = this.options.settings;
    if (isNews && notify && parent === undefined && asker && pullRequest && !pullRequest.mergeCommit) {
      await requestReview(this.options.github, pullRequest.number, asker.login).catch(async (error: unknown) => {
        if (error instanceof Halt) throw error;
        const mention = () => `@${asker.login} ${shippedText(state, true)}`;
        await this.comment({ ...news, requests: [] }, replyKeyOf(branch, iteration), mention);
      });
    }
    this.told = { ...this.told, outcome: undefined, ship: { branch, iteration, request: request?.fingerprint } };
  }

  /** One comment where each request was made. With a `key` that no comment has yet, also one where the asker asked. */
  private async comment(
    { state, snapshot, asker, requests }: News,
    key: string | undefined,
    textFor: (number: number, isNews: boolean) => string,
  ): Promise<void> {
    const { pull, number: issue } = snapshot;
    const askersPlace = asker?.isOnPull && pull?.state === 'OPEN' ? pull.number : issue;
    const isNews = key !== undefined && !repliesOn(snapshot).has(key);
    for (const number of new Set([...(isNews ? [askersPlace] : []), ...requests.map(({ place }) => place.number)])) {
      const isAnnounced = isNews && number === askersPlace;
      const keys = requests.filter(({ place }) => place.number === number).map(({ post }) => replyKeyOf(post.id));
      await this.options.replies.post(
        { number },
        isAnnounced ? [key, ...keys] : keys,
        textFor(number, isAnnounced),
        state.branch,
      );
    }
  }

  private async noteReplies(state: State): Promise<void> {
    const { directives, waiting } = await this.options.replies.look(state);
    const firstWaiting = waiting[0]?.post.createdAt ?? Infinity;
    const replied = directives.commands.map(({ post }) => post.createdAt).filter((time) => time < firstWaiting);
    if (replied.length > 0) {
      this.told = { ...this.told, repliedUntil: Math.max(this.told.repliedUntil ?? 0, ...replied) };
    }
  }
}

async function requestReview({ api, repo, waits }: GitHub, pull: number, login: string): Promise<void> {
  async function attempt(number: number): Promise<void> {
    await waits.backOff(number - 1);
    await api.pulls.requestReviewers({ ...repo, pull_number: pull, reviewers: [login] }).catch((error: unknown) => {
      // With a person's token, Ralph's pull request is their own.
      if (!/pull request author/i.test(messageOf(error))) throw error;
    });
  }
  // For a moment after it is opened, GitHub may not find the pull request.
  await pRetry(attempt, {
    retries: 2,
    minTimeout: 0,
    shouldRetry: ({ error }) => /resolve to a node/i.test(error.message),
  });
}
