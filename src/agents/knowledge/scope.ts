/** Which files an instruction is about. */
import picomatch from 'picomatch';
import { parseDocument } from 'yaml';
import { z } from 'zod';

/** Globs from the root, read as in `.gitignore`: a folder covers what it holds, and `!` takes files out. */
export type Scope = string[];

const Paths = z.object({ paths: z.array(z.string()).or(z.string().transform((text) => [text])) });

/** In an unquoted glob, YAML reads these signs as an alias, a mapping or a tag, so it is given look-alikes. */
const [SIGNS, LOOK_ALIKES] = ['*{}!', '＊｛｝！'];
const swap = (text: string, from: string, to: string) =>
  text.replace(new RegExp(`[${from}]`, 'g'), (sign) => to.charAt(from.indexOf(sign)));

export const escapeGlob = (path: string) => path.replace(/[\\*?[\]{}()!]/g, '\\$&');

/** The scope of a rule in `folder`. Front matter that is not valid YAML gives none, so that its rule is not lost. */
export function scopeIn(frontMatter: string, folder: string): Scope | undefined {
  const document = parseDocument(swap(frontMatter, SIGNS, LOOK_ALIKES));
  const { paths = [] } = (document.errors.length === 0 && Paths.safeParse(document.toJS()).data) || {};
  // A comma inside braces belongs to its glob.
  const written = swap(paths.join(), LOOK_ALIKES, SIGNS).split(/,(?![^{]*})/);
  const globs = written.map((glob) => glob.trim()).filter(Boolean);
  return globs.length > 0 ? mapGlobs(globs, (glob) => [escapeGlob(folder) + fromItsFolder(glob)]) : undefined;
}

/** A glob with no slash before its end matches at any depth. */
function fromItsFolder(glob: string): string {
  const anchored = /\/./.test(glob) ? glob.replace(/^\.?\//, '') : `**/${glob}`;
  return anchored.replace(/\/$/, '/**');
}

/** Replaces each glob, and keeps its `!`. */
export function mapGlobs(scope: Scope, replace: (glob: string) => string[]): Scope {
  return scope.flatMap((glob) =>
    glob.startsWith('!') ? replace(glob.slice(1)).map((each) => `!${each}`) : replace(glob),
  );
}

/** The last glob that matches decides. */
export function covers(scope: Scope, path: string): boolean {
  const matches = (glob: string) => picomatch.isMatch(path, [glob, `${glob}/**`], { dot: true });
  const deciding = scope.findLast((glob) => matches(glob.replace(/^!/, '')));
  return deciding !== undefined && !deciding.startsWith('!');
}
