export function isMapping(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** For looking into a section that has not been validated: anything but a mapping has no keys. */
export function asMapping(value: unknown): Record<string, unknown> {
  return isMapping(value) ? value : {};
}
