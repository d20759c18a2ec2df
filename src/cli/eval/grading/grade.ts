/** Finds out which of an attempt's changes pass the hidden tests, in a repository that no agent has been in. */
import { messageOf } from '../../../errors.js';
import { digest } from '../../../loop/digest.js';
import type { Evaluation } from '../evaluation.js';
import { instanceLog } from '../instance-log.js';
import type { Attempt, Instance, Result } from '../instance.js';
import { inNewRepository } from '../repository/new-repository.js';
import { applyPatch } from '../repository/tree-edits.js';
import { openAnswerKey, type AnswerKey } from './answer-key.js';
import { withChecker, type Checker } from './checker.js';

export async function grade(evaluation: Evaluation, instance: Instance, attempt: Attempt): Promise<Result> {
  const { source, stop, terminal } = evaluation;
  const { parent, validation } = instance;
  const refused = attempt.gates.flatMap(({ refusedPatch }) => refusedPatch ?? []);
  // An empty patch needs no grading: validation has shown that it fails.
  const patches = [...new Set([attempt.patch, attempt.first.patch, ...refused])].filter(Boolean);
  const resolvedPatches: string[] = [];
  if (patches.length === 0) return { status: 'graded', attempt, resolvedPatches };

  try {
    await inNewRepository(evaluation, { parent, log: instanceLog(evaluation) }, async (host) => {
      const key = await openAnswerKey(instance, source, host);
      await withChecker(host, validation.base, async (checker) => {
        // Changes that differ only in what grading puts back have one tree, and one verdict.
        const verdicts = new Map([[await key.graded(key.parentTree), false]]);
        for (const patch of patches) {
          const tree = await key.graded(await applyPatch(host.repository, key.parentTree, patch));
          const isResolved = verdicts.get(tree) ?? (await resolves(tree, checker, key, validation.canaryChecks));
          verdicts.set(tree, isResolved);
          if (isResolved) resolvedPatches.push(digest(patch));
        }
        if (resolvedPatches.length < patches.length) await assertTrueChangePasses(checker, key);
      });
    });
    return { status: 'graded', attempt, resolvedPatches };
  } catch (error) {
    const cause = stop.aborted ? undefined : terminal.sanitiser.redact(messageOf(error));
    return { status: 'ungraded', attempt, error: cause };
  }
}

async function resolves(tree: string, checker: Checker, key: AnswerKey, canaryChecks: string[]): Promise<boolean> {
  if ((await checker.failuresOn(tree)).length > 0) return false;
  if (canaryChecks.length === 0) return true;

  const failures = await checker.failuresOn(await key.withCanaries(tree), 'all');
  if (failures[0]?.isSetup) throw new Error(`Setup passed, and then did not. ${failures[0].report}`);
  return canaryChecks.every((command) => failures.some((each) => each.command === command));
}

/** A failure is the agent's only if the checks can still pass here. A registry or a database may have gone away. */
async function assertTrueChangePasses(checker: Checker, key: AnswerKey): Promise<void> {
  const [failure] = await checker.failuresOn(await key.graded(key.trueTree));
  if (failure) throw new Error(`The true change, which passed in validation, now fails. ${failure.report}`);
}
