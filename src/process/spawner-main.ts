/** The entry point of the process that spawner.ts starts. It loads little, since being small is its use. */
import { answerTo, type Question } from './questions.js';
import { runDirectly, type ShortCommand } from './short-command.js';

process.on('message', (question: Question<ShortCommand>) => {
  void answerTo(question, runDirectly).then((answer) => process.send?.(answer));
});
process.on('disconnect', () => process.exit());
