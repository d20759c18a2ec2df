import { StringDecoder } from 'node:string_decoder';
import { parseObject } from '../text/json.js';
import type { ModelApi } from './model-api.js';

const MAX_EVENT_CHARS = 8 * 1024 * 1024;

/** Counts the tokens of streamed responses as they pass. Codex reports its own only when it ends well. */
export class TokenMeter {
  tokens = 0;

  constructor(private readonly api: ModelApi) {}

  async *watch(chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
    const decoder = new StringDecoder();
    let unfinished = '';
    for await (const chunk of chunks) {
      const lines = (unfinished + decoder.write(chunk)).split('\n');
      unfinished = (lines.pop() ?? '').slice(0, MAX_EVENT_CHARS);
      for (const line of lines) this.count(line);
      yield chunk;
    }
  }

  private count(line: string): void {
    const event = line.startsWith('data:') && line.includes('"usage"') && parseObject(line.slice('data:'.length));
    if (event) this.tokens += this.api.tokensIn(event);
  }
}
