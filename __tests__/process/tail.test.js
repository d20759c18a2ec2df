import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { Tail } from '../../src/process/tail.js';

test('a tail is exactly the end of all that was added', () => {
  const line = fc.tuple(fc.string({ unit: 'grapheme' }), fc.nat(4000)).map(([text, times]) => text.repeat(times));

  fc.assert(
    fc.property(fc.array(line, { maxLength: 30 }), fc.integer({ min: 1, max: 50_000 }), (lines, maxChars) => {
      const tail = new Tail(maxChars);
      for (const each of lines) tail.add(each);

      const whole = lines.map((each) => `${each}\n`).join('');
      expect(tail.text()).toBe(whole.slice(-maxChars));
    }),
  );
});
