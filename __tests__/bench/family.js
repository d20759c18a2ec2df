/**
 * A family of 100, with agents that take no time, so that only Ralph's own pace keeps it within the limits. Every job
 * really runs. When the family pauses for the limit, the hour ends and upkeep starts it again.
 */
import { fastClock } from '../support/fast-clock.js';
import { scheduler } from '../support/scheduler.js';
import { expectStatus, instantAgent, onGitHub } from './story.js';

const CHILDREN = 100;
const MAX_HOURS = 12;
const HOUR = 3_600_000;

export const family = () =>
  onGitHub(async ({ github }) => {
    github.settings.permissions.actions = 'write';
    // Hours pass in minutes here, so the limits on one minute are not applied.
    github.settings.rateLimits = { hourly: 1000 };
    // GitHub charges a point for each hundred lists that a query could open, and the stand-in one for each query.
    const listsChildren = ({ kind, body }) => kind === 'graphql' && body.query.includes('subIssues');
    github.onRequest(listsChildren, () => github.rateLimits.spend({ graphql: 2 }), { times: Infinity });

    const parent = github.openIssue();
    for (let count = 0; count < CHILDREN; count += 1) github.openIssue({ parent });
    const agent_command = instantAgent(1, { file: '$(git branch --show-current | tr / -).txt', refuser: 'nobody' });
    const nextClocks = [];
    const envFor = () => nextClocks.shift();
    const actions = scheduler(github, {}, { inputs: { agent_command, checks: 'true' }, envFor });

    await actions.settle(parent.commented('/ralph split'));
    const hours = [github.rateLimits.endHour()];
    while (parent.statusComment.body.includes('### Ralph: PAUSED') && hours.length < MAX_HOURS) {
      // At twice the speed since an hour ago, a clock is an hour ahead. Upkeep gets one, and so does the job that it starts.
      nextClocks.push(fastClock(2, Date.now() - HOUR), fastClock(2, Date.now() - HOUR));
      await actions.settle(github.scheduled(), { inputs: { mode: 'upkeep' }, checkout: false });
      hours.push(github.rateLimits.endHour());
    }
    expectStatus(actions.lastOn(1), 'SHIPPED');

    const busiest = (name) => Math.max(...hours.map((hour) => hour[name]));
    return [
      [`Hours that a family of ${CHILDREN} takes at least`, hours.length],
      [
        'Children whose work is missing',
        CHILDREN - github.filesAt('ralph/issue-1').filter((path) => path.endsWith('.txt')).length,
        0,
      ],
      ['Its jobs that met a limit', actions.jobs.filter(({ log }) => log.includes('rate limit is reached')).length, 0],
      ['Its REST requests in the busiest hour', busiest('rest'), 1000],
      ['Its GraphQL points in the busiest hour', busiest('graphql'), 1000],
      ['Its requests that create content in the busiest hour', busiest('creations'), 500],
    ];
  });
