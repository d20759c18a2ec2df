import type { Planning } from '../../agenda/proposal/schema.js';
import type { Ci } from '../ci/schema.js';
import type { Question } from '../questions/schema.js';
import type { Piece } from '../request.js';
import type { Outcome, State, Watermarks } from '../state.js';
import type { AttachedImage } from './agent.js';

export interface Reading {
  /** Only text that counts. */
  pieces: Piece[];
  branch: string;
  /** The remote branch's commit: null if there is no such branch, undefined if the source cannot tell. */
  remoteHead?: string | null;
  /** A reason not to go on, such as a closed issue. */
  halt?: Outcome;
  awaitsApproval?: boolean;
  isBug?: boolean;
  /** A person has asked to start over. */
  reset?: boolean;
  watermarks?: Watermarks;
  ci?: Ci;
  /** Those that have no reply yet, oldest first. */
  questions?: Question[];
  /** Undefined where no plan can be proposed. */
  planning?: Planning;
}

/** An issue or pull request that the request links to. Text that does not count is empty or absent. */
export interface LinkedTopic {
  number: number;
  kind: 'issue' | 'pull request';
  state: 'open' | 'closed' | 'merged';
  title: string;
  body: string;
  /** `path` is the file of a review comment. */
  comments: { author: string; path: string | undefined; text: string }[];
}

export interface PlacedImage {
  /** As the text has it, without any signature. */
  address: string;
  /** Which text that is: `the request`, `#12`. */
  place: string;
  image: AttachedImage;
}

/** What a request points to. No fingerprint or key depends on it. */
export interface Background {
  /** The issue that this one is a part of, and its request. */
  parent?: { number: number; request: string };
  linked: LinkedTopic[];
  images: PlacedImage[];
  /** What did not count, did not fit or could not be had, each with the reason. */
  leftOut: string[];
}

export interface RequestSource {
  /** `thorough` asks for what is too costly to fetch between iterations: the state of CI. */
  read(state: State, thorough: boolean): Promise<Reading>;
  /** Fetched once for each request. `timeoutMs` is for the downloads. A source without links or images lacks it. */
  background?(state: State, timeoutMs: number, stop: AbortSignal): Promise<Background | undefined>;
}
