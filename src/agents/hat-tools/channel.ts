/**
 * Carries `ralph tools` from an agent's shell to Ralph and back, through two files. So it needs no Node and no network
 * in the sandbox, and the agent never has the stored notes in reach.
 */
import { closeSync, mkdirSync, openSync, readSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import type { Environment } from '../../process/launcher.js';
import type { ToolReply } from './tools.js';

const POLL_MS = 25;
const MAX_CALLS = 500;
const MAX_REQUEST_BYTES = 4_000_000;

/**
 * A request is its id and its arguments, each ended by a NUL, and then a NUL alone. A "+" before each argument keeps
 * an empty one from ending it. A reply is lines of `ID:text`, and then `ID=exit code`.
 */
export const TOOLS_FUNCTION = `tools() {
  [ -n "$RALPH_TOOLS" ] || refuse 'ralph tools works only for a hat, during a run.'
  [ $# -gt 0 ] || set -- --help
  id=$(mktemp "$RALPH_TOOLS/XXXXXXXX") || exit 1
  request=$id.request id=\${id##*/}
  { printf '%s\\000' "$id"; printf '+%s\\000' "$@"; printf '\\000'; } >"$request" || exit 1
  cat "$request" >>"$RALPH_TOOLS/requests" || exit 1

  tries=0
  until code=$(sed -n "s/^$id=//p" "$RALPH_TOOLS/replies") && [ -n "$code" ]; do
    [ $((tries += 1)) -le 400 ] || refuse 'Ralph did not answer. Go on without ralph tools.'
    sleep 0.05 2>/dev/null || sleep 1
  done
  [ "$code" = 0 ] || exec >&2
  sed -n "s/^$id://p" "$RALPH_TOOLS/replies"
  exit "$code"
}`;

export interface Channel {
  env: Environment;
  close(): void;
}

export function openChannel(scratch: string, answer: (args: string[]) => ToolReply): Channel {
  const folder = join(scratch, 'tools');
  mkdirSync(folder);
  // Both files are opened before the agent starts, so nothing that it puts in their place is ever read or written.
  const requests = openSync(join(folder, 'requests'), 'wx+');
  const replies = openSync(join(folder, 'replies'), 'ax');

  const decoder = new StringDecoder();
  const chunk = Buffer.alloc(256 * 1024);
  let [position, calls, unfinished] = [0, 0, ''];

  function reply(request: string): void {
    const [id = '', ...words] = request.split('\0');
    if (!/^\w{8}$/.test(id) || ++calls > 2 * MAX_CALLS) return;
    const { exitCode, text } =
      calls > MAX_CALLS
        ? { exitCode: 1, text: `One turn may call ralph tools ${MAX_CALLS} times. Hand over to the next hat.` }
        : answer(words.map((word) => word.slice(1)));
    const lines = text === '' ? [] : text.trimEnd().split('\n');
    writeSync(replies, `${lines.map((line) => `${id}:${line}\n`).join('')}${id}=${exitCode}\n`);
  }

  function poll(): void {
    const count = position < MAX_REQUEST_BYTES ? readSync(requests, chunk, 0, chunk.length, position) : 0;
    if (count === 0) return;
    position += count;
    const whole = (unfinished + decoder.write(chunk.subarray(0, count))).split('\0\0');
    unfinished = whole.pop() ?? '';
    whole.forEach(reply);
  }

  const timer = setInterval(() => {
    try {
      poll();
    } catch {
      // On a full disk no reply can be written. The script then says that Ralph did not answer.
    }
  }, POLL_MS);

  return {
    env: { RALPH_TOOLS: folder },
    close() {
      clearInterval(timer);
      closeSync(requests);
      closeSync(replies);
    },
  };
}
