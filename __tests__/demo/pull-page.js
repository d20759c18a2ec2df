/** A pull request as a page of HTML. It has a look of its own, and says where it comes from. */
import { diffLines } from 'diff';
import { micromark } from 'micromark';
import { gfm, gfmHtml } from 'micromark-extension-gfm';

export const WIDTH = 800;

const STYLE = `
  * { box-sizing: border-box; }
  body { width: ${WIDTH}px; margin: 0; border: 1px solid #d9d4c7; background: #fff; color: #24221d;
    font: 15px/1.45 'Liberation Sans', Arial, sans-serif; }
  header, main, footer { padding: 16px 28px; }
  header, footer { background: #f8f5ec; }
  header { border-bottom: 1px solid #d9d4c7; }
  h1 { margin: 0 0 6px; font-size: 23px; line-height: 1.25; }
  h1 span, header p, footer { color: #666052; font-weight: normal; }
  header p { margin: 0; font-size: 14px; }
  .state { margin-right: 8px; padding: 3px 9px; border-radius: 4px; background: #1f6b5c; color: #fff; }
  main > * { margin: 0 0 11px; }
  main > :last-child { margin: 0; }
  main ul { padding-left: 20px; }
  code { padding: 1px 4px; border-radius: 3px; background: #efebdf; color: #24221d;
    font: 13px 'Liberation Mono', Menlo, monospace; white-space: nowrap; }
  a { color: #1f6b5c; }
  main table { width: 100%; margin: 4px 0 14px; border-collapse: collapse; }
  th, td { padding: 4px 0; border-bottom: 1px solid #e6e2d6; text-align: left; }
  th { border-color: #b9b2a0; }
  footer { display: flex; justify-content: space-between; padding-block: 10px; border-top: 1px solid #d9d4c7;
    font-size: 13px; }
  ins, del { text-decoration: none; }
  ins { color: #1f6b5c; }
  del { margin-right: 10px; color: #a8402c; }
`;

const escaped = (text) => text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
const code = (text) => `<code>${escaped(text)}</code>`;

/** The page notes its own height in `data-height`. */
export function pullPage({ number, title, body, state, draft, head, base, files }) {
  // Ralph's own HTML folds and hides parts of the body. It has escaped everyone else's.
  const html = micromark(body, { allowDangerousHtml: true, extensions: [gfm()], htmlExtensions: [gfmHtml()] });
  const standing = state === 'open' ? (draft ? 'Draft' : 'Ready for review') : 'Closed';
  return `<!doctype html>
<meta charset="utf-8">
<style>${STYLE}</style>
<header>
  <h1>${escaped(title)} <span>#${number}</span></h1>
  <p><b class="state">${standing}</b> Pull request from ${code(head)} into ${code(base)}</p>
</header>
<main>${html}</main>
<footer>
  <span>${files.map(changeTo).join(' ')}</span>
  <span>Drawn from the demo, with a scripted model and a made-up cost</span>
</footer>
<script>document.body.dataset.height = Math.ceil(document.body.getBoundingClientRect().height);</script>`;
}

function changeTo({ path, before, after }) {
  if (before === after) return '';
  const parts = diffLines(before, after);
  const count = (kind) => parts.reduce((sum, part) => sum + (part[kind] ? part.count : 0), 0);
  return `${code(path)} <ins>+${count('added')}</ins> <del>−${count('removed')}</del>`;
}
