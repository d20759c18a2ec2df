/** What the demos print. */
export const SCRIPTED =
  'GitHub and the model are stand-ins on this machine: the answers are scripted and the costs made up. The action, git, the checks and the claude binary are real.';
export const DEMO_KEY = 'demo-key-that-opens-nothing';

export function refuse(message) {
  console.error(message);
  process.exit(1);
}

export function heading(text) {
  console.log(`\n=== ${text} ===\n`);
}

/** As GitHub shows it, without the hidden lines. */
export function showMarkdown(body) {
  console.log(
    body
      .replace(/^<!--.*-->$/gm, '')
      .replace(/\n{3,}/g, '\n\n')
      .trim(),
  );
}

export function showPull(pull) {
  heading(`Pull request ${pull.number}${pull.draft ? ' (draft)' : ''}: ${pull.title}`);
  showMarkdown(pull.body);
}
