/** The ports in memory, around the real driver. The world keeps its own records, for tests to judge Ralph by. */
import { resolveSettings } from '../../src/config/resolve.js';
import { readSettingsFile } from '../../src/config/files/settings-file.js';
import { Driver } from '../../src/loop/driver/driver.js';
import { ledgerOf } from '../../src/loop/spend/ledger.js';
import { piece } from '../../src/loop/request.js';
import { newState, State } from '../../src/loop/state.js';
import { narrate } from '../../src/report/log/narration.js';
import { createSanitiser } from '../../src/text/sanitiser.js';
import { Checkout, Repository, treeOf } from './fake-git.js';
import { approves, works } from './scripted-turns.js';

export const MINUTE = 60_000;
const MAX_STEPS = 3000;
// Most stories are about the branch, and count its checks alone.
const DEFAULTS = { ...resolveSettings(), preflight: false, host: 'action', checks: ['test'], checksDetected: false };
const WORKSPACE = [
  'sync',
  'conflictsWithBase',
  'commit',
  'undo',
  'push',
  'diff',
  'patchFile',
  'read',
  'readExact',
  'provide',
  'discardEdits',
];
const sanitiser = createSanitiser([]);

export const hatsIn = (yaml) => readSettingsFile(yaml, 'ralph.yml').hats();
export const hasBug = (files) => Object.values(files).some((text) => text.startsWith('bug'));

export class World {
  now = Date.UTC(2026, 0, 1);
  branch = 'ralph/issue-1';
  comments = [];
  calls = [];
  checkRuns = [];
  ciReports = [];
  sleeps = [];
  patches = [];
  /** Every outcome that people were shown. */
  shown = [];
  /** The event, the count and the spend of every save. */
  saves = [];
  runs = 0;
  setupCommands = [];
  restrictions = { variables: [], hidden: [], readOnly: [] };

  /** How a check ends, given its command and the files that it runs on: a word, or fields of the result. */
  check = (_command, files) => (hasBug(files) ? 'failed' : 'passed');
  /** The failures of the repository's own workflows, given the files of the pushed head. */
  ci = () => [];
  publish = () => ({});

  constructor({ body = 'Add slugify', files = {}, ...settings } = {}) {
    this.body = body;
    this.repository = new Repository({ 'README.md': 'Hello', ...files });
    this.config = { ...DEFAULTS, max_runtime_minutes: 50, hats: undefined, ...settings };
  }

  get state() {
    return this.saved && State.parse(JSON.parse(this.saved));
  }

  /**
   * One job. `worker`, `reviewer` and `security` list turns, after which agents do well. `crash` kills the job at
   * its nth save, just before or after the write. `halt` is recorded at once, as by a job's `post` step.
   */
  async run({ worker = [], reviewer = [], security = [], crash, halt, sameCheckout = false, ...start } = {}) {
    const [firstCall, firstCheck] = [this.calls.length, this.checkRuns.length];
    const stopper = new AbortController();
    this.stop = () => stopper.abort(new Error('Cancelled.'));
    this.runs += 1;
    this.startedAt = this.now;
    if (!sameCheckout) this.checkout = new Checkout(this.repository);

    const job = { script: { worker: [...worker], reviewer: [...reviewer], security: [...security] }, crash, steps: 0 };
    const died = new Promise((resolve) => (job.die = resolve));
    const blank = newState({ changeId: 'issue-1', branch: this.branch, contextFile: 'context.md' });
    const ports = this.ports(job, stopper.signal);
    ports.narrate = (event, state) => narrate(event, state, this.config, ports.log);
    const driver = new Driver(this.state ?? blank, this.config, ports);
    driver.record({ type: 'started', startedAt: this.now, ledger: this.ledger, fresh: false, sameCheckout, ...start });
    if (halt) driver.record({ type: 'halted', outcome: halt });
    await Promise.race([driver.run(), died]);
    if (job.steps > MAX_STEPS) throw new Error('The run does not end.');

    const calls = this.calls.slice(firstCall);
    return {
      ...(job.dead ? { status: 'CRASHED' } : driver.state.run.outcome),
      iteration: driver.state.iteration,
      calls,
      roles: calls.map((call) => call.hat?.id ?? call.role),
      prompts: (role) => calls.filter((call) => call.role === role).map((call) => call.prompt),
      checks: this.checkRuns.slice(firstCheck),
    };
  }

