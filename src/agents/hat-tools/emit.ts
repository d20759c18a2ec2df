/** A hat's `ralph` command, and the events that it publishes. It is a shell script because a container may have no Node. */
import { constants } from 'node:fs';
import { mkdir, open, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { getExecOutput } from '@actions/exec';
import { matches } from '../../config/hats/topics.js';
import type { HatEvent, WornHat } from '../../loop/ports/agent.js';
import { pickVariables } from '../../process/environment.js';
import type { Environment, HostEnvironment } from '../../process/launcher.js';
import { TOOLS_FUNCTION } from './channel.js';

const MAX_EVENTS = 100;
const MAX_TOPIC_BYTES = 200;
const MAX_PAYLOAD_BYTES = 65_536;
const MAX_FILE_BYTES = MAX_EVENTS * (MAX_TOPIC_BYTES + MAX_PAYLOAD_BYTES + 2);

// An argument cannot hold a NUL, so ending each field with one needs no escaping.
const SCRIPT = `#!/bin/sh
LC_ALL=C
usage='Usage: ralph emit TOPIC [PAYLOAD] [--json]'
refuse() { printf '%s\\n' "$1" >&2; exit 1; }

${TOOLS_FUNCTION}

matches() {
  [ "$1" = '*' ] && return
  wanted=$1. given=$2.
  while [ -n "$wanted" ] && [ -n "$given" ]; do
    case \${wanted%%.*} in '*' | "\${given%%.*}") ;; *) return 1 ;; esac
    wanted=\${wanted#*.} given=\${given#*.}
  done
  [ -z "$wanted$given" ]
}

case $1 in
  emit) shift ;;
  tools) shift; tools "$@" ;;
  *) refuse "ralph $1 is not available here; only ralph emit, ralph tools task and ralph tools memory are." ;;
esac

topic= payload=
for word do
  case $word in
    --json | -j) ;;
    --help | -h) echo "$usage"; exit 0 ;;
    *) if [ -z "$topic" ]; then topic=$word; else payload=\${payload:+$payload }$word; fi ;;
  esac
done

[ -n "$RALPH_EVENTS" ] || refuse 'ralph emit works only for a hat, during a run.'
case $topic in '' | -* | *[[:space:]]*) refuse "$usage" ;; esac
[ \${#topic} -le ${MAX_TOPIC_BYTES} ] || refuse 'A topic has at most ${MAX_TOPIC_BYTES} bytes.'
[ \${#payload} -le ${MAX_PAYLOAD_BYTES} ] || refuse 'A payload has at most ${MAX_PAYLOAD_BYTES} bytes. Put the rest in a file.'
if [ -n "\${RALPH_TOPICS+set}" ]; then
  set -f
  allowed=
  for pattern in $RALPH_TOPICS; do matches "$pattern" "$topic" && allowed=yes; done
  [ -n "$allowed" ] || refuse "This hat may not publish $topic. Allowed topics: \${RALPH_TOPICS:-none}"
fi

printf '%s\\000%s\\000' "$topic" "$payload" >>"$RALPH_EVENTS" || exit 1
printf 'Event emitted: %s\\n' "$topic"
`;

export interface Outbox {
  /** The folder that holds the `ralph` script. */
  bin: string;
  env: Environment;
  collect(): Promise<HatEvent[]>;
}

export async function openOutbox({ publishes }: WornHat, scratch: string): Promise<Outbox> {
  const bin = join(scratch, 'bin');
  const file = join(scratch, 'events');
  await mkdir(bin);
  await writeFile(join(bin, 'ralph'), SCRIPT, { mode: 0o755 });

  // The agent can write the file without the script, so the script's rules are applied again.
  const allowed = ({ topic, payload }: HatEvent) =>
    /^\S+$/.test(topic) &&
    (publishes?.some((pattern) => matches(pattern, topic)) ?? true) &&
    topic.length <= MAX_TOPIC_BYTES &&
    payload.length <= MAX_PAYLOAD_BYTES;

  return {
    bin,
    env: { RALPH_EVENTS: file, ...(publishes && { RALPH_TOPICS: publishes.join(' ') }) },
    collect: async () => parseEvents(await readOutbox(file)).filter(allowed),
  };
}

async function readOutbox(path: string): Promise<string> {
  // Without O_NONBLOCK, a named pipe left in the file's place would hang the run.
  const file = await open(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK).catch(
    () => undefined,
  );
  try {
    if (!file || !(await file.stat()).isFile()) return '';
    return await text(file.createReadStream({ end: MAX_FILE_BYTES - 1, autoClose: false }));
  } finally {
    await file?.close();
  }
}

function parseEvents(content: string): HatEvent[] {
  const records = content.matchAll(/([^\0]*)\0([^\0]*)\0/gy);
  const events: HatEvent[] = [];
  for (const [, topic = '', payload = ''] of records) {
    if (events.push({ topic, payload }) === MAX_EVENTS) break;
  }
  return events;
}

type ScriptResult = Promise<{ exitCode: number; stdout: string; stderr: string }>;

/** For the real command line, which a login shell may find first. `args` are the words after `emit` or `tools`. */
export const emit = (args: string[], env: HostEnvironment) => runScript(['emit', ...args], env);
export const tools = (args: string[], env: HostEnvironment) => runScript(['tools', ...args], env);

function runScript(args: string[], env: HostEnvironment): ScriptResult {
  const shell = process.platform === 'win32' ? 'sh' : '/bin/sh';
  return getExecOutput(shell, ['-c', SCRIPT, 'ralph', ...args], {
    env: pickVariables(env, (name) => /^(PATH|RALPH_.*)$/i.test(name)),
    silent: true,
    ignoreReturnCode: true,
  });
}
