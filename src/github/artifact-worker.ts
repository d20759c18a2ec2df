/**
 * The artifact library, in a thread of its own. It is large, logs freely, cannot be aborted and can throw past its
 * promises; none of that reaches the loop from here.
 */
import { parentPort } from 'node:worker_threads';
import { DefaultArtifactClient } from '@actions/artifact';
import { messageOf } from '../config/user-error.js';
import type { Answer, Question } from './artifact-library.js';

const client = new DefaultArtifactClient();
const answer = (message: Answer) => parentPort?.postMessage(message);

parentPort?.on('message', ({ id, method, args }: Question) => {
  const call = client[method].bind(client) as (...given: unknown[]) => Promise<unknown>;
  call(...args).then(
    (result) => answer({ id, result }),
    (error: unknown) => answer({ id, error: messageOf(error) }),
  );
});
answer({ id: 0 });
