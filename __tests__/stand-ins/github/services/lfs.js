import { sha256 } from '../model/artifacts.js';
import { found, Refusal } from '../refusal.js';
import { authorise, pathInRepository } from './git-access.js';

const OBJECTS = 'info/lfs/objects/';
const LOCKS = 'info/lfs/locks/verify';

/** Git LFS: the batch API with basic transfers, and no locks. */
export function lfsService(world) {
  const { lfsObjects, urls, fullName } = world;
  const lfsJson = (json) => ({ headers: { 'content-type': 'application/vnd.git-lfs+json' }, json });

  function recognise({ method, path }) {
    const inner = pathInRepository(world, path);
    if (inner === LOCKS) return 'lfs-locks';
    if (inner === `${OBJECTS}batch`) return 'lfs-batch';
    return inner?.startsWith(OBJECTS) && (method === 'PUT' ? 'lfs-upload' : 'lfs-download');
  }

  function plan({ oid, size }, { json: { operation }, headers }) {
    const isStored = lfsObjects.has(oid);
    if (operation === 'upload' && isStored) return { oid, size };
    if (operation === 'download' && !isStored) return { oid, size, error: { code: 404, message: 'Not Found' } };
    const href = `${urls.origin}/${fullName}.git/${OBJECTS}${oid}`;
    const action = { href, header: { Authorization: headers.authorization } };
    return { oid, size, authenticated: true, actions: { [operation]: action } };
  }

  const oidOf = ({ path }) => path.split('/').at(-1);
  const operations = {
    'lfs-locks': () => lfsJson({ ours: [], theirs: [] }),
    'lfs-batch': (call) => lfsJson({ objects: call.json.objects.map((object) => plan(object, call)) }),
    'lfs-download': (call) => ({ body: found(lfsObjects.get(oidOf(call))) }),
    'lfs-upload'(call) {
      if (sha256(call.bytes) !== oidOf(call)) throw new Refusal(422, 'The content does not match its oid');
      lfsObjects.set(oidOf(call), call.bytes);
      return { status: 200 };
    },
  };

  return {
    kind: 'git',
    recognise,
    answer(call) {
      authorise(world, call, call.method === 'PUT' || call.json?.operation === 'upload' ? 'write' : 'read');
      return operations[recognise(call)](call);
    },
  };
}
