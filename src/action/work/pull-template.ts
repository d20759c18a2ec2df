/** Finds the repository's pull request template, where GitHub would look for it. */
import type { Files } from '../../git/objects/committed-files.js';

export async function pullRequestTemplate(files: Files): Promise<string | undefined> {
  for (const folder of ['.github/', '', 'docs/']) {
    const name = (await files.names(folder)).find((each) => /^pull_request_template(\.(md|txt))?$/i.test(each));
    if (name === undefined) continue;
    // It may be a folder of templates, of which Ralph cannot tell which to choose unless there is just one.
    const [only, ...others] = await files.names(folder + name);
    if (others.length === 0) return files.read(only ? `${folder}${name}/${only}` : folder + name);
  }
  return undefined;
}
