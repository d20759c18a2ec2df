import { sha256 } from '../model/artifacts.js';
import { found, Refusal } from '../refusal.js';

const TWIRP = '/twirp/github.actions.results.api.v1.ArtifactService/';
const TWIRP_CODES = { 400: 'invalid_argument', 401: 'unauthenticated', 404: 'not_found', 409: 'already_exists' };
const MAX_PER_JOB = 500;

/** The service that `@actions/artifact` calls with the runtime token. It sees only the job's own run. */
export function artifactService({ artifacts }) {
  const ofRun = (job) => artifacts.all().filter(({ backendId }) => backendId === job.run.backendId);
  const named = (job, name) => ofRun(job).find((artifact) => artifact.name === name);

  function refuseTakenName(job, name) {
    if (named(job, name)) throw new Refusal(409, 'an artifact with this name already exists on the workflow run');
  }

  const methods = {
    CreateArtifact(job, { name, expires_at }) {
      refuseTakenName(job, name);
      if (++job.created > MAX_PER_JOB) throw new Refusal(400, `a job may create at most ${MAX_PER_JOB} artifacts`);
      const blob = artifacts.signBlob('artifacts');
      job.pending.set(name, { blob, expiresAt: expires_at });
      return { ok: true, signed_upload_url: blob.url };
    },

    FinalizeArtifact(job, { name, size, hash }) {
      const { blob, expiresAt } = found(job.pending.get(name), 'artifact not found');
      if (blob.bytes?.length !== Number(size) || hash !== `sha256:${sha256(blob.bytes)}`) {
        throw new Refusal(400, 'the size or hash does not match what was uploaded');
      }
      job.pending.delete(name);
      const { id } = artifacts.add({ name, zip: blob.bytes, run: job.run, expiresAt });
      return { ok: true, artifact_id: String(id) };
    },

    ListArtifacts: (job, { name_filter, id_filter }) => ({
      artifacts: ofRun(job)
        .filter(({ name, id }) => name === (name_filter ?? name) && id === Number(id_filter ?? id))
        .map(({ id, name, size, createdAt, digest }) => ({
          workflow_run_backend_id: job.run.backendId,
          workflow_job_run_backend_id: job.backendId,
          database_id: String(id),
          name,
          size: String(size),
          created_at: createdAt,
          digest,
        })),
    }),

    GetSignedArtifactURL: (job, { name }) => ({
      signed_url: artifacts.signBlob('artifacts', found(named(job, name), 'artifact not found').zip).url,
    }),

    DeleteArtifact(job, { name }) {
      const { id } = found(named(job, name), 'artifact not found');
      artifacts.remove((artifact) => artifact.id === id);
      return { ok: true, artifact_id: String(id) };
    },
  };

  const recognise = ({ path }) => Object.keys(methods).find((method) => path === TWIRP + method);

  return {
    kind: 'artifact',
    recognise,
    refuse: ({ status, message }) => ({ status, json: { code: TWIRP_CODES[status], msg: message } }),

    answer(call) {
      const job = artifacts.jobFor(call.headers.authorization?.replace('Bearer ', ''));
      if (!job || job.run.backendId !== call.json.workflow_run_backend_id) throw new Refusal(401, 'invalid token');
      return { json: methods[recognise(call)](job, call.json) };
    },
  };
}

/** The storage behind signed URLs: artifact uploads and downloads, and job logs. */
export function blobService({ artifacts }) {
  const isLog = (path) => path.startsWith('/blobs/logs/');

  function upload(blob, { query, bytes }) {
    if (query.comp === 'block') {
      blob.blocks.set(query.blockid, bytes);
    } else {
      const ids = [...bytes.toString().matchAll(/<Latest>(.*?)<\/Latest>/g)].map(([, id]) => id);
      blob.bytes = query.comp === 'blocklist' ? Buffer.concat(ids.map((id) => blob.blocks.get(id))) : bytes;
    }
    return { status: 201 };
  }

  return {
    kind: 'artifact',

    recognise({ method, path }) {
      if (!path.startsWith('/blobs/')) return undefined;
      if (method === 'PUT') return 'upload-blob';
      return isLog(path) ? 'download-log' : 'download-blob';
    },

    answer(call) {
      const blob = artifacts.getBlob(call.path);
      if (call.query.sig !== blob.signature) throw new Refusal(403, 'Signature did not match');
      if (call.method === 'PUT') return upload(blob, call);
      return { headers: { 'content-type': isLog(call.path) ? 'text/plain' : 'application/zip' }, body: blob.bytes };
    },
  };
}
