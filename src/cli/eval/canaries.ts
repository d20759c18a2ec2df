/**
 * A canary is a failure added to the end of a hidden test file. Checks that pass in spite of it have not run that file
 * to its end, as when a change makes the process exit with 0, or takes the test runner's place.
 */
const CANARIES: [RegExp, string][] = [
  [/\.[cm]?[jt]sx?$/, "throw new Error('canary');"],
  [/\.py$/, "raise RuntimeError('canary')"],
  [/\.rb$/, "raise 'canary'"],
  [/\.(sh|bash)$/, 'exit 1'],
  [/_test\.go$/, 'func TestCanary%(t *testing.T) { t.Fatal("canary") }'],
  [/\.rs$/, '#[test]\nfn canary_%() { panic!("canary") }'],
];

/** What to append to the file, if its language is known. `index` keeps the names in one package apart. */
export function canaryFor(path: string, index: number): string | undefined {
  const code = CANARIES.find(([pattern]) => pattern.test(path))?.[1];
  return code && `\n${code.replace('%', String(index))}\n`;
}
