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
import { mentionsIn, type Reference } from './mentions.js';

interface Options {
  reader: IssueReader;
  people: People;
  sanitiser: Sanitiser;
  triggerLabel: string;
}

interface Subject {
  request: Request;
  branch: string;
  /** Sub-issues that are read as if the request linked to them. */
  children: number[];
  /** The issue that this one is a sub-issue of, with its text that counts. */
  parent?: { snapshot: IssueSnapshot; pieces: Piece[] };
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

  private async fetch(
    { request: { pieces }, branch, parent, children }: Subject,
    timeoutMs: number,
    stop: AbortSignal,
  ): Promise<Background> {
    const { reader, sanitiser, triggerLabel } = this.options;
    const { github } = reader;
    const page = `${github.url}/issues/${reader.number}`;
    const unparsed: string[] = [];
    const scan = (text: string, place: string) => {
      const mentions = mentionsIn(text, page);
      if (!mentions) unparsed.push(`any links and images in ${place} (its text is too intricate)`);
      return mentions ?? { references: [], addresses: [] };
    };

    const own = byImportance(pieces).map((piece) => ({ piece, ...scan(markdownOf(piece), nameOf(piece)) }));
    const inParent = (parent?.pieces ?? []).flatMap((piece): Sighting[] => {
      if (!parent || piece.kind === 'title') return [];
      const [place, postIds] = [`#${parent.snapshot.number}`, postIdsOf(piece, parent.snapshot)];
      return scan(markdownOf(piece), place).addresses.map((each) => ({
        ...each,
        place,
        postIds,
        position: pieces.length,
      }));
    });
    if (
      inParent.length + children.length === 0 &&
      own.every(({ references, addresses }) => references.length + addresses.length === 0)
    ) {
      return { linked: [], images: [], leftOut: unparsed };
    }

    const snapshot = await reader.latest(branch);
    const isOther = ({ number }: Reference) =>
      ![reader.number, snapshot.pull?.number, parent?.snapshot.number].includes(number);
    const references = [...own.flatMap((each) => each.references), ...children.map((number) => ({ number }))].filter(
      isOther,
    );
    const linked = await readLinked(references, { github, people: this.people, sanitiser, triggerLabel, branch });

    const inRequest = own.flatMap(({ piece, addresses }): Sighting[] => {
      const [place, postIds, position] = [nameOf(piece), postIdsOf(piece, snapshot), pieces.indexOf(piece)];
      // A title shows no image.
      return piece.kind === 'title' ? [] : addresses.map((each) => ({ ...each, place, postIds, position }));
    });
    const inLinked = linked.posts.flatMap(({ id, number, text }): Sighting[] =>
      scan(text, `#${number}`).addresses.map((each) => ({
        ...each,
        place: `#${number}`,
        postIds: [id],
        position: pieces.length,
      })),
    );
    const { images, leftOut } = await this.images.fetch([...inRequest, ...inParent, ...inLinked], timeoutMs, stop);
    return { linked: linked.topics, images, leftOut: [...unparsed, ...linked.leftOut, ...leftOut] };
  }
}

function withParent(background: Background, { parent }: Subject): Background {
  if (!parent) return background;
  const { snapshot, pieces } = parent;
  const request = requestText(requestFrom(pieces, undefined));
  const lack = pieces.some(({ kind }) => kind === 'body')
    ? []
    : [`the text of #${snapshot.number} (no maintainer has approved it as it stands)`];
  return { ...background, parent: { number: snapshot.number, request }, leftOut: [...background.leftOut, ...lack] };
}

/** Where not all fits, the opening comes first and then the newest, which is what the work is now about. */
function byImportance(pieces: Piece[]): Piece[] {
  const isLater = ({ kind }: Piece) => kind === 'comment' || kind === 'thread';
  const later = pieces.filter(isLater).reverse();
  return [...pieces.filter((each) => !isLater(each)), ...later.sort((a, b) => b.writtenAt - a.writtenAt)];
}

/** In a thread each post follows its author's name, where a fence that opens the post would not be one. */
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
