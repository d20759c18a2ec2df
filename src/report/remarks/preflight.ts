/** What people are told about the base: why it is red, and what was dropped. */
import { baseOf, droppedChecks, redOnBase } from '../../loop/check-results.js';
import type { Subject } from '../../loop/gates/gate.js';
import { restrictionsAdvice } from '../../loop/messages/base-failure.js';
import { codeList } from '../../text/markdown.js';

export function redBaseRemark(subject: Subject): string | undefined {
  const base = baseOf(subject);
  const red = redOnBase(subject).map(({ command }) => command);
  if (!base || base.obstacle !== undefined || red.length === 0) return undefined;
  return `The base is red: without any change, ${codeList(red)} failed. ${restrictionsAdvice(base)}`;
}

export function droppedRemarks(subject: Subject): string[] {
  const checks = droppedChecks(subject).map(({ command, source, fallback }) => {
    const instead = fallback === undefined ? '' : ` ${codeList([fallback])} counts in its place.`;
    return `The detected check ${codeList([command])} (from ${codeList([source])}) was dropped, because it does not pass on the base.${instead}`;
  });
  const setup = (baseOf(subject)?.droppedSetup ?? []).map(
    ({ name }) => `Ralph's own setup step ${codeList([name])} was dropped, because it fails on the base.`,
  );
  return [...checks, ...setup];
}
