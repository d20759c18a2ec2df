import { markerFile, requiredTest, type Ecosystem } from '../ecosystem.js';
import { GRADLE, isReplacedBy, MAVEN } from './build-tool.js';

export const gradle: Ecosystem = {
  marker: GRADLE.marker,

  checks(folder, ci) {
    if (isReplacedBy(GRADLE, MAVEN, folder, ci)) return [];
    const program = folder.has('gradlew') ? './gradlew' : 'gradle';
    const check = requiredTest(`${program} test`, markerFile(folder, GRADLE.marker) ?? '');
    // `check` is the tests and the linters, and `build` includes it.
    const checksAll = ci.some(
      ({ words: [name = '', ...rest] }) =>
        GRADLE.program.test(name) && rest.some((word) => word === 'check' || word === 'build'),
    );
    return [checksAll ? { ...check, command: `${program} check` } : check];
  },

  toolchain: (folder) => ({ program: folder.has('gradlew') ? 'java' : 'gradle' }),
};
