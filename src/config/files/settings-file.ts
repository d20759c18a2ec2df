import { UserError } from '../../errors.js';
import { letters, nearMiss } from '../../text/near-miss.js';
import { hatLayer, readHats, type HatOptions } from '../hats/file.js';
import type { Hats } from '../hats/hat.js';
import { DIRECTING_KEYS, keysInSections, RESTRICTING_KEYS } from '../hats/hatless.js';
import { lowerLargeLimits } from '../hats/large-limits.js';
import { ignoredHatKeys, SECTION_NAMES } from '../hats/schema.js';
import { isUnset, type Layer } from '../resolve.js';
import { KEY_NAMES, NAMES_IN_FILE, NAMES_NOT_IN_FILE } from '../settings.js';
import { isMapping } from './mapping.js';
import { readYamlFile, type YamlFile } from './yaml-file.js';

export interface SettingsFile {
  path: string;
  layers: Layer[];
  /** The file, with the limits that are too large lowered. */
  sections: YamlFile;
  /** A warning for each of those limits. */
  loweredLimits: string[];
  hasHats: boolean;
  /** Validates only when called, so that a mistake in a hat does not stop a run that uses none. */
  hats: (options?: HatOptions) => Hats | undefined;
  /** What `event_loop` and `cli` imply for the settings: the last layer, when hats are the agenda. */
  hatLayer: Layer;
  warnings: string[];
}

export const KNOWN_KEYS = [...NAMES_IN_FILE, ...SECTION_NAMES];

export function readSettingsFile(text: string, path: string): SettingsFile {
  const file = readYamlFile(text, path);
  const keys = Object.keys(file.values);
  for (const key of keys) refuseForbidden(key, file);

  const unknown = keys.filter((key) => !KNOWN_KEYS.includes(key) && !file.definesAnchor(key));
  for (const key of unknown) refuseTypo(key, file);

  const withHats = hasHats(file.values.hats);
  const usedWithoutHats = [...RESTRICTING_KEYS, ...DIRECTING_KEYS];
  const idle = withHats
    ? ignoredHatKeys(file.values)
    : keysInSections(file).filter((key) => !usedWithoutHats.includes(key));
  const ignored = [...unknown, ...idle];
  const { file: sections, warnings: loweredLimits } = lowerLargeLimits(file);

  return {
    path,
    layers: [{ values: file.values, where: (name) => file.where([name]) }],
    sections,
    loweredLimits,
    hasHats: withHats,
    hats: (options = {}) => (withHats ? readHats(sections, options) : undefined),
    hatLayer: hatLayer(sections),
    warnings: ignored.length > 0 ? [`${path}: Ralph does not act on these keys: ${ignored.join(', ')}`] : [],
  };
}

/** Anything but an empty section counts, so that hats of the wrong shape are refused and not overlooked. */
function hasHats(section: unknown): boolean {
  if (Array.isArray(section)) return section.length > 0;
  return isMapping(section) ? Object.keys(section).length > 0 : !isUnset(section);
}

function refuseForbidden(key: string, file: YamlFile): void {
  const name = NAMES_NOT_IN_FILE.find((each) => letters(each) === letters(key));
  if (!name) return;

  const fix = KEY_NAMES.some((each) => each === name)
    ? `Store it as a secret and pass it under the workflow step's "with:", or set ${name.toUpperCase()} at a terminal.`
    : `Put it under the workflow step's "with:".`;
  throw new UserError(`${file.where([key])}: ${name} cannot be set in this file. ${fix}`);
}

function refuseTypo(key: string, file: YamlFile): void {
  const meant = nearMiss(key, KNOWN_KEYS);
  if (meant) throw new UserError(`${file.where([key])}: ${key} is not a setting. Did you mean ${meant}?`);
}
