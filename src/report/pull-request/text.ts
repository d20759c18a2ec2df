/** Puts Ralph's parts into a pull request's text. Whatever people wrote outside its markers stays. */
import { digest } from '../../loop/digest.js';
import { clipAtWord } from '../../text/shorten.js';
import { MAX_SUBJECT_CHARS } from '../titles.js';
import { fillTemplate, MAX_TEMPLATE_CHARS, PARTS, withTextUnder, type TemplateParts } from './template.js';

export interface PullParts extends TemplateParts {
  title: string;
  /** Finished Markdown for the template's other headings. */
  sections?: { heading: string; text: string }[];
  /** The change is what it was when it was last described, so a description that is there stays. */
  keepsDescription?: boolean;
}

export interface PullText {
  title: string;
  body: string;
}

const MAX_BODY_CHARS = 65_536;

/** Holds a hash of the title that Ralph gave, so that it can tell whether a person has changed it. */
const TITLE_MARKER = /^<!-- ralph-title (\w+) -->(?=\r?$)/m;
const UNFINISHED_TITLE = '[Unfinished] ';
const UNFINISHED_NOTE = '**Unfinished: do not merge this yet.** GitHub does not let it be a draft.';

/** Says in the title and the body that the work is unfinished, where GitHub does not allow a draft. */
export function markedUnfinished(parts: PullParts): PullParts {
  const title = clipAtWord(UNFINISHED_TITLE + parts.title, MAX_SUBJECT_CHARS);
  return { ...parts, title, summary: `${UNFINISHED_NOTE}\n\n${parts.summary}`.trim() };
}

export function isMarkedUnfinished({ title, body }: PullText): boolean {
  return (
    title.startsWith(UNFINISHED_TITLE) ||
    body.replaceAll('\r', '').includes(`<!-- ralph-summary -->\n${UNFINISHED_NOTE}`)
  );
}

const marked = (name: string, text: string) => `<!-- ralph-${name} -->\n${text}\n\n<!-- /ralph-${name} -->`;
const titleMarker = (title: string) => `<!-- ralph-title ${digest(title).slice(0, 8)} -->`;

export function newPullText(parts: PullParts, template = ''): PullText {
  const body = fillTemplate(template.length > MAX_TEMPLATE_CHARS ? '' : template, {
    summary: marked('summary', parts.summary),
    testing: marked('testing', parts.testing),
    reference: marked('reference', parts.reference),
  });
  return { title: parts.title, body: `${withSections(body, parts).trimEnd()}\n\n${titleMarker(parts.title)}` };
}

export function updatedPullText(current: PullText, parts: PullParts): PullText {
  const isOwnTitle = TITLE_MARKER.exec(current.body)?.[0] === titleMarker(current.title);
  const rest = isOwnTitle ? current.body.replace(TITLE_MARKER, titleMarker(parts.title)) : current.body;
  const keeps =
    parts.keepsDescription &&
    rest.includes('<!-- ralph-summary -->') &&
    !isMarkedUnfinished(current) &&
    !parts.title.startsWith(UNFINISHED_TITLE);
  const names = PARTS.filter((name) => !(keeps && name === 'summary'));
  const filled = (texts: TemplateParts) => names.reduce((body, name) => withPart(body, name, texts[name]), rest);
  // A person who rewords the title may leave Ralph's mark in it.
  const isMarkStale = current.title.startsWith(UNFINISHED_TITLE) && !parts.title.startsWith(UNFINISHED_TITLE);
  const peoplesTitle = isMarkStale ? current.title.slice(UNFINISHED_TITLE.length) : current.title;
  const bodies = [
    withSections(filled(parts), keeps ? {} : parts),
    filled(parts),
    filled({ ...parts, summary: '', testing: '' }),
    rest,
  ];
  return {
    title: isOwnTitle ? parts.title : peoplesTitle,
    body: bodies.find((body) => body.length <= MAX_BODY_CHARS) ?? current.body,
  };
}

function withPart(body: string, name: string, text: string): string {
  return replacingPart(body, name, text) ?? `${body}\n\n${marked(name, text)}`.trimStart();
}

/** A section whose heading a person has removed stays out, and one with no new text keeps its old. */
function withSections(body: string, { sections = [] }: Pick<PullParts, 'sections'>): string {
  return sections
    .filter(({ text }) => text)
    .reduce((sofar, { heading, text }) => {
      const name = `section-${digest(heading).slice(0, 8)}`;
      return (
        replacingPart(sofar, name, text) ??
        withTextUnder(heading, marked(name, text), withoutEmptyFence(sofar, text)) ??
        sofar
      );
    }, body);
}

/** A template may have an empty block to be filled in, such as `release-note`, and a bot reads only the first. */
function withoutEmptyFence(body: string, text: string): string {
  const language = /^```([\w-]+)$/m.exec(text)?.[1];
  return language ? body.replace(new RegExp(`^\`{3}${language}\\s+\`{3}$`, 'm'), '') : body;
}

function replacingPart(body: string, name: string, text: string): string | undefined {
  const opening = `^<!-- ralph-${name} -->\\r?$`;
  const part = new RegExp(`${opening}(?:(?!${opening})[^])*?^<!-- /ralph-${name} -->`, 'm');
  return part.test(body) ? body.replace(part, () => marked(name, text)) : undefined;
}
