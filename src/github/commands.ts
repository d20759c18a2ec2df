/** The `/ralph` commands. A new one is an entry in `COMMANDS`. */
import type { Notes } from '../loop/ports/store.js';
import { code, table } from '../text/markdown.js';
import { nearMiss } from '../text/near-miss.js';
import { clip } from '../text/shorten.js';

export interface Command {
  /** What follows `/ralph`. The rest of the comment is the command's argument. */
  pattern: RegExp;
  /** Its row in the list of commands. */
  help?: { usage: string; effect: string };
  /** After `stop`, no work is done until a maintainer asks for `work` again. An `answer` comes from a model. */
  asksFor: 'work' | 'stop' | 'answer' | 'nothing';
  /** It needs no label, and its reply is the outcome of the work that it asks for. */
  isRequest?: true;
  /** The argument joins the request, as a comment does. */
  addsToRequest?: true;
  /** The loop forgets what was said and judged. */
  resetsContext?: true;
  /** Runs once for each comment, when the loop next reads the issue. */
  carryOut?(notes: Notes, argument: string): void;
  /** What Ralph says at once, in Markdown. Without it, the reply is the model's answer or the outcome of the work. */
  reply?(argument: string, reviewCommand: string): string;
}

export interface GivenCommand {
  command: Command;
  argument: string;
}

const HOW_TO_ASK = 'To ask for work, write `/ralph` and then what you want, starting with a word that is no command.';
const quoted = (words: string) => code(clip(words, 200));

export const REQUEST: Command = {
  pattern: /^/,
  help: { usage: 'TEXT', effect: 'Asks for work, and takes in what maintainers have written on the pull request' },
  asksFor: 'work',
  isRequest: true,
  addsToRequest: true,
};

export const PLAN: Command = {
  ...REQUEST,
  pattern: /^plan[.,;:!]*(\s+|$)/i,
  help: { usage: 'plan', effect: 'Proposes a plan, and waits for approval' },
};

/** With more words on their line, `approve` and `split` are ordinary requests, as "split the parser" is. */
export const APPROVE: Command = {
  ...REQUEST,
  pattern: /^approve[.!]*[ \t]*([\r\n]\s*|$)/i,
  help: { usage: 'approve', effect: 'Approves the plan, and works through it on one branch' },
};

export const SPLIT: Command = {
  ...REQUEST,
  pattern: /^split[.!]*[ \t]*([\r\n]\s*|$)/i,
  help: {
    usage: 'split',
    effect: 'Approves the plan, and runs its items as sub-issues. With no plan, runs those that are there',
  },
};

/** Takes the place of a command that does not apply where it was given. */
export function declined(reason: string): Command {
  return {
    pattern: /^/,
    asksFor: 'nothing',
    reply: (words) => `${reason}${words && ` Ralph does not act on ${quoted(words)}. ${HOW_TO_ASK}`}`,
  };
}

const STOP: Command = {
  pattern: /^stop[.,;:!]*(\s+|$)/i,
  help: { usage: 'stop', effect: 'Ends the run and keeps its work' },
  asksFor: 'stop',
  reply: (words) =>
    `Understood as \`/ralph stop\`: Ralph stops, and keeps its work.${words && ` It does not act on ${quoted(words)}.`} ${HOW_TO_ASK}`,
};

const RESET: Command = {
  pattern: /^reset[ \t]*([\r\n]\s*|$)/i,
  help: { usage: 'reset', effect: 'Forgets notes, feedback and verdicts. The branch and the spend stay' },
  asksFor: 'work',
  addsToRequest: true,
  resetsContext: true,
  carryOut: (notes) => notes.clear(),
  reply: (words) =>
    `Ralph forgets its notes, feedback and verdicts, and starts again from the branch as it stands.${words && ' The rest of your comment joins the request.'}`,
};

const CLEAR_NOTES: Command = {
  pattern: /^context\s+clear$/i,
  help: { usage: 'context clear', effect: 'Removes all notes' },
  asksFor: 'work',
  carryOut: (notes) => notes.clear(),
  reply: () => 'Ralph removes all its notes.',
};

const ADD_NOTE: Command = {
  pattern: /^context\s+/i,
  help: { usage: 'context TEXT', effect: 'Adds a note to every later prompt' },
  asksFor: 'work',
  carryOut: (notes, argument) => notes.add(argument),
  reply: (words) => `Noted for every later prompt: ${quoted(words)}`,
};

