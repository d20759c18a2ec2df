/** The issues that upkeep looks at: those with an open pull request from one of Ralph's branches, or with the label. */
import { issueOfBranch, prefixOf } from '../../github/branch-names.js';
import type { GitHub } from '../../github/client.js';

/** Each issue costs a request or two of the thousand that a repository has in an hour. */
const MAX_ISSUES = 200;

/** Anyone can name a branch like Ralph's, so only an issue's status comment shows that it is Ralph's work. */
export async function findOpenWork(
  { api, repo }: GitHub,
  label: string,
): Promise<{ numbers: number[]; leftOut: number }> {
  const query = { ...repo, state: 'open', per_page: 100 } as const;
  const pulls = await api.paginate(api.pulls.list, query);
  const labelled = await api.paginate(api.issues.listForRepo, { ...query, labels: label, sort: 'updated' });

  const ofPulls = pulls
    .filter(({ head, base }) => (head.repo as { id: number } | null)?.id === base.repo.id)
    .flatMap(({ head }) => issueOfBranch(head.ref, prefixOf(head.ref) ?? '') ?? []);
  const all = [...new Set([...ofPulls, ...labelled.filter((each) => !each.pull_request).map(({ number }) => number)])];
  return { numbers: all.slice(0, MAX_ISSUES), leftOut: Math.max(0, all.length - MAX_ISSUES) };
}
