/** Uploads the context during a run and at its end, and never leaves a moment with no artifact. */
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../errors.js';
import type { Log } from '../../loop/ports/log.js';
import type { ArtifactLibrary } from './library.js';
import { artifactNames } from './names.js';

interface CheckpointOptions {
  library: ArtifactLibrary;
  issue: number;
  retentionDays: number;
  runtimeMs: number;
  scratchDir: string;
  log: Pick<Log, 'warn'>;
  pack: () => Record<string, string | Buffer>;
  /** Whether a checkpoint may be uploaded now. The upload at the end of the run is made regardless. */
  mayUpload?: () => boolean;
}

const MIN_INTERVAL_MS = 15_000;
/** A job may upload 500 artifacts in all. */
const MAX_CHECKPOINTS = 200;

export class Checkpoints {
  /** The newest artifact that this process has uploaded. */
  id: number | undefined;
  private readonly names: { main: string; spare: string };
  /** The names that this workflow run holds, the newest last. */
  private held: string[] | undefined;
  private uploading: Promise<void> = Promise.resolve();
  private timer: NodeJS.Timeout | undefined;
  private phase: 'idle' | 'cooling' | 'due' | 'ended' = 'idle';

  constructor(private readonly options: CheckpointOptions) {
    this.names = artifactNames(options.issue);
  }

  /** Uploads in the background: now, or when the last upload is long enough ago. */
  schedule(): void {
    if (this.phase === 'cooling') this.phase = 'due';
    if (this.phase !== 'idle' || this.options.mayUpload?.() === false) return;
    this.phase = 'cooling';
    this.uploading = this.attempt('a checkpoint', () => this.uploadUnderOtherName()).then(() => this.coolDown());
  }

  cancel(): void {
    this.phase = 'ended';
    clearTimeout(this.timer);
  }

  /** Leaves the latest state under the main name alone, and says whether that worked. */
  async finish(): Promise<boolean> {
    this.cancel();
    await this.uploading;
    return this.attempt('the context', async () => {
      const { main, spare } = this.names;
      if ((await this.heldNames()).at(-1) === main) await this.upload(spare);
      await this.upload(main);
      await this.remove(spare);
    });
  }

  private coolDown(): void {
    if (this.phase === 'ended') return;
    const interval = Math.max(MIN_INTERVAL_MS, this.options.runtimeMs / MAX_CHECKPOINTS);
    this.timer = setTimeout(() => {
      const isDue = this.phase === 'due';
      this.phase = 'idle';
      if (isDue) this.schedule();
    }, interval).unref();
  }

  private async attempt(what: string, work: () => Promise<void>): Promise<boolean> {
    try {
      await work();
      return true;
    } catch (error) {
      this.held = undefined;
      this.options.log.warn(`Could not upload ${what}: ${messageOf(error)}`);
      return false;
    }
  }

  private async uploadUnderOtherName(): Promise<void> {
    const { main, spare } = this.names;
    await this.upload((await this.heldNames()).at(-1) === spare ? main : spare);
  }

  private async upload(name: string): Promise<void> {
    const { library, scratchDir, retentionDays, pack } = this.options;
    await this.remove(name);
    // A private copy, since the library follows links and cannot cope with a file that changes under it.
    const folder = mkdtempSync(join(scratchDir, 'upload-'));
    try {
      const files = Object.entries(pack()).map(([file, content]) => {
        writeFileSync(join(folder, file), content);
        return join(folder, file);
      });
      this.id = (await library.call('uploadArtifact', name, files, folder, { retentionDays })).id;
      this.held?.push(name);
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
  }

  private async remove(name: string): Promise<void> {
    const held = await this.heldNames();
    if (!held.includes(name)) return;
    await this.options.library.call('deleteArtifact', name).catch((error: unknown) => {
      // The answer to a deletion that worked was lost, and the retry found nothing.
      if (!/not found/i.test(messageOf(error))) throw error;
    });
    this.held = held.filter((each) => each !== name);
  }

  /** An earlier process or attempt of this run may have uploaded some. */
  private async heldNames(): Promise<string[]> {
    if (this.held) return this.held;
    const { artifacts } = await this.options.library.call('listArtifacts');
    const own = artifacts.filter(({ name }) => Object.values(this.names).includes(name));
    return (this.held = own.sort((a, b) => a.id - b.id).map(({ name }) => name));
  }
}
