import { execFile } from 'node:child_process';
import type { HostEnvironment } from '../launcher.js';

export type ToolResult = { ok: true; output: string } | { ok: false; complaint: string };

/** Runs a trusted program, such as the container engine's client, with a deadline. */
export function runTool(file: string, args: string[], env: HostEnvironment, timeoutMs: number): Promise<ToolResult> {
  return new Promise((resolve) => {
    execFile(file, args, { env, timeout: timeoutMs, killSignal: 'SIGKILL' }, (error, output, errors) => {
      if (!error) return resolve({ ok: true, output });
      const silence = error.killed ? 'no answer in time' : `it ended with ${error.signal ?? String(error.code)}`;
      resolve({ ok: false, complaint: errors.trim().replace(/\s+/g, ' ') || silence });
    });
  });
}
