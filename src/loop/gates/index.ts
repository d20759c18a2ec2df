import { ci } from '../ci/gate.js';
import { noConflict } from '../conflicts/gate.js';
import { Judge } from '../roles/names.js';
import { checks, finalChecks, noExcusedChecks } from './checks.js';
import { evidence } from './evidence.js';
import type { Gate } from './gate.js';
import { judgedBy } from './verdicts.js';
import { nothingRefused, nothingWithheld } from './withheld.js';

/** Cheapest first, and those that need a person last, so that a person is asked only when all else is right. */
export const SHIPPING_GATES: Gate[] = [
  nothingRefused,
  ci,
  checks,
  evidence,
  ...Judge.options.map(judgedBy),
  finalChecks,
  noExcusedChecks,
  nothingWithheld,
  noConflict,
];

export const ITEM_GATES: Gate[] = [nothingRefused, checks, evidence, judgedBy('reviewer')];
export const PROGRESS_GATES: Gate[] = [nothingRefused, checks];
