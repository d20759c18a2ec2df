/** action.yml and the settings page, written from the one schema. */
import { stringify } from 'yaml';
import type { z } from 'zod';
import { SETTING_GROUPS } from '../src/config/settings.js';
import { table } from '../src/text/markdown.js';
import { OUTPUTS } from '../src/action/runner/outputs.js';

const NOTICE = 'Generated from src/config/settings.ts by `npm run bundle`.';

function defaultOf(schema: z.ZodType): string {
  const value: unknown = schema.safeParse(undefined).data;
  const text = Array.isArray(value) ? value.join(',') : JSON.stringify(value ?? '').replace(/^"|"$/g, '');
  return text && `\`${text}\``;
}

export function actionYml(): string {
  const settings = SETTING_GROUPS.flatMap((group) => Object.entries<z.ZodType>(group.settings));
  const inputs = settings.map(([name, schema]) => {
    const description = [schema.description, defaultOf(schema) && `Default: ${defaultOf(schema)}.`]
      .filter(Boolean)
      .join(' ');
    // A default here would beat the repository's ralph.yml.
    return [name, { description, ...(name === 'github_token' && { default: '${{ github.token }}' }) }] as const;
  });
  const action = {
    name: 'Ralph',
    description: 'Turns an issue into a pull request that is known to work',
    branding: { icon: 'refresh-cw', color: 'yellow' },
    inputs: Object.fromEntries(inputs),
    outputs: Object.fromEntries(Object.entries(OUTPUTS).map(([name, description]) => [name, { description }])),
    runs: { using: 'node20', main: 'dist/main.js', post: 'dist/post.js' },
  };
  return `# ${NOTICE}\n${stringify(action, { lineWidth: 0, singleQuote: true })}`;
}

export function settingsPage(): string {
  const groups = SETTING_GROUPS.map(({ title, inFile, settings }) => {
    const rows = Object.entries<z.ZodType>(settings).map(([name, schema]) => [
      `\`${name}\``,
      defaultOf(schema),
      schema.description ?? '',
    ]);
    return `## ${title}${inFile ? '' : ' (not in `ralph.yml`)'}\n\n${table(['Setting', 'Default', 'Meaning'], rows)}`;
  });
  const outputs = Object.entries(OUTPUTS).map(([name, meaning]) => [`\`${name}\``, meaning]);
  return `${[`<!-- ${NOTICE} -->`, INTRODUCTION, ...groups, `## Outputs\n\n${table(['Output', 'Meaning'], outputs)}`].join('\n\n')}\n`;
}

const INTRODUCTION = `# Settings

Most settings can be a step input, a key of \`ralph.yml\` or, with hyphens, a flag of the [\`ralph\` command](cli.md). A
dispatch input beats a step input or flag, which beats \`ralph.yml\`, which beats the default. On GitHub \`ralph.yml\` is
read from the base branch. An empty value is unset, and an invalid one is an \`ERROR\` before any model call. Minutes may
be fractions. [Getting started](../getting-started.md#change-the-settings) has an example.

\`ANTHROPIC_BASE_URL\` and \`OPENAI_BASE_URL\` in the environment choose the model's endpoint.`;
