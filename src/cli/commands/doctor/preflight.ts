/** Runs setup and the checks on the base as a run would, in a worktree that is removed afterwards. */
import { baseOf, checksOf, droppedChecks, hasPassed, lookUp, redOnBase } from '../../../loop/check-results.js';
import type { Subject } from '../../../loop/gates/gate.js';
import { restrictionsAdvice } from '../../../loop/messages/base-failure.js';
import { withoutLogPath } from '../../../loop/messages/check-failure.js';
import { allowedHostsLine } from '../../../report/remarks/confinement.js';
import { duration } from '../../../text/figures.js';
import { runPreflight } from '../../../wiring/run-preflight.js';
import type { Project } from '../../project.js';
import { inTemporaryWorktree } from '../../run/temporary-worktree.js';
import { type Target } from '../../runs/run-location.js';
import type { Terminal } from '../../screen/terminal.js';
import { findingsOn, type Finding } from './finding.js';

export async function preflightFindings(target: Target, project: Project, terminal: Terminal): Promise<Finding[]> {
  const subject = await inTemporaryWorktree(target, { command: 'doctor', project, terminal }, runPreflight);
  return subject
    ? findingsOf(subject)
    : [findingsOn('preflight').problem('It was stopped, or ran past max_runtime_minutes.')];
}

function findingsOf(subject: Subject): Finding[] {
  const [setup, checks] = [findingsOn('setup'), findingsOn('checks')];
  const base = baseOf(subject);
  if (!base) return [];
  // The logs are removed with the worktree, so their paths are left out.
  const shown = (report: string) => withoutLogPath(report).trim();
  if (base.obstacle !== undefined) return [findingsOn('preflight').problem(shown(base.obstacle))];

  const results = checksOf(subject).flatMap((command) => {
    const { record } = lookUp(subject, command, 'base');
    if (!record) return [];
    const source = subject.config.detected?.find((each) => each.command === command)?.source;
    const facts = [source && `from ${source}`, duration(record.durationMs), record.result === 'flaky' && 'flaky'];
    return hasPassed(record)
      ? checks.ok(`${command} (${facts.filter(Boolean).join(', ')})`)
      : checks.problem(shown(record.report));
  });
  return [
    setup.ok('passes on the base'),
    ...base.droppedSetup.map(({ report }) => setup.warning(`A run drops this step of Ralph's own: ${shown(report)}`)),
    ...droppedChecks(subject).map(({ command }) =>
      checks.warning(
        `A run drops this detected check: ${shown(lookUp(subject, command, 'base').record?.report ?? command)}`,
      ),
    ),
    ...(results.length > 0
      ? results
      : [checks.warning('There are none, so only the reviewer judges the work. Set checks in ralph.yml.')]),
    ...(base.hosts ? [findingsOn('network').ok(allowedHostsLine(subject.config.allowed_hosts ?? [], base.hosts))] : []),
    ...(redOnBase(subject).length > 0 ? [checks.warning(`The base is red. ${restrictionsAdvice(base)}`)] : []),
  ];
}
