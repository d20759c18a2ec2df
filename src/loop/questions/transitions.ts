/** What questions and their answers change in the state. */
import type { EventOf } from '../events.js';
import { withRun, type State } from '../state.js';
import { settle } from '../transitions/calls.js';
import type { Question } from './schema.js';

/** An answer is kept for as long as its question shows no reply, so that it is never paid for twice. */
export function withQuestions(state: State, waiting: Question[] = []): State {
  const answers = state.answers?.filter(({ question }) => waiting.some(({ id }) => id === question)) ?? [];
  const questions = waiting.filter(({ id }) => !answers.some(({ question }) => question === id));
  return withRun({ ...state, answers: answers.length > 0 ? answers : undefined }, { questions });
}

export function answered(before: State, { answer, usage }: EventOf<'answered'>): State {
  const state = usage ? withRun(settle(before, usage), { failures: 0 }) : before;
  const questions = state.run.questions?.filter(({ id }) => id !== answer.question);
  return withRun({ ...state, answers: [...(state.answers ?? []), answer] }, { questions });
}
