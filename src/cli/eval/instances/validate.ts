/** Decides whether a candidate's tests can tell its change from no change. */
import { allChecks } from '../../../config/config.js';
import { messageOf, UserError } from '../../../errors.js';
import { tryRemove } from '../../../process/files/remove.js';
import type { Evaluation } from '../evaluation.js';
import { openAnswerKey, type AnswerKey } from '../grading/answer-key.js';
import { withChecker, type Checker } from '../grading/checker.js';
import { instanceLog } from '../instance-log.js';
import type { Candidate, Rejection, Validation } from '../instance.js';
import { cacheFolder, inNewRepository } from '../repository/new-repository.js';

interface Trial {
  tree: string;
  mustPass: boolean;
  otherwise: Rejection['reason'];
}

export async function validate(evaluation: Evaluation, candidate: Candidate): Promise<Validation | Rejection> {
  const { source, stop } = evaluation;
  try {
    return await inNewRepository(
      evaluation,
      { parent: candidate.parent, log: instanceLog(evaluation) },
      async (host) => {
        if (allChecks(host.config).length === 0) return { reason: 'no_checks' };
        const key = await openAnswerKey(candidate, source, host);
        return withChecker(host, undefined, (checker) => runTrials(checker, key));
      },
    );
  } catch (error) {
    // A mistake in the settings, such as a sandbox that is not there, would be the same for every candidate.
    if (stop.aborted || error instanceof UserError) throw error;
    return { reason: 'cannot_run', detail: messageOf(error) };
  } finally {
    tryRemove(cacheFolder(evaluation));
  }
}

async function runTrials(checker: Checker, key: AnswerKey): Promise<Validation | Rejection> {
  const { base, commands, parentFailure } = checker;
  if (commands.length === 0) return { reason: 'no_checks' };
  if (parentFailure !== undefined) return { reason: 'parent_fails', detail: parentFailure };

  // The trees are made as grading makes them, so that no change scores 0 and the true change scores 1.
  const [onlyTests, solved] = [await key.graded(key.parentTree), await key.graded(key.trueTree)];
  const trials: Trial[] = [
    { tree: onlyTests, mustPass: false, otherwise: 'tests_pass' },
    { tree: key.trueTree, mustPass: true, otherwise: 'change_fails' },
    // The preflight has already run the parent's checks once, except the final ones.
    { tree: key.parentTree, mustPass: true, otherwise: 'parent_fails' },
    { tree: onlyTests, mustPass: false, otherwise: 'flaky' },
    { tree: key.trueTree, mustPass: true, otherwise: 'flaky' },
  ];
  if (solved !== key.trueTree) trials.push({ tree: solved, mustPass: true, otherwise: 'needs_configuration' });

  for (const { tree, mustPass, otherwise } of trials) {
    const [failure] = await checker.failuresOn(tree);
    if (mustPass === (failure === undefined)) continue;
    return { reason: failure?.isSetup ? 'cannot_run' : otherwise, detail: failure?.report };
  }

  const withCanaries = await key.withCanaries(solved);
  const failures = withCanaries === solved ? [] : await checker.failuresOn(withCanaries, 'all');
  return { base, canaryChecks: failures.flatMap(({ command, isSetup }) => (isSetup ? [] : command)) };
}
