/** This side of the thread that runs the artifact library. */
import { Worker } from 'node:worker_threads';
import type { ArtifactClient } from '@actions/artifact';
import type { HostEnvironment } from '../process/launcher.js';

type Method = 'uploadArtifact' | 'downloadArtifact' | 'listArtifacts' | 'deleteArtifact';

export interface Question {
  id: number;
  method: Method;
  args: unknown[];
}

export interface Answer {
  id: number;
  result?: unknown;
  error?: string;
}

const DEADLINE_MS = 90_000;

export class ArtifactLibrary {
  /** Settles once the thread has read its code, which must be before any child could change that. */
  readonly loaded: Promise<unknown>;
  private readonly worker: Worker;
  private readonly waiting = new Map<number, (answer: Answer) => void>();
  private asked = 0;
  private failure: string | undefined;

  /** `script` is the bundle of artifact-worker.ts. */
  constructor(script: string, env: HostEnvironment) {
    this.worker = new Worker(script, { env: { ...env }, stdout: true, stderr: true });
    this.worker.stdout.resume();
    this.worker.stderr.resume();
    this.worker.on('message', (answer: Answer) => this.waiting.get(answer.id)?.(answer));
    this.worker.on('error', ({ message }) => {
      this.failure = message;
      for (const [id, settle] of this.waiting) settle({ id, error: message });
    });
    this.loaded = this.answerTo(0).catch(() => undefined);
  }

  async call<M extends Method>(method: M, ...args: Parameters<ArtifactClient[M]>) {
    if (this.failure) throw new Error(this.failure);
    const id = ++this.asked;
    this.worker.postMessage({ id, method, args } satisfies Question);
    return (await this.answerTo(id)) as Awaited<ReturnType<ArtifactClient[M]>>;
  }

  async close(): Promise<void> {
    await this.worker.terminate();
  }

  private async answerTo(id: number): Promise<unknown> {
    let timer: NodeJS.Timeout | undefined;
    const { result, error } = await new Promise<Answer>((settle) => {
      this.waiting.set(id, settle);
      timer = setTimeout(
        () => settle({ id, error: `no answer in ${DEADLINE_MS / 1000} seconds` }),
        DEADLINE_MS,
      ).unref();
    });
    clearTimeout(timer);
    this.waiting.delete(id);
    if (error !== undefined) throw new Error(error);
    return result;
  }
}
