/** What a host gives the loop: its checkout and folders, and the ports through which it talks to people. */
import type { Config } from '../config/config.js';
import type { Files } from '../git/objects/committed-files.js';
import type { Remote } from '../git/remote/remote.js';
import type { Repository } from '../git/repository.js';
import type { Event } from '../loop/events.js';
import type { Ports } from '../loop/ports/index.js';
import type { HatNotesStore } from '../loop/ports/store.js';
import type { HostEnvironment } from '../process/launcher.js';

export interface Host extends Pick<
  Ports,
  'source' | 'rules' | 'subIssues' | 'publisher' | 'log' | 'sanitiser' | 'stop'
> {
  store: Ports['store'] & { hatNotes: HatNotesStore };
  config: Config;
  env: HostEnvironment;
  secrets: string[];
  /** The checkout to work in. */
  repository: Repository;
  remote: Remote;
  /** The project as the base has it. */
  files: Files;
  /** At a terminal, the person's own checkout. */
  usersCheckout?: string;
  /** Puts Ralph's files into `.ralph/` in the checkout, or takes them out, on a host that shows them there. */
  setOwnFilesShown?: (isShown: boolean) => void;
  /** Called after each event is saved. */
  onSaved: (event: Event) => void;
  /** For the commits' trailers. */
  run: { id: string; url?: string };
  paths: {
    /** For this run alone. The host removes it. */
    scratch: string;
    /** Package caches. They may outlive the run. */
    cache: string;
    /** Installed agent CLIs. They may outlive the run. */
    tools: string;
    /** Holds the trees that are not in place. It lives as long as the checkout, and is best on the same file system. */
    trees: string;
    /** The file of the checkout record, which lives as long as the checkout. */
    checkoutRecord: string;
    /** Commits that an earlier run could not push. */
    bundle?: string;
    /** The files that hold the request. */
    prompts: string[];
    /** What a sandbox hides. */
    hidden: string[];
    /** What is put back if a child changes it. */
    guarded: string[];
  };
  /** Aborted when there is no time left even to commit. */
  abandon?: AbortSignal;
  /** Aborted when the children are to be killed at once. */
  kill?: AbortSignal;
}

/** The part of a host that running the project's commands needs. */
export type CommandHost = Omit<Host, 'source' | 'publisher' | 'store' | 'onSaved'>;
