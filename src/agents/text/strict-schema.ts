/** OpenAI's strict mode has no optional properties: each is required, and null stands for one that is left out. */
import { isMapping } from '../../config/files/mapping.js';
import type { JsonObject } from './json.js';

export function strictSchema(schema: JsonObject): JsonObject {
  const { properties, required, items, anyOf } = schema;
  const strict = { ...schema };
  delete strict.default;

  if (isMapping(items)) strict.items = strictSchema(items);
  if (Array.isArray(anyOf)) strict.anyOf = anyOf.filter(isMapping).map(strictSchema);
  if (!isMapping(properties)) return strict;

  const entries = Object.entries(properties).map(([name, property]) => {
    const inner = isMapping(property) ? strictSchema(property) : property;
    const isRequired = Array.isArray(required) && required.includes(name);
    return [name, isRequired ? inner : { anyOf: [inner, { type: 'null' }] }] as const;
  });
  return {
    ...strict,
    properties: Object.fromEntries(entries),
    required: Object.keys(properties),
    additionalProperties: false,
  };
}

export function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isMapping(value)) return value;
  const given = Object.entries(value).filter(([, inner]) => inner !== null);
  return Object.fromEntries(given.map(([name, inner]) => [name, withoutNulls(inner)]));
}
