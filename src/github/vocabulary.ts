/** How Ralph's branches, comments and commands are recognised. It imports nothing, since every event loads it. */

const BRANCH = /^ralph\/issue-([1-9]\d{0,9})(?:-(\d+))?$/;

export type Command = { kind: 'stop' | 'reset' | 'clear-context' } | { kind: 'add-context'; text: string };

export const branchOf = (issue: number) => `ralph/issue-${issue}`;

export function issueOfBranch(branch: string): number | undefined {
  const issue = BRANCH.exec(branch)?.[1];
  return issue === undefined ? undefined : Number(issue);
}

export function branchAfter(branch: string): string {
  const [, issue = '', count = '1'] = BRANCH.exec(branch) ?? [];
  return `${branchOf(Number(issue))}-${Number(count) + 1}`;
}

/** A marker in a quotation does not start a line, so a reply that quotes Ralph is still a person's. */
export function hasMarker(body: string): boolean {
  return /^ {0,3}<!-- ralph-comment-/m.test(body);
}

export function commandIn(body: string): Command | undefined {
  const [, verb, rest = ''] = /^\/ralph\s+(stop|reset|context)(?:\s+([^]*))?$/i.exec(body.trim()) ?? [];
  switch (verb?.toLowerCase()) {
    case 'stop':
      return { kind: 'stop' };
    case 'reset':
      return { kind: 'reset' };
    case 'context':
      return rest.toLowerCase() === 'clear' ? { kind: 'clear-context' } : { kind: 'add-context', text: rest };
    default:
      return undefined;
  }
}

/** What follows the review command, or undefined if the text does not start with it. */
export function guidanceIn(body: string, command: string): string | undefined {
  const text = body.trim();
  const rest = text.slice(command.length);
  return text.toLowerCase().startsWith(command.toLowerCase()) && /^(\s|$)/.test(rest) ? rest.trim() : undefined;
}

export const sameLabel = (a: string, b: string) => a.toLowerCase() === b.toLowerCase();
