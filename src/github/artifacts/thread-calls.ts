/** Calls to another thread, whose replies come back in any order. */
import { messageOf } from '../../errors.js';

export interface ThreadCall<Body> {
  id: number;
  body: Body;
}

export type Reply<Result> = { id: number; result: Result } | { id: number; error: string };

export class ThreadCalls<Body, Result> {
  /** Why the other side is gone, once it is. */
  failure: string | undefined;
  private readonly waiting = new Map<number, (reply: Reply<Result>) => void>();
  private lastId = 0;

  constructor(private readonly send: (call: ThreadCall<Body>) => void) {}

  async call(body: Body, deadlineMs?: number): Promise<Result> {
    if (this.failure !== undefined) throw new Error(this.failure);
    const id = ++this.lastId;
    let timer: NodeJS.Timeout | undefined;
    const reply = await new Promise<Reply<Result>>((settle) => {
      this.waiting.set(id, settle);
      this.send({ id, body });
      if (deadlineMs === undefined) return;
      timer = setTimeout(() => settle({ id, error: `no answer in ${deadlineMs / 1000} seconds` }), deadlineMs).unref();
    });
    clearTimeout(timer);
    this.waiting.delete(id);
    if ('error' in reply) throw new Error(reply.error);
    return reply.result;
  }

  receive(reply: Reply<Result>): void {
    this.waiting.get(reply.id)?.(reply);
  }

  fail(error: string): void {
    this.failure = error;
    for (const id of this.waiting.keys()) this.receive({ id, error });
  }
}

/** Used by the thread that is called: does the work, and makes its result or its error the reply. */
export function replyTo<Body, Result>(
  { id, body }: ThreadCall<Body>,
  work: (body: Body) => Promise<Result>,
): Promise<Reply<Result>> {
  return work(body).then(
    (result) => ({ id, result }),
    (error: unknown) => ({ id, error: messageOf(error) }),
  );
}
