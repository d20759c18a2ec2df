import { execFile, type ExecFileException } from 'node:child_process';
import type { HostEnvironment } from '../launcher.js';

export type ToolResult = { ok: true; output: string } | { ok: false; complaint: string };

/** Runs a trusted program, such as the container engine's client, with a deadline. */
export function runTool(file: string, args: string[], env: HostEnvironment, timeoutMs: number): Promise<ToolResult> {
  return new Promise((resolve) => {
    execFile(file, args, { env, timeout: timeoutMs, killSignal: 'SIGKILL' }, (error, output, errors) => {
      resolve(error ? { ok: false, complaint: complaintOf(error, errors) } : { ok: true, output });
    });
  });
}

function complaintOf({ killed, signal, code }: ExecFileException, errors: string): string {
  if (killed) return 'no answer in time';
  return errors.trim().replace(/\s+/g, ' ') || `it ended with ${signal ?? String(code)}`;
}
