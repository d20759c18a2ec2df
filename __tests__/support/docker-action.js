/** What the Docker action that Ralph replaces leaves in `.ralph/` after using up three iterations. */
export function dockerActionFolder(issue, changes = {}) {
  return {
    'task.md': `# ${issue.title}\n\n${issue.body}\n`,
    'task.md.sha256': 'stale\n',
    'iteration.txt': '3\n',
    'issue-number.txt': `${issue.number}\n`,
    'work-summary.txt': '## Iteration 1\n- Sorted by name.\n\n## Iteration 3\n- Kept ties in order.\n',
    'review-result.txt': 'REVISE',
    'review-feedback.txt': 'Accented names sort last.\n',
    'pr-info.txt': `branch=ralph/issue-${issue.number}\ndefault_branch=\npr_number=\na stray line\n`,
    'pr-title.txt': 'feat: sort the guest list\n',
    'final-status.txt': 'MAX_ITERATIONS\n',
    'audit.log': '2026-03-04T10:00:00Z\tLOOP_START\tmax=3\n',
    ...changes,
  };
}

/** The other zip layout. */
export function underFolder(files) {
  return Object.fromEntries(Object.entries(files).map(([name, text]) => [`.ralph/${name}`, text]));
}
