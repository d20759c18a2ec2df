import { demand } from '../model/accounts.js';
import { found, Refusal } from '../refusal.js';
import { paged } from './paging.js';

export const repositoryRoutes = {
  'repos/get': (_request, _world, shapes) => ({ json: shapes.repository() }),

  'repos/get-collaborator-permission-level'({ params: { username } }, { accounts }, shapes) {
    const { permission, role } = found(accounts.find(username), `${username} is not a user`);
    const role_name = role === 'none' ? '' : role;
    return { json: { permission, role_name, user: { ...shapes.user(username), role_name } } };
  },

  /** Those that the token may bypass are listed too. */
  'repos/get-branch-rules'(request, { rulesets, fullName }) {
    const source = { ruleset_source_type: 'Repository', ruleset_source: fullName };
    const rules = rulesets
      .of(request.params.branch)
      .flatMap(({ id, rules }) => rules.map((rule) => ({ ...rule, ...source, ruleset_id: id })));
    return paged(request, rules, (rule) => rule);
  },

  'repos/get-repo-ruleset'({ params }, { rulesets, fullName }) {
    const { id, bypass } = found(rulesets.find(params.ruleset_id));
    const current_user_can_bypass = bypass ? 'always' : 'never';
    return { json: { id, name: `Ruleset ${id}`, source: fullName, enforcement: 'active', current_user_can_bypass } };
  },

  'repos/create-commit-status'(
    { token, params: { sha }, body },
    { repository, statuses, nextId, clock, urls },
    shapes,
  ) {
    demand(token, 'write', 'statuses');
    if (!repository.has(sha, 'commit')) throw new Refusal(422, `No commit found for SHA: ${sha}`);
    statuses.push({ sha, ...body });
    const [id, now] = [nextId(), clock.now()];
    const record = {
      id,
      node_id: `STATUS_${id}`,
      url: urls.apiUrl,
      avatar_url: null,
      created_at: now,
      updated_at: now,
    };
    return { status: 201, json: { ...body, ...record, creator: shapes.user(token.login) } };
  },

  'users/get-authenticated'({ token }, _world, shapes) {
    if (token.kind !== 'personal') throw new Refusal(403, 'Resource not accessible by integration');
    return { json: shapes.profile(token.login) };
  },
};
