import { formatOf } from '../../../src/agenda/formats/index.js';

const at = Date.UTC(2026, 2, 9, 8, 30);

export const done = { status: 'done', commit: '0a1b2c3d4e5f60718293a4b5c6d7e8f901234567', at };
export const skipped = (reason) => ({ status: 'skipped', reason, at });
export const open = { status: 'open' };

export const itemsOf = (path, text) => formatOf(path, text).read(text, path).items;
export const titlesOf = (path, text) => itemsOf(path, text).map(({ title }) => title);
export const marked = (path, text, index, mark) =>
  formatOf(path, text).mark(text, itemsOf(path, text)[index].key, mark);

export const lines = (...each) => `${each.join('\n')}\n`;
