/** The change, as a gate is shown it. */
import { likenessOf } from '../loop/change/fair-order.js';
import { groupBy, type Group } from '../loop/change/groups.js';
import { KINDS } from '../loop/change/kinds.js';
import { viewOf, type ViewedFile } from '../loop/change/view.js';
import type { ChangedFile } from '../loop/ports/diff.js';
import { fileSize } from '../text/figures.js';
import { block, BUDGET, paragraphs } from './blocks.js';

/** The rules by which a folder's files share one line, tried in this order until the list of files fits. */
const MERGES = [
  { moreThan: 10, onlyAlike: true },
  { moreThan: 10, onlyAlike: false },
  { moreThan: 1, onlyAlike: false },
];

export function changeText(files: ChangedFile[], patchFile: string): string {
  if (files.length === 0) return 'The diff is empty.';
  const byKind = (a: ViewedFile, b: ViewedFile) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind);
  const view = viewOf(files).sort((a, b) => byKind(a, b) || (a.file.path < b.file.path ? -1 : 1));
  const oldPaths = new Map(files.map(({ path, renamedTo }) => [renamedTo, path]));
  const summaries = view.filter(({ summary }) => summary).map(({ file, summary }) => `${file.path}\n${summary}`);
  const isWhole = view.every(({ shown }) => shown === 'whole');
  return paragraphs(
    block('files', listing(view, oldPaths)),
    // A NUL can end a prompt that is passed on as a C string.
    block(
      'diff',
      view
        .map(({ patch }) => patch)
        .join('')
        .trimEnd()
        .replaceAll('\0', '␀'),
    ),
    block('lock-files', paragraphs(...summaries)),
    !isWhole &&
      'The diff is cut short: the list marks what it does not show whole. Read what matters of that before you decide.',
    `The whole patch, deletions included, is the file ${patchFile}`,
  );
}

/** Every file has a line, or is counted in its folder's. Folders are merged from the deepest up. */
function listing(view: ViewedFile[], oldPaths: Map<string | undefined, string>): string {
  function ownLine(each: ViewedFile): string {
    const { path, status } = each.file;
    const oldPath = oldPaths.get(path);
    return lineFor(`${oldPath === undefined ? status : `renamed ${quoted(oldPath)} to`} ${quoted(path)}`, [each]);
  }
  function actionOn({ path, status }: ChangedFile, depth: number, count: string): string {
    const oldPath = oldPaths.get(path);
    return oldPath === undefined ? `${status} ${count} in` : `renamed ${count} from ${folderOf(oldPath, depth)} to`;
  }
  const deepest = view.reduce((most, { file }) => Math.max(most, file.path.split('/').length - 1), 0);

  let text = view.map(ownLine).join('\n');
  for (const { moreThan, onlyAlike } of MERGES) {
    for (let depth = deepest; depth >= 0 && text.length > BUDGET.files; depth--) {
      const keyOf = ({ file, kind, shown }: ViewedFile) =>
        [actionOn(file, depth, ''), folderOf(file.path, depth), kind, shown, onlyAlike && likenessOf(file)].join();
      const lines = groupBy(view, keyOf).flatMap((group) => {
        const [{ file }] = group;
        if (group.length <= moreThan) return group.map(ownLine);
        return lineFor(`${actionOn(file, depth, `${group.length} files`)} ${folderOf(file.path, depth)}`, group);
      });
      text = lines.join('\n');
    }
  }
  return text;
}

function folderOf(path: string, depth: number): string {
  return quoted(`${path.split('/').slice(0, -1).slice(0, depth).join('/') || '.'}/`);
}

/** One line of the list. Its files all have the same `kind` and `shown`, so the first stands for the rest. */
function lineFor(subject: string, group: Group<ViewedFile>): string {
  const total = (of: (file: ChangedFile) => number | undefined) =>
    group.reduce((sum, { file }) => sum + (of(file) ?? 0), 0);
  const [{ kind, shown, file }] = group;
  const remarks = [
    file.lines && `+${total(({ lines }) => lines?.added)} -${total(({ lines }) => lines?.removed)} lines`,
    fileSize(total(({ bytes }) => bytes)),
    kind !== 'source' && kind,
    shown !== 'whole' && (shown === 'not' ? 'not shown' : `shown ${shown}`),
  ];
  return `${subject}: ${remarks.filter(Boolean).join(', ')}`;
}

/** A name with a line break in it could pass for another line of the list. */
function quoted(path: string): string {
  return /\p{Cc}/u.test(path) ? JSON.stringify(path) : path;
}
