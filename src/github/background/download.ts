/** Downloads one attached image. No reason for a failure quotes an address, which may be signed. */
import pRetry from 'p-retry';
import type { AttachedImage } from '../../loop/ports/agent.js';
import type { Fetch } from '../client.js';
import { isAttachmentHost } from './attachment-hosts.js';

const MAX_BYTES = 5 * 1024 * 1024;
const MAX_REDIRECTS = 5;
const REDIRECTS = [301, 302, 303, 307, 308];

/** How a file of each type that models accept begins, in hexadecimal. */
const SIGNATURES: [AttachedImage['type'], RegExp][] = [
  ['image/png', /^89504e470d0a1a0a/],
  ['image/jpeg', /^ffd8ff/],
  ['image/gif', /^474946383[79]61/],
  ['image/webp', /^52494646.{8}57454250/],
];
const SIGNATURE_BYTES = 12;

export type Download = { image: AttachedImage } | { failure: string };

interface DownloadOptions {
  /** Sends no credential. */
  fetch: Fetch;
  server: URL;
  signal: AbortSignal;
}

export async function download(address: string, options: DownloadOptions): Promise<Download> {
  const { signal } = options;
  try {
    return await pRetry(() => follow(new URL(address), options), { retries: 1, minTimeout: 500, signal });
  } catch {
    return { failure: signal.aborted ? 'the download took too long' : 'the download failed' };
  }
}

/** Throws where another attempt may help. */
async function follow(first: URL, { fetch, server, signal }: DownloadOptions): Promise<Download> {
  let url = first;
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    if (!isAttachmentHost(url, server)) return { failure: "it redirects away from GitHub's storage" };
    const response = await fetch(url.href, { redirect: 'manual', signal, headers: { 'user-agent': 'ralph' } });
    if (response.ok) return imageIn(response);

    await response.body?.cancel();
    const { status, headers } = response;
    if (status >= 500) throw new Error(`GitHub answered ${status}`);
    const location = REDIRECTS.includes(status) ? headers.get('location') : null;
    if (location === null) return { failure: `GitHub answered ${status}` };
    url = new URL(location, url);
  }
  return { failure: 'it redirects too often' };
}

/** The headers are not believed, about the type or the size. Leaving the loop early ends the download. */
async function imageIn(response: Response): Promise<Download> {
  const chunks: Uint8Array[] = [];
  const typeSoFar = () => typeOf(Buffer.concat(chunks, SIGNATURE_BYTES));
  let size = 0;
  for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
    chunks.push(chunk);
    size += chunk.length;
    if (size >= SIGNATURE_BYTES && !typeSoFar()) break;
    if (size > MAX_BYTES) return { failure: 'it is larger than 5 MB' };
  }
  const type = typeSoFar();
  return type ? { image: { type, bytes: Buffer.concat(chunks) } } : { failure: 'it is not a PNG, JPEG, GIF or WebP' };
}

function typeOf(start: Buffer): AttachedImage['type'] | undefined {
  return SIGNATURES.find(([, signature]) => signature.test(start.toString('hex')))?.[0];
}
