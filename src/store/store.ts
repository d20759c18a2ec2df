/** Keeps a context in a folder that no child can reach, and shows it to people. */
import { appendFileSync, mkdirSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../errors.js';
import type { Event } from '../loop/events.js';
import type { Log } from '../loop/ports/log.js';
import type { HatNotesStore, Notes, Store } from '../loop/ports/store.js';
import type { State } from '../loop/state.js';
import { auditLine, VIEW_NAMES, viewsOf, type ViewFacts } from '../report/views.js';
import type { Sanitiser } from '../text/sanitiser.js';
import { hatNotesIn } from './hat-notes.js';
import { mirror } from './mirror.js';
import { AUDIT_LOG, BUNDLE, isOriginal, isRalphsFile, NOTES, PREVIOUS_STATE, STATE } from './names.js';
import { notesIn } from './notes.js';
import { loadState, saveState } from './state-file.js';

interface StoreOptions {
  dir: string;
  /** Whether the folder must survive a loss of power. */
  durable: boolean;
  sanitiser: Sanitiser;
  log: Pick<Log, 'warn'>;
}

interface ViewOptions {
  /** A folder that gets a copy of the context with its views. Without one, the views go beside the originals. */
  folder?: string;
  facts: ViewFacts;
}

const MAX_AUDIT_CHARS = 2_000_000;

export class FolderStore implements Store {
  readonly dir: string;
  readonly notes: Notes;
  readonly hatNotes: HatNotesStore;
  /** The state as it was last loaded or saved. */
  latest: State | undefined;
  private viewOptions: ViewOptions = { facts: {} };

  constructor(private readonly options: StoreOptions) {
    mkdirSync(options.dir, { recursive: true, mode: 0o700 });
    this.dir = realpathSync.native(options.dir);
    this.notes = notesIn(this.dir);
    this.hatNotes = hatNotesIn(this.dir, options.log);
  }

  load(): State | undefined {
    return (this.latest = loadState(this.dir, this.options.log));
  }

  showIn(viewOptions: ViewOptions): void {
    this.viewOptions = viewOptions;
  }

  save(state: State, event: Event): void {
    this.latest = state;
    if (event.type === 'read' && event.reading.reset) this.hatNotes.clear();
    saveState(this.dir, `${JSON.stringify(state)}\n`, this.options.durable);
    appendFileSync(join(this.dir, AUDIT_LOG), auditLine(event, state));
    // A copy in the checkout would be among the files that the project's checks look at, so it waits for the end.
    const isWorkersTurn = event.type === 'began' && event.effect.kind === 'work' && !this.viewOptions.folder;
    if (isWorkersTurn || (event.type !== 'began' && (state.run.outcome ?? state.run.halt))) this.show(state);
  }

  /** Puts the copy into the checkout, or takes it out. */
  setShown(isShown: boolean): void {
    const { folder } = this.viewOptions;
    if (folder && !isShown) mirror(folder, {}, isRalphsFile);
    else if (folder && this.latest) this.show(this.latest);
  }

  keepPatch(name: string, patch: string): void {
    if (patch) writeFileSync(join(this.dir, name), patch);
  }

  /** Drops what `fresh` drops and the state does not hold: the notes, and commits that were never pushed. */
  startAfresh(): void {
    this.notes.clear();
    this.hatNotes.clear();
    rmSync(join(this.dir, BUNDLE), { force: true });
  }

  /** Takes in the files of a restored context. */
  adopt(files: Record<string, Uint8Array>): void {
    for (const [name, content] of Object.entries(files)) {
      if (isOriginal(name)) writeFileSync(join(this.dir, name), content);
    }
  }

  /** The whole context, fit for anyone to read. Unpushed commits were searched for secrets when they were made. */
  pack(): Record<string, string | Buffer> {
    const { sanitiser } = this.options;
    const redactJson = (text: string) =>
      JSON.stringify(
        JSON.parse(text),
        (_key, value: unknown) => (typeof value === 'string' ? sanitiser.redact(value) : value),
        2,
      );
    const files: Record<string, string | Buffer> = {};
    for (const [name, text] of Object.entries(this.texts())) {
      files[name] = name.endsWith('.json') ? `${redactJson(text)}\n` : sanitiser.redact(text);
    }
    if (readdirSync(this.dir).includes(BUNDLE)) files[BUNDLE] = readFileSync(join(this.dir, BUNDLE));
    return files;
  }

  private texts(): Record<string, string> {
    const names = readdirSync(this.dir).filter((name) => isOriginal(name) && name !== BUNDLE);
    const texts = Object.fromEntries(names.map((name) => [name, readFileSync(join(this.dir, name), 'utf8')]));
    const audit = texts[AUDIT_LOG] ?? '';
    const recent =
      audit.length > MAX_AUDIT_CHARS ? audit.slice(audit.indexOf('\n', audit.length - MAX_AUDIT_CHARS) + 1) : audit;
    const views = this.latest && viewsOf(this.latest, this.viewOptions.facts);
    return { [NOTES]: '', ...texts, [AUDIT_LOG]: recent, ...views };
  }

  private show(state: State): void {
    const { folder, facts } = this.viewOptions;
    try {
      if (folder) {
        const shown = Object.entries(this.texts()).filter(([name]) => name !== PREVIOUS_STATE);
        mirror(folder, Object.fromEntries(shown), isRalphsFile);
      } else {
        mirror(this.dir, viewsOf(state, facts), (name) => VIEW_NAMES.includes(name));
      }
    } catch (error) {
      this.options.log.warn(`Could not write the views of ${STATE}: ${messageOf(error)}`);
    }
  }
}
