/**
 * The kinds of value that a setting can have. Each accepts both text (an input, a flag) and what YAML makes of it, and
 * its error message completes the sentence "<setting> must be …". Zod cannot see what a `preprocess` accepts, so `meta`
 * gives those forms to ralph.schema.json.
 */
import { z } from 'zod';
import { isLoopback, LOWEST_FORWARDED_PORT, parseHostPattern } from './host-pattern.js';

export const SCALAR_TYPES = ['string', 'number', 'boolean'];
const TRUE_OR_FALSE = '[Tt][Rr][Uu][Ee]|[Ff][Aa][Ll][Ss][Ee]';

const asText = (value: unknown) => (['number', 'boolean'].includes(typeof value) ? String(value) : value);

const DECIMAL = /^\d*\.?\d+$/;
// Number() alone would accept "0x10" and "1e3", and parseInt() would accept "3x".
const asNumber = (value: unknown) => (typeof value === 'string' && DECIMAL.test(value) ? Number(value) : value);

export function text(maxLength = 10_000) {
  const error = `text of at most ${maxLength} characters`;
  return z.preprocess(asText, z.string({ error }).max(maxLength, { error })).meta({ type: SCALAR_TYPES });
}

export function wholeNumber(min: number, max: number) {
  const error = `a whole number from ${min} to ${max}`;
  return z
    .preprocess(asNumber, z.int({ error }).min(min, { error }).max(max, { error }))
    .meta({ type: ['integer', 'string'], pattern: String.raw`^\d+(\.0+)?$` });
}

export function amount(max: number) {
  const error = `a number above 0 and at most ${max}`;
  return z
    .preprocess(asNumber, z.number({ error }).positive({ error }).max(max, { error }))
    .meta({ type: ['number', 'string'], pattern: DECIMAL.source });
}

export function flag() {
  const error = 'true or false';
  return z
    .preprocess(asText, z.stringbool({ truthy: ['true'], falsy: ['false'], error }))
    .meta({ type: ['boolean', 'string'], pattern: `^(${TRUE_OR_FALSE})$` });
}

export function autoOrFlag() {
  const lowered = (value: unknown) => String(value).toLowerCase();
  return z.preprocess(lowered, oneOf(['auto', 'true', 'false'])).meta({
    type: ['boolean', 'string'],
    enum: undefined,
    pattern: `^([Aa][Uu][Tt][Oo]|${TRUE_OR_FALSE})$`,
    examples: ['auto', true, false],
  });
}

export function oneOf<const Choices extends readonly string[]>(choices: Choices) {
  return z.enum(choices, { error: `one of ${choices.join(', ')}` });
}

function list(split: (text: string) => string[], error: string) {
  const asItems = (value: unknown) => {
    const given = asText(value);
    if (Array.isArray(given)) return given.map(asText);
    if (typeof given !== 'string') return given;
    return split(given)
      .map((item) => item.trim())
      .filter(Boolean);
  };
  const item = z.string({ error }).min(1, { error }).meta({ type: SCALAR_TYPES });
  return z.preprocess(asItems, z.array(item, { error })).meta({ type: ['array', ...SCALAR_TYPES] });
}

export function commands() {
  const split = (lines: string) => lines.split(/\r\n?|\n/).filter((line) => !line.trimStart().startsWith('#'));
  return list(split, 'one command a line, or a list of commands');
}

export function names() {
  // A comma inside brackets belongs to a tool pattern, as in Bash(git log, git diff).
  return list((line) => line.split(/[,\r\n](?![^()]*\))/), 'a comma-separated list');
}

/** Each of these would pass for the name of a host, and close the network for someone who meant to leave it open. */
const SWITCH_WORDS = /^(true|false|on|off|yes|no|none|all|\*)$/;

/** `auto` stands for no host, so that the setting can be set and list none. */
export function hosts() {
  const expected = 'auto, or a list of hosts such as example.com, *.example.com and localhost:5432';
  const split = (lines: string) => lines.replace(/(^|\s)#.*/g, '').split(/[\s,]+/);
  const notAHost = { anyOf: [{ type: 'boolean' }, { type: 'string', pattern: `${SWITCH_WORDS.source}|^[^#]*/` }] };
  return list(split, expected)
    .meta({ not: notAHost, items: { type: SCALAR_TYPES, minLength: 1, not: notAHost } })
    .transform((items) => items.filter((item) => item.toLowerCase() !== 'auto'))
    .superRefine((items, context) => {
      for (const item of items) {
        const mistake = mistakeIn(item);
        if (mistake) context.addIssue(`${expected} (${JSON.stringify(item.slice(0, 100))} ${mistake})`);
      }
    });
}

function mistakeIn(host: string): string | undefined {
  if (SWITCH_WORDS.test(host.toLowerCase())) return 'is no host; unset, the network stays open';
  const pattern = parseHostPattern(host);
  if (!pattern) return host.includes('/') ? 'has a scheme or a path' : 'is no host';
  const isUnforwardable = isLoopback(pattern.name) && (pattern.port ?? Infinity) < LOWEST_FORWARDED_PORT;
  return isUnforwardable ? `needs a port from ${LOWEST_FORWARDED_PORT} up, so map the service to one` : undefined;
}
