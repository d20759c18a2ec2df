/** Who counts as a maintainer. */
import type { Log } from '../../loop/ports/log.js';
import type { GitHub } from '../client.js';
import { hasStatus } from '../requests/status.js';

/** A crowd of commenters must not use up the token's thousand requests an hour. */
const MAX_LOOKUPS = 150;
const MAX_LINKED_LOOKUPS = 50;

export const isBot = (login: string) => login.endsWith('[bot]');

function isAllowedBot(login: string, allowed: string[]): boolean {
  const bare = (name: string) => name.toLowerCase().replace(/\[bot\]$/, '');
  return isBot(login) && allowed.some((name) => bare(name) === bare(login));
}

export class People {
  private readonly known = new Map<string, boolean>();
  private warned = false;

  constructor(
    private readonly github: GitHub,
    private readonly allowedBots: string[],
    private readonly log: Pick<Log, 'warn'>,
    /** Those on the request's own issue, if these are the people on the issues that it links to. */
    private readonly onIssue?: People,
  ) {}

  /** People on linked issues get their own limit of lookups, so that a crowd there cannot use up the request's. */
  forLinkedIssues(): People {
    return new People(this.github, this.allowedBots, this.log, this);
  }

  /** Asks GitHub for the access of each login that is not known yet. `logins` come with the most important first. */
  async lookUp(logins: (string | undefined)[]): Promise<void> {
    const most = this.onIssue ? MAX_LINKED_LOOKUPS : MAX_LOOKUPS;
    for (const login of logins) {
      if (!login || isBot(login) || this.accessOf(login) !== undefined) continue;
      if (this.known.size < most) this.known.set(login, await this.mayWrite(login));
      else if (!this.warned && !this.onIssue) this.warn();
    }
  }

  isMaintainer(login: string | undefined): boolean {
    return login !== undefined && (this.accessOf(login) ?? isAllowedBot(login, this.allowedBots));
  }

  private accessOf(login: string): boolean | undefined {
    return this.onIssue?.accessOf(login) ?? this.known.get(login);
  }

  /** Not `author_association`, which says how someone is related to the repository and not what they may do. */
  private async mayWrite(username: string): Promise<boolean> {
    try {
      const { data } = await this.github.api.repos.getCollaboratorPermissionLevel({ ...this.github.repo, username });
      return data.permission === 'admin' || data.permission === 'write';
    } catch (error) {
      if (hasStatus(error, 404)) return false;
      throw error;
    }
  }

  private warn(): void {
    this.warned = true;
    this.log.warn(`More than ${MAX_LOOKUPS} people wrote on this issue. The earliest outside commenters are not read.`);
  }
}
