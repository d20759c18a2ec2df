/** Chooses and downloads the images that are attached to text that counts. */
import type { AttachedImage } from '../../loop/ports/agent.js';
import type { PlacedImage } from '../../loop/ports/source.js';
import { counted } from '../../text/figures.js';
import { clip } from '../../text/shorten.js';
import type { GitHub } from '../client.js';
import { attachmentId } from './attachment-hosts.js';
import { download } from './download.js';
import { addressesInHtml } from './mentions.js';
import { askForHtml } from './queries.js';

const MAX_IMAGES = 10;
/** Above `MAX_IMAGES`, since a download that fails does not count towards that. */
const MAX_DOWNLOADS = 20;
const MAX_NAMED = 20;
/** GraphQL takes no more ids at once. */
const MAX_POSTS = 100;

export interface Sighting {
  address: string;
  /** False for a link, which matters only if it leads to an attachment. */
  isImage: boolean;
  /** Where it is, for a reader: `the request`, `#12`. */
  place: string;
  /** The posts or review threads whose HTML may hold a signed address for it. */
  postIds: string[];
  /** Where its text comes in a prompt. Images are listed in that order. */
  position: number;
}

interface Attachment extends Sighting {
  id: string;
}

export class Images {
  /** An attachment never changes, so one download serves every request of a job. */
  private readonly downloaded = new Map<string, AttachedImage>();
  private readonly server: URL;

  constructor(private readonly github: GitHub) {
    this.server = new URL(github.url);
  }

  /** `sightings` come with the most important first. `timeoutMs` is for all downloads together. */
  async fetch(sightings: Sighting[], timeoutMs: number, stop: AbortSignal) {
    const { attachments, foreign } = this.classify(sightings);
    const { images, failures } = await this.downloadUntilFull(attachments, timeoutMs, stop);

    const missed = attachments.filter((each) => !images.has(each));
    const named = [
      ...missed.map((each) => nameOf(each, failures.get(each) ?? 'too many images')),
      ...foreign.map((each) => nameOf(each, 'it is not a GitHub attachment')),
    ];
    const more = named.length > MAX_NAMED ? [counted(named.length - MAX_NAMED, 'more image')] : [];
    return {
      images: attachments.toSorted((a, b) => a.position - b.position).flatMap((each) => images.get(each) ?? []),
      leftOut: [...named.slice(0, MAX_NAMED), ...more],
    };
  }

  /** Downloads in the order given, until `MAX_IMAGES` have arrived or none is left to try. */
  private async downloadUntilFull(attachments: Attachment[], timeoutMs: number, stop: AbortSignal) {
    const waiting = attachments.slice(0, MAX_DOWNLOADS);
    const signed = await this.signedAddresses(waiting.filter(({ id }) => !this.downloaded.has(id)));
    const failures = new Map<Attachment, string>();
    const images = new Map<Attachment, PlacedImage>();

    // Not `AbortSignal.timeout`, which can be collected before it fires when only `any` holds it.
    const timeout = new AbortController();
    const timer = setTimeout(() => timeout.abort(), timeoutMs);
    const options = {
      fetch: this.github.fetchWithoutToken,
      server: this.server,
      signal: AbortSignal.any([stop, timeout.signal]),
    };
    const get = async (attachment: Attachment) => {
      const { id, address, place } = attachment;
      const known = this.downloaded.get(id);
      const result = known ? { image: known } : await download(signed.get(id) ?? address, options);
      if ('failure' in result) return void failures.set(attachment, result.failure);
      this.downloaded.set(id, result.image);
      images.set(attachment, { address: unsigned(address), place, image: result.image });
    };
    while (waiting.length > 0 && images.size < MAX_IMAGES) {
      await Promise.all(waiting.splice(0, MAX_IMAGES - images.size).map(get));
    }
    clearTimeout(timer);
    return { images, failures };
  }

  /** Each attachment, and each image from elsewhere, once. */
  private classify(sightings: Sighting[]): { attachments: Attachment[]; foreign: Sighting[] } {
    const attachments = new Map<string, Attachment>();
    const foreign = new Map<string, Sighting>();
    for (const sighting of sightings) {
      const id = attachmentId(sighting.address, this.server);
      if (id !== undefined) {
        const first = attachments.get(id) ?? { ...sighting, id, postIds: [] };
        attachments.set(id, { ...first, postIds: [...first.postIds, ...sighting.postIds] });
      } else if (sighting.isImage && !foreign.has(sighting.address)) foreign.set(sighting.address, sighting);
    }
    return { attachments: [...attachments.values()], foreign: [...foreign.values()] };
  }

  /**
   * A private repository's attachments open only by the signed addresses in rendered text, which last a few minutes.
   * That text may have changed since it counted, so it only says where an attachment is, and never adds one.
   */
  private async signedAddresses(wanted: Attachment[]): Promise<Map<string, string>> {
    const ids = [...new Set(wanted.flatMap(({ postIds }) => postIds))].slice(0, MAX_POSTS);
    // Without signed addresses, a public repository's attachments still open.
    const pages = ids.length > 0 ? await askForHtml(this.github, ids).catch(() => []) : [];
    const signed = new Map<string, string>();
    for (const address of pages.flatMap(addressesInHtml)) {
      const id = attachmentId(address, this.server);
      if (id !== undefined && address.includes('?') && !signed.has(id)) signed.set(id, address);
    }
    return signed;
  }
}

/** The address without a signature or credentials, which people may have pasted with it. */
const unsigned = (address: string) => clip(address.replace(/[?#].*/, '').replace(/\/\/[^/]*@/, '//'), 200);

const nameOf = ({ address, place }: Sighting, why: string) => `the image \`${unsigned(address)}\` in ${place} (${why})`;
