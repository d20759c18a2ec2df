/** ralph.schema.json, with which editors complete and check `ralph.yml`. */
import { z } from 'zod';
import { SECTIONS } from '../src/config/hats/schema.js';
import { KNOWN_KEYS } from '../src/config/files/settings-file.js';
import { NAMES_IN_FILE, NAMES_NOT_IN_FILE, Settings } from '../src/config/settings.js';
import { misspellingsOf, spellingsOf } from './key-patterns.js';

type JsonSchema = z.core.JSONSchema.JSONSchema;

export function settingsSchema(): object {
  const settings = Object.entries(Settings.shape).filter(([name]) => NAMES_IN_FILE.includes(name));
  const file = z.object({ ...Object.fromEntries(settings), ...SECTIONS }).partial();
  const generated = z.toJSONSchema(file, { target: 'draft-7', io: 'input', override: addDefault });

  // Any other key is allowed, as it is in a run: it may hold an anchor, or be meant for ralph-orchestrator.
  const refused = [...NAMES_NOT_IN_FILE.map(spellingsOf), ...KNOWN_KEYS.map(misspellingsOf)].map(exceptKnownKeys);
  return {
    $schema: generated.$schema,
    $comment: 'Generated from src/config/ by `npm run bundle`.',
    title: 'ralph.yml',
    description: "Ralph's settings for a repository.",
    type: ['object', 'null'],
    properties: withUnsetValues(generated).properties,
    patternProperties: Object.fromEntries(refused.map((pattern) => [pattern, false])),
  };
}

/** Zod leaves out the default of a value that is converted as it is read. */
function addDefault({ zodSchema, jsonSchema }: { zodSchema: unknown; jsonSchema: JsonSchema }): void {
  if (zodSchema instanceof z.ZodDefault) jsonSchema.default = zodSchema.def.defaultValue;
}

/** A key without a value is unset, at any depth, unless it is required. */
function withUnsetValues(schema: JsonSchema): JsonSchema {
  const { properties, additionalProperties, required = [] } = schema;
  if (typeof additionalProperties === 'object') {
    return { ...schema, additionalProperties: withUnsetValues(additionalProperties) };
  }
  if (!properties) return schema;

  const entries = Object.entries(properties).map(([key, property]): [string, JsonSchema | boolean] => {
    if (typeof property === 'boolean') return [key, property];
    const { description, default: usual, ...value } = withUnsetValues(property);
    if (required.includes(key)) {
      return [key, { description, ...value, minItems: 1, minLength: 1 }];
    }
    return [key, { description, default: usual, anyOf: [value, { enum: [null, ''] }] }];
  });
  return { ...schema, properties: Object.fromEntries(entries) };
}

function exceptKnownKeys(pattern: string): string {
  const known = KNOWN_KEYS.filter((key) => new RegExp(`^${pattern}$`).test(key));
  return known.length > 0 ? `^(?!(?:${known.join('|')})$)${pattern}$` : `^${pattern}$`;
}
