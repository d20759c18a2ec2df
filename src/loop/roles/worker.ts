/** The worker's prompt is in `prompts/worker.ts`, with a part from the agenda, which also chooses its answer's format. */
import { z } from 'zod';
import { openThreads } from '../../prompts/request.js';
import { clip } from '../../text/shorten.js';
import type { WorkReport } from '../events.js';
import type { AgentResultOf } from '../ports/agent.js';
import type { State } from '../state.js';
import { jsonSchemaOf, MAX_SUMMARY_CHARS, optionalText, type AnswerFormat } from './answer-format.js';
import type { RoleDefinition } from './role.js';

const HOW_TO_ANSWER = `End with this JSON object:
{"status": "COMPLETE" | "IN_PROGRESS" | "BLOCKED", "summary": "what you did and why; for BLOCKED, your question", "caveats": "what you left undone, assumed or could not test; empty if nothing", "commit_message": "…"}
Say IN_PROGRESS if you need another turn.`;

const HOW_TO_ANSWER_THREADS = `Deal with each review thread above. Add to your answer, for each one:
"threads": [{"id": "…", "fixed": true | false, "reply": "what you changed, or why you did not"}]`;

const MAX_CAVEAT_CHARS = 1500;
const MAX_REPLIES = 100;
const MAX_REPLY_CHARS = 2000;

const Answer = z.object({
  status: z.enum(['COMPLETE', 'IN_PROGRESS', 'BLOCKED']),
  summary: optionalText,
  caveats: optionalText,
  commit_message: optionalText,
  threads: z
    .array(z.object({ id: z.string(), fixed: z.boolean(), reply: z.string() }))
    .optional()
    .catch(undefined),
});

export const worker: RoleDefinition = {
  mayEdit: true,
  settings: { model: 'worker_model', maxTurns: 'max_turns_worker', tools: 'worker_allowed_tools' },
  display: { phase: 'working', sentence: (done) => `The worker is on iteration ${done + 1}.` },
};

/** The usual format: a status, a summary, a commit message, and a reply to each open review thread. */
export function statusAnswer({ request }: State): AnswerFormat {
  const hasThreads = openThreads(request).length > 0;
  return {
    schema: jsonSchemaOf(hasThreads ? Answer : Answer.omit({ threads: true })),
    instructions: HOW_TO_ANSWER,
    threadInstructions: HOW_TO_ANSWER_THREADS,
    read: readStatus,
  };
}

export function readStatus({ answer, text }: AgentResultOf<'ended'>): WorkReport {
  const parsed = Answer.safeParse(answer);
  if (!parsed.success) {
    // A worker that ends without an answer is taken to be done, but not one that gives an unknown status.
    const triedToAnswer = z.object({ status: z.string() }).safeParse(answer).success;
    const summary = text.replace(/<promise>[^<]*<\/promise>/g, '').trim();
    return { status: triedToAnswer ? 'IN_PROGRESS' : 'COMPLETE', summary: clip(summary, MAX_SUMMARY_CHARS) };
  }
  const { status, summary = '', caveats, commit_message, threads } = parsed.data;
  return {
    status,
    summary: clip(summary.trim(), MAX_SUMMARY_CHARS),
    caveats: caveats && clip(caveats.trim(), MAX_CAVEAT_CHARS),
    commitMessage: commit_message && clip(commit_message.trim(), MAX_SUMMARY_CHARS),
    threads: threads
      ?.slice(0, MAX_REPLIES)
      .map((thread) => ({ ...thread, reply: clip(thread.reply, MAX_REPLY_CHARS) })),
  };
}
