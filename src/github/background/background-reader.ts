/** Reads what a request points to, once for each request of a job. */
import { digest } from '../../loop/digest.js';
import type { Background } from '../../loop/ports/source.js';
import { requestFrom, type Piece, type Request } from '../../loop/request.js';
import { nameOf, requestText } from '../../prompts/request.js';
import type { Sanitiser } from '../../text/sanitiser.js';
import { commandIn } from '../commands.js';
import type { IssueReader, IssueSnapshot } from '../read/issue-reader.js';
import type { People } from '../read/people.js';
import { Images, type Sighting } from './images.js';
import { readLinked } from './linked.js';
import { mentionsIn, type Mentions } from './mentions.js';

interface Options {
  reader: IssueReader;
  people: People;
  sanitiser: Sanitiser;
  triggerLabel: string;
}

/** The issue that this one is a sub-issue of, with its text that counts. */
export interface ParentRequest {
  snapshot: IssueSnapshot;
  pieces: Piece[];
}

interface Subject {
  request: Request;
  branch: string;
  /** Sub-issues that are read as if the request linked to them. */
  children: number[];
  parent?: ParentRequest;
}

/** Text on another issue than the request's: the parent, or a linked one. */
interface OtherPost {
  number: number;
  text: string;
  postIds: string[];
}

export class BackgroundReader {
  private readonly images: Images;
  private readonly people: People;
  private last: { fingerprint: string; background: Background } | undefined;

  constructor(private readonly options: Options) {
    this.images = new Images(options.reader.github);
    this.people = options.people.forLinkedIssues();
  }

  async read(subject: Subject, timeoutMs: number, stop: AbortSignal): Promise<Background> {
    const fingerprint = digest(subject.request.fingerprint, subject.children);
    if (this.last?.fingerprint !== fingerprint) {
      const background = await this.fetch(subject, timeoutMs, stop);
      if (stop.aborted) return background;
      this.last = { fingerprint, background };
    }
    return withParent(this.last.background, subject);
  }

  private async fetch(subject: Subject, timeoutMs: number, stop: AbortSignal): Promise<Background> {
    const {
      request: { pieces },
      branch,
      parent,
      children,
    } = subject;
    const { reader, sanitiser, triggerLabel } = this.options;
    const { github } = reader;
    const unparsed: string[] = [];
    const scan = (text: string, place: string): Mentions => {
      const mentions = mentionsIn(text, `${github.url}/issues/${reader.number}`);
      if (!mentions) unparsed.push(`any links and images in ${place} (its text is too intricate)`);
      return mentions ?? { references: [], addresses: [] };
    };
    // In a prompt, the text of other issues comes after the whole request.
    const sightingsIn = (posts: OtherPost[]) =>
      posts.flatMap(({ number, text, postIds }) => {
        const place = `#${number}`;
        return sightingsOf(scan(text, place), { place, postIds, position: pieces.length });
      });

    const own = byImportance(pieces).map((piece) => ({ piece, mentions: scan(markdownOf(piece), nameOf(piece)) }));
    const inParent = sightingsIn(parent ? postsOfParent(parent) : []);
    const references = [
      ...own.flatMap(({ mentions }) => mentions.references),
      ...children.map((number) => ({ number })),
    ];
    const hasAddresses = inParent.length > 0 || own.some(({ mentions }) => mentions.addresses.length > 0);
    if (references.length === 0 && !hasAddresses) return { linked: [], images: [], leftOut: unparsed };

    const snapshot = await reader.latest(branch);
    const alreadyShown = [reader.number, snapshot.pull?.number, parent?.snapshot.number];
    const others = references.filter(({ number }) => !alreadyShown.includes(number));
    const linked = await readLinked(others, { github, people: this.people, sanitiser, triggerLabel, branch });

    const inRequest = own
      .filter(({ piece }) => canShowImages(piece))
      .flatMap(({ piece, mentions }) =>
        sightingsOf(mentions, {
          place: nameOf(piece),
          postIds: postIdsOf(piece, snapshot),
          position: pieces.indexOf(piece),
        }),
      );
    const inLinked = sightingsIn(linked.posts.map(({ id, number, text }) => ({ number, text, postIds: [id] })));
    const { images, leftOut } = await this.images.fetch([...inRequest, ...inParent, ...inLinked], timeoutMs, stop);
    return { linked: linked.topics, images, leftOut: [...unparsed, ...linked.leftOut, ...leftOut] };
  }
}

const canShowImages = ({ kind }: Piece) => kind !== 'title';

function postsOfParent({ snapshot, pieces }: ParentRequest): OtherPost[] {
  return pieces
    .filter(canShowImages)
    .map((piece) => ({ number: snapshot.number, text: markdownOf(piece), postIds: postIdsOf(piece, snapshot) }));
}

function sightingsOf(
  { addresses }: Mentions,
  { place, postIds, position }: Pick<Sighting, 'place' | 'postIds' | 'position'>,
): Sighting[] {
  return addresses.map(({ address, isImage }) => ({ address, isImage, place, postIds, position }));
}

function withParent(background: Background, { parent }: Subject): Background {
  if (!parent) return background;
  const { snapshot, pieces } = parent;
  const request = requestText(requestFrom(pieces, undefined));
  const unapproved = pieces.some(({ kind }) => kind === 'body')
    ? []
    : [`the text of #${snapshot.number} (no maintainer has approved it as it stands)`];
  return {
    ...background,
    parent: { number: snapshot.number, request },
    leftOut: [...background.leftOut, ...unapproved],
  };
}

/** Where not all fits, the opening comes first and then the newest, which is what the work is now about. */
function byImportance(pieces: Piece[]): Piece[] {
  const isLater = ({ kind }: Piece) => kind === 'comment' || kind === 'thread';
  const later = pieces.filter(isLater).reverse();
  return [...pieces.filter((each) => !isLater(each)), ...later.sort((a, b) => b.writtenAt - a.writtenAt)];
}

/** In a thread each post follows its author's name. A code fence that opens a post is moved to the start of a line. */
function markdownOf({ kind, text }: Piece): string {
  return kind === 'thread' ? text.replace(/^([\w[\]-]+:) (?=```|~~~)/gm, '$1\n') : text;
}

function postIdsOf({ id, kind }: Piece, { issue, comments, pull }: IssueSnapshot): string[] {
  if (kind === 'title' || kind === 'body') return [issue.body.id];
  if (kind !== 'context') return [id];
  // The notes are what commands have added.
  return [...comments, ...(pull?.comments ?? [])]
    .filter(({ body }) => commandIn(body)?.command.carryOut !== undefined)
    .map((post) => post.id);
}
