/** How much is left of the hourly limits, which every job in the repository shares. */
import { z } from 'zod';

const HOUR_MS = 3_600_000;
const MAX_INTERVAL_MS = 600_000;
/** With this factor one job looks about every 20 seconds, and ten jobs stay within the limit, as `npm run bench` checks. */
const SLOWDOWN = 100;

const Figure = z.string().regex(/^\d+$/).transform(Number);

/** What a sub-issue's job and the parent's next one use of either limit, and what is left to other workflows. */
const REQUESTS_IN_A_TURN = 70;
const REQUESTS_FOR_OTHERS = 200;

interface Limit {
  limit: number;
  remaining: number;
  resetsAt: number;
}

export class Quota {
  private readonly known: { rest?: Limit; graphql?: Limit } = {};

  note(url: string, headers: Headers): void {
    const [limit, remaining, reset] = ['limit', 'remaining', 'reset'].map(
      (name) => Figure.safeParse(headers.get(`x-ratelimit-${name}`)).data,
    );
    if (!limit || remaining === undefined) return;
    const resetsAt = reset === undefined ? Date.now() + HOUR_MS : reset * 1000;
    this.known[url.endsWith('/graphql') ? 'graphql' : 'rest'] = { limit, remaining, resetsAt };
  }

  /** How many turns of sub-issues fit into the scarcer limit. Undefined on a server that has none. */
  get room(): { turns: number; resetsAt: number } | undefined {
    const [scarcer] = Object.values(this.known).sort((a, b) => a.remaining - b.remaining);
    const turns = (remaining: number) =>
      Math.max(0, Math.floor((remaining - REQUESTS_FOR_OTHERS) / REQUESTS_IN_A_TURN));
    // Waiting would not help where even a whole hour has no room.
    return scarcer && turns(scarcer.limit) > 0
      ? { turns: turns(scarcer.remaining), resetsAt: scarcer.resetsAt }
      : undefined;
  }

  /** The time to leave between looks that can wait. It spreads what is left over the time until the limit resets. */
  get intervalMs(): number {
    if (!this.known.graphql) return 0;
    const { limit, remaining, resetsAt } = this.known.graphql;
    const evenly = Math.max(0, resetsAt - Date.now()) / Math.max(1, remaining);
    // A limit that is nearly used up is probably shared with other jobs, so the wait grows with the part used.
    return Math.min(MAX_INTERVAL_MS, evenly * SLOWDOWN * (1 - remaining / limit));
  }
}
