import type { Config } from '../config/config.js';
import { clip } from '../text/shorten.js';
import { block } from './blocks.js';

/** How an agent is to word the `field` of its answer, which is a commit message or a title. */
export function subjectStyleText(field: string, { subjectStyle }: Config): string {
  const examples = subjectStyle?.examples.map((subject) => clip(subject, 100)) ?? [];
  const start = `Keep the first line of ${field} under 72 characters, and`;
  return examples.length === 0
    ? `${start} in Conventional Commits form.`
    : `${start} in the style of the project's recent commits:\n${block('subjects', examples.join('\n'))}`;
}
