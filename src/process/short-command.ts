/** Runs a program such as git, with bytes in and out. It imports little, since the spawner loads it. */
import { spawn } from 'node:child_process';
import type { Environment } from './launcher.js';

export interface ShortCommand {
  file: string;
  args: string[];
  cwd: string | undefined;
  env: Environment;
  input: Buffer;
  timeoutMs: number;
  /** Standard output beyond this is dropped. */
  maxBytes: number;
}

export interface Output {
  ok: boolean;
  stdout: Buffer;
  stderr: Buffer;
  cut: boolean;
}

/** Rejects only if the program could not be run. */
export type RunCommand = (command: ShortCommand) => Promise<Output>;

const MAX_ERROR_BYTES = 16 * 1024;

export const runDirectly: RunCommand = ({ file, args, cwd, env, input, timeoutMs, maxBytes }) =>
  new Promise((resolve, reject) => {
    // In its own process group, Ctrl-C cannot cut off the very command that is saving the work.
    const child = spawn(file, args, { cwd, env, timeout: timeoutMs, detached: process.platform !== 'win32' });
    const stdout = collect(child.stdout, maxBytes);
    const stderr = collect(child.stderr, MAX_ERROR_BYTES);
    child.stdin.on('error', () => undefined).end(input);

    child.on('error', reject);
    child.on('close', (code) => {
      resolve({ ok: code === 0, stdout: stdout.bytes(), stderr: stderr.bytes(), cut: stdout.cut });
    });
  });

function collect(stream: NodeJS.ReadableStream, maxBytes: number) {
  const chunks: Buffer[] = [];
  let room = maxBytes;
  const output = { cut: false, bytes: () => Buffer.concat(chunks) };
  stream.on('data', (chunk: Buffer) => {
    if (room > 0) chunks.push(chunk.subarray(0, room));
    room -= chunk.length;
    output.cut = room < 0;
  });
  return output;
}