  ports(job, stop) {
    // The driver catches errors, so a dead job is one whose ports never answer.
    const port =
      (act) =>
      async (...args) =>
        job.dead ? new Promise(() => {}) : act(...args);
    const workspace = WORKSPACE.map((name) => [name, port((...args) => this.checkout[name](...args))]);
    return {
      source: { read: port((_state, thorough) => this.read(thorough)) },
      workspace: { prefix: '', ...Object.fromEntries(workspace) },
      agent: { prepare: port(() => {}), call: port((call) => this.answer(call, job.script)) },
      checks: {
        setupFor: port(() => this.setupCommands),
        run: port((...args) => this.runCheck(...args)),
        restrictions: () => this.restrictions,
      },
      store: {
        save: (state, event) => this.save(state, event, job),
        keepPatch: (_name, patch) => this.patches.push(patch),
      },
      publisher: { publish: port((state) => this.show(state)) },
      clock: { now: () => this.now, sleep: port((ms) => this.sleep(ms)) },
      log: { say() {}, stream() {}, warn() {}, section() {} },
      sanitiser,
      stop,
    };
  }

  save(state, { type }, job) {
    if (job.dead) return;
    job.steps += 1;
    job.dead = job.steps === job.crash?.at || job.steps > MAX_STEPS;
    if (job.dead) job.die();
    if (job.dead && job.crash?.unsaved) return;
    this.saved = JSON.stringify(state);
    this.saves.push({ type, iteration: state.iteration, costUsd: state.spend.costUsd });
  }

  read(thorough) {
    const { remote } = this.repository;
    const written = (kind, id, text) => piece({ id, kind, text, author: 'ada', writtenAt: 0 });
    const comments = this.comments.map((text, index) => written('comment', `comment-${index}`, text));
    const failures = thorough && remote ? this.ci(this.repository.files()) : [];
    if (thorough) this.ciReports.push({ commit: remote, isRed: failures.length > 0 });
    return {
      pieces: [written('title', 'title', 'Slugs'), written('body', 'body', this.body), ...comments],
      branch: this.branch,
      remoteHead: remote,
      halt: this.halt,
      ci: failures.length > 0 ? { commit: remote, status: 'failed', failures } : undefined,
    };
  }

  answer(call, script) {
    const { tree, mergeBase } = this.checkout.head;
    const entry = { ...call, tree, mergeBase, run: this.runs, at: this.now, runStartedAt: this.startedAt };
    this.calls.push(entry);
    const turn = script[call.role].shift() ?? (call.role === 'worker' ? works : approves);
    entry.result = turn(this, call);
    if (call.role !== 'worker') this.checkout.moveTo(this.checkout.at);
    entry.changedFiles = treeOf(this.checkout.files) !== tree;
    return entry.result;
  }

  runCheck(command, { files, name }, timeoutMs) {
    const given = this.check(command, files);
    const { ending, ...more } = typeof given === 'string' ? { ending: given } : given;
    if (ending === 'timed-out') this.now += timeoutMs;
    this.checkRuns.push({ command, tree: treeOf(files), on: name, ending, run: this.runs });
    return { command, ending, durationMs: 10, excerpt: `${command} is red`, logPath: '/logs/check.log', ...more };
  }

  sleep(ms) {
    this.sleeps.push(ms);
    this.now += ms;
  }

  show(state) {
    const publication = this.publish(state);
    this.ledger = ledgerOf(state, undefined);
    if (state.run.outcome) this.shown.push(state.run.outcome.status);
    return publication;
  }
}

/** Kills a story's first job before and after each save of one of these events. */
export async function* afterEveryCrash(newWorld, script, types) {
  const rehearsal = newWorld();
  await rehearsal.run(script);
  for (const [index, { type }] of rehearsal.saves.entries()) {
    if (types && !types.includes(type)) continue;
    for (const unsaved of [false, true]) {
      const world = newWorld();
      await world.run({ ...script, crash: { at: index + 1, unsaved } });
      yield world;
    }
  }
}
