import { randomBytes } from 'node:crypto';
import { Refusal } from '../refusal.js';

export const ACTIONS_BOT = 'github-actions[bot]';
export const DELETED_USER = 'ghost';

const PEOPLE = {
  maintainer: 'admin',
  developer: 'write',
  triager: 'triage',
  stranger: 'read',
  [DELETED_USER]: 'none',
  [ACTIONS_BOT]: 'none',
  'ralph-app[bot]': 'none',
  'automation[bot]': 'none',
};

const ROLES = {
  admin: { permission: 'admin', association: 'MEMBER' },
  maintain: { permission: 'write', association: 'MEMBER' },
  // A private member of the organisation, whose association understates their access.
  write: { permission: 'write', association: 'CONTRIBUTOR' },
  triage: { permission: 'read', association: 'COLLABORATOR' },
  read: { permission: 'read', association: 'NONE' },
  none: { permission: 'none', association: 'NONE' },
};

const TOKEN_KINDS = {
  job: { prefix: 'ghs', login: ACTIONS_BOT },
  app: { prefix: 'ghs', login: 'ralph-app[bot]' },
  personal: { prefix: 'ghp', login: 'maintainer' },
};

export function createAccounts({ settings }, people) {
  const roles = new Map(Object.entries({ ...PEOPLE, ...people }));
  const tokens = new Map();

  function find(login) {
    if (!roles.has(login)) return undefined;
    const role = roles.get(login);
    const id = [...roles.keys()].indexOf(login) + 1;
    return { id, login, role, type: login.endsWith('[bot]') ? 'Bot' : 'User', ...ROLES[role] };
  }

  return {
    find,
    setRole: (login, role) => void roles.set(login, role),

    get(login) {
      if (!roles.has(login)) throw new Error(`Nobody is called ${login}; add them with the "people" option`);
      return find(login);
    },

    issueToken({ kind = 'job', login = TOKEN_KINDS[kind].login, permissions } = {}) {
      if (kind === 'job' && permissions?.workflows) throw new Error('A job token cannot be given "workflows"');
      const token = {
        kind,
        login,
        value: `${TOKEN_KINDS[kind].prefix}_${randomBytes(18).toString('hex')}`,
        permissions: { metadata: 'read', ...settings.permissions, ...permissions },
        expire: () => void tokens.delete(token.value),
      };
      tokens.set(token.value, token);
      return token;
    },

    authenticate(header) {
      if (!header) throw new Refusal(401, 'Requires authentication');
      const [scheme, credentials = ''] = header.split(' ');
      const isBasic = scheme.toLowerCase() === 'basic';
      const token = tokens.get(isBasic ? Buffer.from(credentials, 'base64').toString().split(':')[1] : credentials);
      if (!token) throw new Refusal(401, 'Bad credentials');
      return token;
    },
  };
}

export const may = (token, level, scope) => ['write', level].includes(token.permissions[scope]);

/** Refuses unless the token has `level` on at least one of the scopes. */
export function demand(token, level, ...scopes) {
  if (scopes.some((scope) => may(token, level, scope))) return;
  const holder = token.kind === 'personal' ? 'personal access token' : 'integration';
  throw new Refusal(403, `Resource not accessible by ${holder}`);
}
