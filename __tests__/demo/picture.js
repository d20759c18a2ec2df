/** `npm run picture`: runs the demo, and draws its pull request for the README with headless Chromium. */
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import which from 'which';
import { pullPage, WIDTH } from './pull-page.js';
import { refuse } from './show.js';
import { singleIssue } from './single.js';

const PICTURE = fileURLToPath(new URL('../../docs/images/pull-request.png', import.meta.url));
const PROGRAMS = ['chromium', 'chromium-browser', 'google-chrome'];
const FLAGS = [
  '--headless',
  '--disable-gpu',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--hide-scrollbars',
  '--force-device-scale-factor=1.75',
  // Chromium's sandbox does not start as root.
  ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
];

function findChromium() {
  const names = process.env.CHROMIUM ? [process.env.CHROMIUM] : PROGRAMS;
  const found = names.map((name) => which.sync(name, { nothrow: true })).find(Boolean);
  return (
    found ?? refuse(`Chromium was not found (tried ${names.join(', ')}). Install it, or set CHROMIUM to its path.`)
  );
}

function draw(html, chromium) {
  const folder = mkdtempSync(join(tmpdir(), 'ralph-picture-'));
  const page = join(folder, 'page.html');
  const open = (...args) =>
    execFileSync(
      chromium,
      [...FLAGS, `--user-data-dir=${mkdtempSync(join(folder, 'profile-'))}`, ...args, pathToFileURL(page).href],
      { encoding: 'utf8', stdio: 'pipe', timeout: 120_000 },
    );
  try {
    writeFileSync(page, html);
    // A screenshot is as large as the window, so the page is opened once to learn its height.
    const [, height] = /data-height="(\d+)"/.exec(open('--dump-dom'));
    mkdirSync(dirname(PICTURE), { recursive: true });
    open(`--window-size=${WIDTH},${height}`, `--screenshot=${PICTURE}`);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

const chromium = findChromium();
const { hasShipped, pull } = await singleIssue(false);
if (!hasShipped) refuse('The demo did not ship, so there is nothing to draw. If dist/ is stale, run `npm run bundle`.');
draw(pullPage(pull), chromium);
console.log(`\nWrote ${relative('.', PICTURE)} (${Math.round(statSync(PICTURE).size / 1000)} kB)`);
