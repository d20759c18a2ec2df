import { once } from '../cache.js';
import { notFound, Refusal } from '../refusal.js';
import { actionsRoutes } from './actions.js';
import { gitDataRoutes } from './git-data.js';
import { issueRoutes } from './issues.js';
import { loadOperations } from './openapi.js';
import { pullRoutes } from './pulls.js';
import { repositoryRoutes } from './repository.js';
import { createShapes } from './shapes.js';

const PREFIX = '/api/v3';

/** Handlers by OpenAPI operation id. The published description supplies each one's method and path. */
const ROUTES = { ...repositoryRoutes, ...issueRoutes, ...pullRoutes, ...actionsRoutes, ...gitDataRoutes };
const operations = once(() => loadOperations(Object.keys(ROUTES)));

export function restService(world) {
  const { settings, accounts, violations } = world;
  const shapes = createShapes(world);

  function operationOf({ method, path }) {
    if (!path.startsWith(PREFIX)) return undefined;
    return operations().find((each) => each.method === method && each.pattern.test(path.slice(PREFIX.length)));
  }

  function paramsOf(operation, path) {
    const { groups = {} } = operation.pattern.exec(path.slice(PREFIX.length));
    const params = Object.fromEntries(Object.entries(groups).map(([name, text]) => [name, decodeURIComponent(text)]));
    if (params.owner && `${params.owner}/${params.repo}` !== world.fullName) throw notFound();
    return params;
  }

  function report(subject, findProblems) {
    const problems = settings.validate ? findProblems() : [];
    violations.push(...problems.map((problem) => `${subject}: ${problem.trim()}`));
    return problems;
  }

  return {
    kind: 'rest',
    recognise: (call) => operationOf(call)?.id,

    answer(call) {
      const operation = operationOf(call);
      const token = accounts.authenticate(call.headers.authorization);
      const params = paramsOf(operation, call.path);
      const problems = report(`${operation.id} request`, () => operation.requestProblems(call));
      if (problems.length > 0) throw new Refusal(422, `Invalid request.\n\n${problems.join('\n')}`);

      const request = { token, params, query: call.query, body: call.json ?? {}, url: call.url };
      const response = ROUTES[operation.id](request, world, shapes);
      report(`${operation.id} response`, () => operation.responseProblems(response));
      return response;
    },
  };
}
