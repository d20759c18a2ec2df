/** Calls the artifact library, which runs in the thread of worker.ts. */
import { Worker } from 'node:worker_threads';
import type { ArtifactClient } from '@actions/artifact';
import type { HostEnvironment } from '../../process/launcher.js';
import { ThreadCalls, type Reply } from './thread-calls.js';

type Method = 'uploadArtifact' | 'downloadArtifact' | 'listArtifacts' | 'deleteArtifact';

/** A ping is answered at once. */
export type ArtifactCall = { method: Method; args: unknown[] } | 'ping';

const DEADLINE_MS = 90_000;

export class ArtifactLibrary {
  /** Settles once the thread has read its code, which must be before any child could change that. */
  readonly loaded: Promise<unknown>;
  private readonly worker: Worker;
  private readonly calls = new ThreadCalls<ArtifactCall, unknown>((call) => this.worker.postMessage(call));

  /** `script` is the bundle of worker.ts. */
  constructor(script: string, env: HostEnvironment) {
    this.worker = new Worker(script, { env: { ...env }, stdout: true, stderr: true });
    this.worker.stdout.resume();
    this.worker.stderr.resume();
    this.worker.on('message', (reply: Reply<unknown>) => this.calls.receive(reply));
    this.worker.on('error', ({ message }) => this.calls.fail(message));
    this.loaded = this.calls.call('ping', DEADLINE_MS).catch(() => undefined);
  }

  async call<M extends Method>(method: M, ...args: Parameters<ArtifactClient[M]>) {
    return (await this.calls.call({ method, args }, DEADLINE_MS)) as Awaited<ReturnType<ArtifactClient[M]>>;
  }

  async close(): Promise<void> {
    await this.worker.terminate();
  }
}
