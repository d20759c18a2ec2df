import { filesOf } from './scripted-job.js';

/** All the text that left a job, by the way it took. It stays readable once the stand-in is closed. */
export function waysOut(github, result) {
  const { git } = github.world.repository;
  const written = github.requests.filter(({ kind, method }) => kind === 'rest' && method !== 'GET');
  const files = github.artifacts.flatMap((artifact) => Object.entries(filesOf(artifact)));
  return {
    // The runner shows no line that registers a mask. Its own masking is left out, since it covers only the log.
    log: result.log.replace(/^::add-mask::.*\n/gm, ''),
    summary: result.summary,
    outputs: JSON.stringify([result.outputs, result.state, result.exportedEnv]),
    // GitHub keeps the history of edits and sends mail, so every version counts.
    'comments and pull requests': written.flatMap(({ body }) => Object.values(body ?? {})).join('\n'),
    mutations: JSON.stringify(github.requests.filter(({ kind }) => kind === 'graphql').map(({ body }) => body)),
    'commit messages': git(['log', '--all', '--format=%B']),
    'committed files': git(['log', '--all', '--patch', '--text', '--format=']),
    ...Object.fromEntries(files.map(([name, text]) => [`artifact/${name}`, text])),
  };
}

/** The names of the ways by which any of these texts left. */
export function holding(ways, ...texts) {
  return Object.keys(ways).filter((way) => texts.some((text) => ways[way].includes(text)));
}
