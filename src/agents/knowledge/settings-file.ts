import { parse, printParseErrorCode, type ParseError } from 'jsonc-parser';
import { isMapping } from '../../config/files/mapping.js';
import type { JsonObject } from '../text/json.js';

/** Reads JSON as editors let people write it. With a `problem`, `settings` holds what could be made out. */
export function parseSettings(text: string): { settings: JsonObject; problem: string | undefined } {
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  const line = text.slice(0, first?.offset).split('\n').length;
  const problem = first && `line ${line} is not valid JSON (${printParseErrorCode(first.error)})`;
  return { settings: isMapping(value) ? value : {}, problem };
}
