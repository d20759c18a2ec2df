/** Steps in which the scripted model uses Claude's own file tools. */
import { tool } from '../stand-ins/model/index.js';

export const create = (file_path, content) => [tool('Write', { file_path, content })];

/** The Edit tool refuses a file that the conversation has not read. */
export const edit = (file_path, old_string, new_string) => [
  tool('Read', { file_path }),
  tool('Edit', { file_path, old_string, new_string }),
];
