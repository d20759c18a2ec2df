/**
 * The artifact library, in a thread of its own. It is large, logs freely, cannot be aborted and can throw past its
 * promises; none of that reaches the loop from here.
 */
import { parentPort } from 'node:worker_threads';
import { DefaultArtifactClient } from '@actions/artifact';
import type { ArtifactCall } from './library.js';
import { replyTo, type ThreadCall } from './thread-calls.js';

const client = new DefaultArtifactClient();

async function perform(call: ArtifactCall): Promise<unknown> {
  if (call === 'ping') return undefined;
  const method = client[call.method].bind(client) as (...given: unknown[]) => Promise<unknown>;
  return method(...call.args);
}

parentPort?.on('message', (call: ThreadCall<ArtifactCall>) => {
  void replyTo(call, perform).then((reply) => parentPort?.postMessage(reply));
});
