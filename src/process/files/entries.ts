/** Reads folders without losing a name that is not UTF-8. Every path here is spelled as in names.ts. */
import { lstatSync, readdirSync, type Stats } from 'node:fs';
import { decodeNames, encodeNames } from './names.js';

/** Unlike `join`, it does not normalise, which would be paid for every file of a large tree. */
export function below(folder: string, name: string): string {
  return `${folder}/${name}`;
}

export function namesIn(folder: string): string[] {
  return readdirSync(encodeNames(folder), 'buffer').map(decodeNames);
}

export function statsAt(path: string): Stats | undefined {
  return lstatSync(encodeNames(path), { throwIfNoEntry: false });
}

/** The paths in a folder whose names are not among the `known` or the `skipped` ones. */
export function additionsTo(folder: string, known: Map<string, unknown>, skipped: string[] = []): string[] {
  const names = namesIn(folder).filter((name) => !known.has(name) && !skipped.includes(name));
  return names.map((name) => below(folder, name));
}
