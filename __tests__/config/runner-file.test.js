import { expect, test } from '@jest/globals';
import { resolveSettings } from '../../src/config/resolve.js';
import { readRunnerFile } from '../../src/config/files/runner-file.js';
import { SAVED_FORMS } from '../agenda/formats/saved-forms.js';

function read(text) {
  const { layer, targetRepoPath } = readRunnerFile(text, 'ralph.config.toml');
  return { effort: resolveSettings(layer).reasoning_effort, targetRepoPath };
}

test.each(Object.entries(SAVED_FORMS))('the effort and the repository are read %s', (_, save) => {
  const text = save('model_reasoning_effort = "high"\ntarget_repo_path = "~/bücher"\n');

  expect(read(text)).toEqual({ effort: 'high', targetRepoPath: '~/bücher' });
});

test('an empty value is unset', () => {
  expect(read('target_repo_path = ""')).toEqual({});
});

test.each([
  ['# effort\nmodel_reasoning_effort = "huge"', 'ralph.config.toml:2: reasoning_effort must be one of'],
  ['\ntarget_repo_path = 3', 'ralph.config.toml:2: target_repo_path must be a quoted path, got 3'],
  ['\ntarget_repo_path = ~/code', /^ralph.config.toml:2: .*name = "value"/],
])('%j is refused with its line', (text, message) => {
  expect(() => read(text)).toThrow(message);
});
