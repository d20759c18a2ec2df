import { createHash, randomUUID } from 'node:crypto';
import { found } from '../refusal.js';
import { unzipFiles } from './zip.js';

const NINETY_DAYS = 90 * 24 * 60 * 60 * 1000;

export const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');

/** Finished artifacts, and the blob store behind GitHub's signed URLs. */
export function createArtifacts({ clock, nextId, urls }) {
  let all = [];
  const blobs = new Map();
  const jobs = new Map();

  return {
    all: () => all,
    get: (id) => found(all.find((artifact) => artifact.id === Number(id))),
    remove: (isDoomed) => void (all = all.filter((artifact) => !isDoomed(artifact))),

    add({ name, zip, run, expiresAt }) {
      const createdAt = clock.now();
      all.push({
        id: nextId(),
        name,
        runId: run.id,
        backendId: run.backendId,
        digest: `sha256:${sha256(zip)}`,
        size: zip.length,
        createdAt,
        expiresAt: expiresAt ?? new Date(Date.parse(createdAt) + NINETY_DAYS).toISOString(),
        get files() {
          return unzipFiles(zip);
        },
      });
      // Hidden, to keep a failed assertion readable.
      return Object.defineProperty(all.at(-1), 'zip', { value: zip });
    },

    /** `container` is `artifacts` or `logs`. Azure's client wants a path of account, container and name. */
    signBlob(container, bytes) {
      const path = `/blobs/${container}/${randomUUID()}`;
      const signature = randomUUID();
      blobs.set(path, { bytes, signature, blocks: new Map(), url: `${urls.origin}${path}?sig=${signature}` });
      return blobs.get(path);
    },
    getBlob: (path) => found(blobs.get(path)),

    /** Lets one job use the artifact service, by the unsigned JWT that is its `ACTIONS_RUNTIME_TOKEN`. */
    admitJob(run) {
      const job = { run, backendId: randomUUID(), created: 0, pending: new Map() };
      const parts = [{ alg: 'none' }, { scp: `Actions.Results:${run.backendId}:${job.backendId}` }, 'unsigned'];
      const value = parts.map((part) => Buffer.from(JSON.stringify(part)).toString('base64url')).join('.');
      jobs.set(value, job);
      return { value, expire: () => void jobs.delete(value) };
    },
    jobFor: (runtimeToken) => jobs.get(runtimeToken),
  };
}
