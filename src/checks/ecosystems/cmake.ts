import type { Ecosystem } from './ecosystem.js';

/** The build folder is outside the tree, so that an agent who runs the check leaves nothing to commit. */
const BUILD = '"$RALPH_TOOLS/cmake$PWD"';
const TEST = `cmake -S . -B ${BUILD} && cmake --build ${BUILD} && ctest --test-dir ${BUILD} --output-on-failure --no-tests=error`;

export const cmake: Ecosystem = {
  marker: /^CMakeLists\.txt$/,

  async checks(folder) {
    const text = await folder.read('CMakeLists.txt');
    const hasTests = /\bproject\s*\(/i.test(text) && /enable_testing|include\s*\(\s*CTest|add_test/i.test(text);
    return hasTests ? [{ command: TEST, kind: 'test', file: 'CMakeLists.txt' }] : [];
  },

  toolchain: () => ({ program: 'cmake' }),
};
