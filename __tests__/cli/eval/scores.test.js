import { expect, test } from '@jest/globals';
import { rate, scoresOf } from '../../../src/cli/eval/report/scores.js';
import { digest } from '../../../src/loop/digest.ts';
import { NO_SPEND } from '../../../src/loop/spend/spend.ts';

function graded(outcome, patch, spend = { ...NO_SPEND, costUsd: 1 }) {
  const attempt = { outcome, patch, spend, first: { patch, spend }, gates: [] };
  return { status: 'graded', attempt, resolvedPatches: [digest('right')] };
}

test.each([
  [81, 263, [0.2553, 0.3662]],
  [0, 20, [0, 0.1611]],
  [20, 20, [0.8389, 1]],
  [0, 0, null],
])("%i of %i has Wilson's interval %j", (count, of, interval) => {
  expect(rate(count, of).interval).toEqual(interval);
});

test('each rate has its own denominator, and an error is in none', () => {
  const error = { status: 'error', outcome: 'ERROR', message: 'No key', spend: NO_SPEND };
  const results = [
    graded('SHIPPED', 'right'),
    graded('SHIPPED', 'wrong'),
    graded('STALLED', 'right'),
    graded('NO_CHANGE', ''),
    error,
  ];

  expect(scoresOf(results)).toMatchObject({
    loop: { solveRate: { value: 1 / 4 }, falseShipRate: { value: 1 / 2 }, refusedRate: { count: 1 }, costPerSolve: 4 },
    firstAttempt: { solveRate: { value: 2 / 4 }, falseShipRate: { value: 1 / 3 }, costPerSolve: 2 },
  });
});

test('a solve by an agent that gives no price is not free', () => {
  expect(scoresOf([graded('SHIPPED', 'right', { ...NO_SPEND, unpriced: true })]).loop.costPerSolve).toBeNull();
});
