/** Makes and labels sub-issues. Each write is safe to repeat after a crash. */
import type { PlannedChild } from '../../agenda/family/schema.js';
import { asPlan } from '../../agenda/proposal/approved.js';
import type { Proposal } from '../../agenda/proposal/schema.js';
import { plain, prose } from '../../text/markdown.js';
import type { Sanitiser } from '../../text/sanitiser.js';
import { clip } from '../../text/shorten.js';
import type { GitHub } from '../client.js';
import { childKeyIn, childMarker, digestOfWritten } from '../markers.js';
import { explainOnce } from '../publish/comments.js';
import { createOnce, NO_RETRY } from '../requests/retries.js';
import { hasStatus } from '../requests/status.js';

/** GitHub allows 80 requests a minute that create content, and other jobs need some. */
const WRITES_IN_A_MINUTE = 60;
const MAX_TITLE_CHARS = 250;

interface WriterOptions {
  github: GitHub;
  parent: number;
  triggerLabel: string;
  sanitiser: Sanitiser;
}

interface Made {
  id: number;
  number: number;
}

export class ChildrenWriter {
  private writes = 0;
  private parentId: number | undefined;

  constructor(private readonly options: WriterOptions) {}

  /** Enterprise Server has had dependencies without sub-issues, so both are asked for. */
  async isSupported(): Promise<boolean> {
    const { api } = this.options.github;
    try {
      await api.issues.listSubIssues({ ...this.issue(this.options.parent), per_page: 1 });
      await api.issues.listDependenciesBlockedBy({ ...this.issue(this.options.parent), per_page: 1 });
      return true;
    } catch (error) {
      if (hasStatus(error, 404, 410)) return false;
      throw error;
    }
  }

  async create(proposal: Proposal): Promise<PlannedChild[]> {
    const { parent, sanitiser } = this.options;
    const earlier = await this.linkedByKey();
    const made = new Map<string, Made>();
    const planned: PlannedChild[] = [];

    for (const [index, { key, title: words, needs = [] }] of asPlan(proposal).items.entries()) {
      const title = clip(sanitiser.redact(plain(words)), MAX_TITLE_CHARS);
      const { id: item = '', body: asked = '' } = proposal.items[index] ?? {};
      const text = sanitiser.redact(prose(asked));
      const body = `${childMarker(key)}\n${text}\n\nPart of #${parent}.`;
      const child = earlier.get(key) ?? (await this.createIssue(key, title, body));
      made.set(key, child);
      planned.push({ number: child.number, item, written: [title, body].map(digestOfWritten) });

      const known = earlier.has(key) && needs.length > 0 ? await this.blockersOf(child) : [];
      for (const blocker of needs.flatMap((other) => made.get(other) ?? [])) {
        if (!known.includes(blocker.id)) await this.addBlocker(child, blocker);
      }
    }
    await this.linkUnlinked(made);
    return planned;
  }

  /** The comment comes first, since it is what tells Ralph's label from a person's. */
  async label(child: number): Promise<void> {
    const { github, parent, triggerLabel } = this.options;
    const text = `Ralph takes this up as part of #${parent}, and adds its label so that comments here reach it. That label approves nobody's text.`;
    await this.paced(() => explainOnce(github, child, childMarker(), text));
    await this.paced(() => github.api.issues.addLabels({ ...this.issue(child), labels: [triggerLabel] }));
  }

  /** Makes a write, after a pause if that is needed to stay within `WRITES_IN_A_MINUTE`. */
  async paced<Result>(write: () => Promise<Result>): Promise<Result> {
    if (this.writes > 0 && this.writes % WRITES_IN_A_MINUTE === 0) await this.options.github.waits.pause(60_000);
    this.options.github.waits.haltIfStopped();
    this.writes += 1;
    return write();
  }

  private issue(number: number) {
    return { ...this.options.github.repo, issue_number: number };
  }

  private async linkedByKey(): Promise<Map<string | undefined, Made>> {
    const { api } = this.options.github;
    const all = await api.paginate(api.issues.listSubIssues, { ...this.issue(this.options.parent), per_page: 100 });
    return new Map(all.map(({ id, number, body }) => [childKeyIn(body ?? ''), { id, number }]));
  }

  /** One request makes the issue and links it, so no crash can leave one that the parent does not list. */
  private async createIssue(key: string, title: string, body: string): Promise<Made> {
    const { github, parent, triggerLabel } = this.options;
    const { api, repo, waits } = github;
    this.parentId ??= (await api.issues.get(this.issue(parent))).data.id;
    const fields = { ...repo, title, body, labels: [triggerLabel], parent_issue_id: this.parentId, ...NO_RETRY };
    return createOnce<Made>(
      waits,
      async () => (await this.paced(() => api.issues.create(fields))).data,
      async () => (await this.linkedByKey()).get(key),
    );
  }

  /** A server that does not know `parent_issue_id` ignores it, and makes the issue without a link. */
  private async linkUnlinked(made: Map<string, Made>): Promise<void> {
    const { github, parent } = this.options;
    const linked = await this.linkedByKey();
    for (const [key, { id }] of made) {
      if (!linked.has(key)) {
        await this.paced(() => github.api.issues.addSubIssue({ ...this.issue(parent), sub_issue_id: id }));
      }
    }
  }

  private async blockersOf({ number }: Made): Promise<number[]> {
    const { api } = this.options.github;
    const { data } = await api.issues.listDependenciesBlockedBy({ ...this.issue(number), per_page: 100 });
    return data.map(({ id }) => id);
  }

  private async addBlocker(child: Made, { id }: Made): Promise<void> {
    const { api, waits } = this.options.github;
    await createOnce<unknown>(
      waits,
      () =>
        this.paced(() => api.issues.addBlockedByDependency({ ...this.issue(child.number), issue_id: id, ...NO_RETRY })),
      async () => (await this.blockersOf(child)).find((each) => each === id),
    );
  }
}