const HELP: Command = {
  pattern: /^/,
  help: { usage: 'help', effect: 'Shows this list' },
  asksFor: 'nothing',
  reply: helpText,
};

/** The first that matches counts. What matches none is a call for help or a request. */
const COMMANDS: Command[] = [
  {
    pattern: /^ask[:,]?\s+/i,
    help: { usage: 'ask QUESTION', effect: 'Answers a question, and changes nothing. It counts against the budget' },
    asksFor: 'answer',
  },
  PLAN,
  APPROVE,
  SPLIT,
  STOP,
  RESET,
  {
    pattern: /^reset\s+/i,
    asksFor: 'nothing',
    reply: (words) =>
      `Nothing was reset, and no work was started: ${quoted(`reset ${words}`)} could mean either. To have Ralph forget its notes, feedback and verdicts, write \`/ralph reset\` on a line of its own. ${HOW_TO_ASK}`,
  },
  CLEAR_NOTES,
  ADD_NOTE,
];

/** All that the first release understood. To it, any other text was an ordinary comment. */
const FIRST_RELEASE_COMMANDS: Command[] = [
  { ...STOP, pattern: /^stop(\s+|$)/i },
  { ...RESET, pattern: /^reset(\s+|$)/i, addsToRequest: undefined },
  CLEAR_NOTES,
  { ...ADD_NOTE, pattern: /^context(\s+|$)/i },
];

export function commandIn(body: string): GivenCommand | undefined {
  const text = /^\/ralph[:,]?(?:\s+|$)([^]*)/i.exec(body.trim())?.[1];
  if (text === undefined) return undefined;
  const asksForHelp = !/[\p{L}\p{N}]/u.test(text) || meantCommand(text) !== undefined;
  return firstMatch(COMMANDS, text) ?? { command: asksForHelp ? HELP : REQUEST, argument: text };
}

export function firstReleaseCommandIn(body: string): GivenCommand | undefined {
  return firstMatch(FIRST_RELEASE_COMMANDS, /^\/ralph\s+([^]*)/i.exec(body.trim())?.[1] ?? '');
}

/** On a pull request, where `ralph_review_command` is a request too. It may be `/ralph review`, or just `/ralph`. */
export function commandOnPullIn(body: string, reviewCommand: string, read = commandIn): GivenCommand | undefined {
  const given = read(body);
  const text = body.trim();
  const rest = text.slice(reviewCommand.length);
  const startsWithIt = text.toLowerCase().startsWith(reviewCommand.toLowerCase()) && /^(\s|$)/.test(rest);
  const isAnother = given !== undefined && given.command !== REQUEST && (given.command !== HELP || rest !== '');
  return startsWithIt && !isAnother ? { command: REQUEST, argument: rest.trim() } : given;
}

/** Whether the comment holds nothing for an agent to read. */
export function isOnlyACommand(body: string): boolean {
  const given = commandIn(body);
  return given !== undefined && !(given.command.addsToRequest && given.argument);
}

function firstMatch(commands: Command[], text: string): GivenCommand | undefined {
  const command = commands.find(({ pattern }) => pattern.test(text));
  return command && { command, argument: text.replace(command.pattern, '') };
}

const listedCommands = () => [REQUEST, ...COMMANDS, HELP].flatMap(({ help }) => help ?? []);

/** The command that a single word is, or nearly is. */
function meantCommand(text: string): string | undefined {
  const names = listedCommands().flatMap(({ usage }) => /^[a-z]+/.exec(usage)?.[0] ?? []);
  return /\s/.test(text) ? undefined : nearMiss(text.replace(/[.,;:!?]+$/, ''), [...names, 'review']);
}

function helpText(word: string, reviewCommand: string): string {
  const rows = [
    ...listedCommands().map(({ usage, effect }) => [`/ralph ${usage}`, effect] as const),
    [reviewCommand, 'On the pull request: works through the open review threads'] as const,
  ];
  const meant = meantCommand(word);
  const usage = meant === 'review' ? reviewCommand : rows.findLast(([each]) => each.split(' ')[1] === meant)?.[0];
  const lead =
    meant === undefined || meant === 'help'
      ? 'Start a comment with one of these, on the issue or on its pull request.'
      : `Ralph did nothing, since ${quoted(`/ralph ${word}`)} ${word === meant ? 'needs more words' : 'is no command'}. Did you mean ${code(usage ?? '')}?`;
  return `${lead}\n\n${table(
    ['Command', 'Effect'],
    rows.map(([each, effect]) => [code(each), effect]),
  )}`;
}
