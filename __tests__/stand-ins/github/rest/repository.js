import { found, Refusal } from '../refusal.js';

export const repositoryRoutes = {
  'repos/get': (_request, _world, shapes) => ({ json: shapes.repository() }),

  'repos/get-collaborator-permission-level'({ params: { username } }, { accounts }, shapes) {
    const { permission, role } = found(accounts.find(username), `${username} is not a user`);
    const role_name = role === 'none' ? '' : role;
    return { json: { permission, role_name, user: { ...shapes.user(username), role_name } } };
  },

  'users/get-authenticated'({ token }, _world, shapes) {
    if (token.kind !== 'personal') throw new Refusal(403, 'Resource not accessible by integration');
    return { json: shapes.profile(token.login) };
  },
};
