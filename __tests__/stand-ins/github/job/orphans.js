import { readdirSync, readFileSync } from 'node:fs';

/**
 * The runner ends what a job leaves behind. This does so for the processes that descended from a step when it was
 * signalled, which is when orphans arise. It needs /proc, and elsewhere finds nothing.
 */
export function trackOrphans(trackingId) {
  const suspects = new Set();
  const isOurs = (pid) => readFileSync(`/proc/${pid}/environ`, 'utf8').includes(`RUNNER_TRACKING_ID=${trackingId}`);

  function noteDescendantsOf(pid) {
    for (const child of childrenOf(pid)) {
      suspects.add(child);
      noteDescendantsOf(child);
    }
  }

  return {
    noteDescendantsOf,
    /** Gives the ids of those that were still running. */
    end: () => [...suspects].filter((pid) => unlessGone(() => isOurs(pid) && process.kill(pid, 'SIGKILL'))),
  };
}

function childrenOf(pid) {
  const threads = unlessGone(() => readdirSync(`/proc/${pid}/task`)) ?? [];
  const lists = threads.map((thread) => unlessGone(() => readFileSync(`/proc/${pid}/task/${thread}/children`, 'utf8')));
  return lists.join(' ').split(' ').filter(Boolean).map(Number);
}

function unlessGone(look) {
  try {
    return look();
  } catch (error) {
    if (['ENOENT', 'ESRCH', 'EACCES'].includes(error.code)) return undefined;
    throw error;
  }
}
