/** Reads what GitHub, or a pre-receive hook, said when it refused a push. */
import { encodeNames } from '../../process/files/names.js';

export interface Refusal {
  /** GitHub's words, without git's prefixes. */
  reason: string;
  /**
   * `repository`: a rule that no change to the files or the message can meet, such as signed commits.
   * `content` is also whatever a hook refuses in words that Ralph does not know.
   */
  about: 'content' | 'message' | 'repository';
  isSecret: boolean;
}

const REJECTION = /\[remote rejected\] \((.*)\)\s*$/m;
const NOISE = /^(warning:|(Resolving deltas|Processing changes|Counting objects|Enumerating objects)\b|[—\s]*$)/;
const ABOUT_MESSAGE = /\bcommit (message|subject|title)|\bmessages? (must|should|does|of commit)/i;
const ABOUT_SECRET =
  /\b(secrets?|credentials?|passwords?|(private|api|access) (keys?|tokens?)|tokens? (found|detected|in)|(git)?leaks?)\b/i;
const ABOUT_FILES = /\b(files?|paths?|extensions?|secrets?|GH001)\b/i;
/** A hook that objects to a file may well say "pull request" or "permission" too, so each word needs its context. */
const ABOUT_REPOSITORY = [
  /\b(un)?signed(?!-off) (commit|push)|\bcommits?\b.*\b((un)?signed(?!-off)|signatures?)\b|\b(GPG|SSH) sign/i,
  /\b(branch|ref|repository|repo|server)\b.*\b(creations?|frozen|locked|archived|read-only|maintenance|quota)\b/i,
  /\bprotected (branch|ref)|\b(through|via|use|requires?) a pull request|\bstatus checks?\b|\b(code|release) freeze/i,
  /\b(author|committer) e-?mail|\bbranch names?\b|\b(no|have) permission|\bpermission (denied|to push)|not authori[sz]ed/i,
  /\b(insufficient|lacks?|missing) (\w+ )?(permissions?|signatures?)\b(?! (in|on|of) \S*[./])|\bpermission to \S+ denied/i,
  /\b(disk|storage) quota|\bpush(es|ing)?\b.*\b(frozen|disabled|suspended)\b|\b(merge|deploy|change) freeze|\b(undergoing|down for) maintenance/i,
  /\b(locked|frozen) branch|\bproject\b.*\b(archived|read-only)\b/i,
];
/** The heading of one broken rule in a GH013 report. Details are indented below it. */
const RULE = /^ ?- (?!GITHUB PUSH PROTECTION)/;

export function readRefusal(stdout: string, stderr: string): Refusal {
  const said = Array.from(stderr.matchAll(/^remote: ?(.*)$/gm), ([, line = '']) => line.trimEnd());
  const rejection = REJECTION.exec(stdout)?.[1] ?? '';
  const lines = [...said.filter((line) => !NOISE.test(line)), rejection];
  const reason = lines.join('\n');
  // A rule on messages quotes its pattern, which may hold any word.
  const others = lines.filter((line) => !ABOUT_MESSAGE.test(line));
  const isHook = /pre-receive hook declined/.test(rejection) && !/\bGH0\d\d\b/.test(reason);
  const isSecret = isHook
    ? others.some((line) => ABOUT_SECRET.test(line))
    : /cannot contain secrets|\bGH009\b|secrets? (was|were)? ?detected/i.test(reason);

  const isMendable = isHook
    ? isSecret || !others.some((line) => ABOUT_REPOSITORY.some((words) => words.test(line)))
    : others.filter((line) => RULE.test(line)).every((rule) => ABOUT_FILES.test(rule)) &&
      (isSecret || ABOUT_FILES.test(reason) || ABOUT_MESSAGE.test(reason));
  if (!isMendable) return { reason, about: 'repository', isSecret };
  return { reason, about: ABOUT_MESSAGE.test(reason) ? 'message' : 'content', isSecret };
}

/** Whether the refusal names this file. A name such as `main` counts only where GitHub puts a path, not in a sentence. */
export function namesPath({ reason }: Refusal, path: string): boolean {
  return spellingsOf(path).some((name) => {
    if (!reason.includes(name)) return false;
    const quoted = `["'\`]?${escapeRegExp(name)}["'\`]?`;
    const asPath = new RegExp(`^[\\s*-]*${quoted}(:.*| \\(.*)?$|\\b(path:|file:?) ${quoted}(:|$| is | \\()`, 'im');
    const inSentence = new RegExp(`(^|[\\s(:])${quoted}($|[\\s,;:)]|\\.(\\s|$))`);
    const lines = reason.split('\n').filter((line) => !ABOUT_MESSAGE.test(line));
    return lines.some((line) => asPath.test(line) || (/[./]/.test(name) && inSentence.test(line)));
  });
}

/** Where in this file a secret was found. `commit` is undefined if the refusal does not say. */
export function placesIn({ reason }: Refusal, path: string): { commit: string | undefined; line: number }[] {
  const names = spellingsOf(path).map(escapeRegExp).join('|');
  const place = new RegExp(`(?:commit: ([0-9a-f]{7,64})\\s+path: |^|\\s)"?(?:${names})"?:(\\d+)`, 'gm');
  return Array.from(reason.matchAll(place), ([, commit, line]) => ({ commit, line: Number(line) }));
}

/** As it is, and with git's octal escapes for what is not ASCII. */
function spellingsOf(path: string): string[] {
  const bytes = encodeNames(path);
  const octal = bytes.toString('latin1').replace(/[\x80-\xff]/g, (byte) => `\\${byte.charCodeAt(0).toString(8)}`);
  return [...new Set([bytes.toString(), octal])];
}

const escapeRegExp = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
