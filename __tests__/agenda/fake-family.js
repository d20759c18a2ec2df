/**
 * A parent on the real driver, and a model of its children and of the scheduler. A child's job is a row of steps, so
 * that any number of them can interleave with each other and with the parent's requests.
 */
import { configOfChild } from '../../src/action/family/child.js';
import { noteToParent } from '../../src/github/publish/status-content.js';
import { budgetLeft, budgetLimit } from '../../src/loop/spend/budget.js';
import { charge, NO_SPEND } from '../../src/loop/spend/spend.js';
import { World } from '../loop/fake-ports.js';

const PARENT = 1;

export class FamilyWorld extends World {
  /** Children's jobs that have not ended. */
  jobs = [];
  endedRuns = [];
  isParentDispatched = false;
  askedAt = 1;
  /** What went against the rules, as the world saw it. */
  violations = [];
  paidByParent = 0;

  /** A child has `blockers` by number, the `costs` of its calls, the `files` that it ships, and may `ask` first. */
  constructor(children, settings, { luck = () => 'well', interleaving = () => [] } = {}) {
    super(settings);
    Object.assign(this, { luck, interleaving });
    this.children = children.map((child, index) => ({ ...child, number: index + 2, calls: 0, spend: NO_SPEND }));
  }

  get paid() {
    return this.children.reduce((total, { spend }) => total + spend.costUsd, this.paidByParent);
  }

  read(thorough) {
    const watermarks = { approvedAt: 1, commandsAt: 0, workAskedAt: this.askedAt };
    return { ...super.read(thorough), watermarks, planning: { split: { at: 1, isOfPlan: false } } };
  }

  /** Like an agent that is told its budget, none here spends beyond that. */
  answer(call, script) {
    const result = super.answer(call, script);
    const costUsd = Math.min(result.usage.costUsd, call.budgetUsd);
    this.paidByParent += costUsd;
    return { ...result, usage: { ...result.usage, costUsd } };
  }

  ports(job, stop) {
    const request =
      (act) =>
      async (...args) => {
        if (job.dead) return new Promise(() => {});
        const answer = act(...args);
        for (const pick of this.interleaving()) this.step(pick);
        return answer;
      };
    const subIssues = {
      obstacle: request(() => undefined),
      label: request(() => undefined),
      list: request(() => this.list()),
      start: request((number) => this.dispatch(number)),
    };
    return { ...super.ports(job, stop), subIssues };
  }

  list() {
    const issues = this.children.map(({ number, blockers, calls, spend, note, run, ending }) => {
      const unchanging = { isClosed: false, isLabelled: true, hasOwnWork: false };
      return { number, blockers, iteration: calls, spend, note, run, ending, ...unchanging };
    });
    return structuredClone({ issues, elsewhere: [], endedRuns: this.endedRuns });
  }

  dispatch(number) {
    const run = `run-${(this.dispatches = (this.dispatches ?? 0) + 1)}`;
    const child = this.children[number - 2];
    if (this.luck() === 'badly') this.endedRuns.push(run);
    else this.jobs.push({ child, run, steps: this.childJob(child, run) });
    return run;
  }

  /** Takes one step of one job. Jobs on the same child wait for each other. */
  step(pick) {
    const ready = this.jobs.filter((job) => this.jobs.find(({ child }) => child === job.child) === job);
    const job = ready[pick % ready.length];
    if (!job) return;
    if (this.luck() !== 'badly' && !job.steps.next().done) return;
    this.jobs.splice(this.jobs.indexOf(job), 1);
    this.endedRuns.push(job.run);
  }

  *childJob(child, run) {
    const { members, tip } = this.ledger.family;
    const memberNow = () => this.ledger.family.members.find(({ number }) => number === child.number);
    const { turn, grant } = members.find(({ number }) => number === child.number);
    const endedTurn = child.note?.endedTurn ?? 0;
    const membership = {
      parent: PARENT,
      endedTurn,
      turn: grant && turn > endedTurn && { number: turn, cap: grant.cap },
    };
    const config = configOfChild(this.config, { ...membership, turn: membership.turn || undefined });
    const branch = `ralph/issue-${child.number}`;
    yield;

    Object.assign(child, { run, ending: undefined, note: noteToParent({ branch, run: {} }, membership) });
    let outcome;
    while (!outcome) {
      yield;
      const isTakenBack = membership.turn && (memberNow().turn !== turn || !memberNow().grant);
      outcome = isTakenBack ? { status: 'STOPPED' } : this.work(child, config, tip);
    }
    const note = noteToParent({ branch, run: { outcome } }, membership);
    Object.assign(child, { run: undefined, note, ending: { ...outcome, shipped: child.commit } });
    yield;
    if (this.luck() !== 'badly') this.isParentDispatched = true;
  }

  work(child, config, tip) {
    if (child.asks && child.calls > 0) return { status: 'BLOCKED' };
    if (child.calls >= child.costs.length) {
      child.commit ??= this.repository.add({ ...this.repository.files(child.from), ...child.files }, [child.from], 9);
      this.repository.everPushed.push(child.commit);
      return { status: 'SHIPPED' };
    }
    const limit = budgetLimit(child, config);
    if (limit) return limit;

    child.from ??= tip;
    this.watch(child);
    const costUsd = Math.min(child.costs[child.calls], budgetLeft(child, config).costUsd);
    child.spend = charge(child.spend, { costUsd, tokens: 1000 });
    child.calls += 1;
    return undefined;
  }

  watch({ number, blockers, from }) {
    const { repository, children, config } = this;
    const lacks = blockers.filter((blocker) => !repository.holds(from, children[blocker - 2].commit));
    if (lacks.length > 0) this.violations.push(`#${number} started without the work of ${lacks}`);
    if (this.check('test', repository.files(from)) !== 'passed') this.violations.push(`#${number} started from red`);
    const granted = this.ledger.family.members.filter(({ grant }) => grant).length;
    if (granted > config.max_parallel) this.violations.push(`${granted} children have a turn`);
  }
}
