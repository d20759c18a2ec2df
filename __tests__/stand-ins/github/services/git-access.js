import { may } from '../model/accounts.js';
import { Refusal } from '../refusal.js';

/** What follows the repository in a git URL, which may or may not end in `.git`. */
export function pathInRepository({ fullName }, path) {
  const prefix = [`/${fullName}.git/`, `/${fullName}/`].find((candidate) => path.startsWith(candidate));
  return prefix && path.slice(prefix.length);
}

/** Reading needs a token too, as on a private repository. */
export function authorise({ accounts, fullName }, call, level) {
  // What happens when a header that checkout persisted meets one given on the command line.
  if (call.headersDistinct.authorization?.length > 1) throw new Refusal(400, 'Duplicate header: "Authorization"');
  const token = accounts.authenticate(call.headers.authorization);
  if (!may(token, 'read', 'contents')) throw new Refusal(404, 'Repository not found.');
  if (!may(token, level, 'contents')) throw new Refusal(403, `Permission to ${fullName}.git denied to ${token.login}.`);
  return token;
}
