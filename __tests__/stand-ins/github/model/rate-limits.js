import { primaryLimit, secondaryLimit } from '../faults.js';

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const WRITE_POINTS = 5;

const isMutation = ({ body }) => /^\s*mutation\b/.test(body.query);

export const isWrite = (request) => (request.kind === 'graphql' ? isMutation(request) : request.method !== 'GET');
export const pointsOf = (request) => (isWrite(request) ? WRITE_POINTS : 1);
export const createsContent = (request) => request.method === 'POST' && isWrite(request);

/** The limits that all of a repository's tokens share. REST and GraphQL each have an hourly one. */
export function createRateLimits({ settings }) {
  const hours = {};
  const served = [];

  function hourOf(api) {
    if (!(hours[api]?.endsAt > Date.now())) hours[api] = { used: 0, endsAt: Date.now() + HOUR };
    return hours[api];
  }

  function exceedsSecondary(request) {
    const { pointsAMinute, creationsAMinute, creationsAnHour } = settings.rateLimits;
    const within = (ms) => [...served.filter(({ at }) => at > Date.now() - ms).map((each) => each.request), request];
    const points = within(MINUTE).reduce((total, each) => total + (each.kind === request.kind ? pointsOf(each) : 0), 0);
    const creations = (ms) => (createsContent(request) ? within(ms).filter(createsContent).length : 0);
    return points > pointsAMinute || creations(MINUTE) > creationsAMinute || creations(HOUR) > creationsAnHour;
  }

  return {
    spend({ rest = 0, graphql = 0 }) {
      hourOf('rest').used += rest;
      hourOf('graphql').used += graphql;
    },

    /** Starts a new hour, and gives what the last one used. */
    endHour() {
      const used = { rest: hourOf('rest').used, graphql: hourOf('graphql').used };
      for (const api of Object.keys(hours)) delete hours[api];
      return { ...used, creations: served.splice(0).filter(({ request }) => createsContent(request)).length };
    },

    /** Answers a request unless a limit forbids it, and says in the headers what is left. */
    async meter(request, answer) {
      if (!settings.rateLimits || !['rest', 'graphql'].includes(request.kind)) return answer();
      const { hourly } = settings.rateLimits;
      const hour = hourOf(request.kind);
      if (hour.used >= hourly) return primaryLimit(request, Math.ceil((hour.endsAt - Date.now()) / 1000));
      if (exceedsSecondary(request)) return secondaryLimit(60);

      hour.used += 1;
      served.push({ at: Date.now(), request });
      const response = await answer();
      const headers = {
        'x-ratelimit-limit': hourly,
        'x-ratelimit-remaining': Math.max(0, hourly - hour.used),
        'x-ratelimit-reset': Math.ceil(hour.endsAt / 1000),
        'x-ratelimit-resource': request.kind === 'rest' ? 'core' : 'graphql',
      };
      return { ...response, headers: { ...headers, ...response.headers } };
    },
  };
}
