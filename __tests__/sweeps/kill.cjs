/**
 * Preloaded into a job, this kills `main` at one step boundary, so the action needs no hook. A step ends by replacing
 * state.json and then adding a line to audit.log. KILL_AT is `before:N` or `after:N`: either side of the Nth such ending.
 */
const fs = require('node:fs');
const { syncBuiltinESMExports } = require('node:module');
const { basename } = require('node:path');

const [side, step] = process.env.KILL_AT.split(':');
const { appendFileSync, renameSync } = fs;
let seen = 0;

function count(path, name) {
  if (basename(String(path)) === name && ++seen === Number(step)) process.kill(process.pid, 'SIGKILL');
}

if (basename(process.argv[1] ?? '') === 'main.js') {
  if (side === 'before') {
    fs.renameSync = (from, to) => {
      count(to, 'state.json');
      renameSync(from, to);
    };
  } else {
    fs.appendFileSync = (path, ...rest) => {
      appendFileSync(path, ...rest);
      count(path, 'audit.log');
    };
  }
  syncBuiltinESMExports();
}
