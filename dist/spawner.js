// src/config/user-error.ts
function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

// src/process/questions.ts
function answerTo({ id, body }, work) {
  return work(body).then(
    (result) => ({ id, result }),
    (error) => ({ id, error: messageOf(error) })
  );
}

// src/process/short-command.ts
import { spawn } from "node:child_process";
var MAX_ERROR_BYTES = 16 * 1024;
var runDirectly = ({ file, args, cwd, env, input, timeoutMs, maxBytes }) => new Promise((resolve, reject) => {
  const child = spawn(file, args, { cwd, env, timeout: timeoutMs, detached: process.platform !== "win32" });
  const stdout = collect(child.stdout, maxBytes);
  const stderr = collect(child.stderr, MAX_ERROR_BYTES);
  child.stdin.on("error", () => void 0).end(input);
  child.on("error", reject);
  child.on("close", (code) => {
    resolve({ ok: code === 0, stdout: stdout.bytes(), stderr: stderr.bytes(), cut: stdout.cut });
  });
});
function collect(stream, maxBytes) {
  const chunks = [];
  let room = maxBytes;
  const output = { cut: false, bytes: () => Buffer.concat(chunks) };
  stream.on("data", (chunk) => {
    if (room > 0) chunks.push(chunk.subarray(0, room));
    room -= chunk.length;
    output.cut = room < 0;
  });
  return output;
}

// src/process/spawner-main.ts
process.on("message", (question) => {
  void answerTo(question, runDirectly).then((answer) => process.send?.(answer));
});
process.on("disconnect", () => process.exit());
