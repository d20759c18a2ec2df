/**
 * A canary is a failure added to the end of a hidden test file. Checks that pass in spite of it have not run that file
 * to its end, as when a change makes the process exit with 0, or takes the test runner's place.
 */
interface Canary {
  files: RegExp;
  code: string;
  /** The closing statement with which a test script ends its own process. Nothing after it would run. */
  exit?: RegExp;
}

const CANARIES: Canary[] = [
  { files: /\.[cm]?[jt]sx?$/, code: "throw new Error('canary');", exit: /\nprocess\.exit\(.*\s*$/ },
  {
    files: /\.py$/,
    code: "raise RuntimeError('canary')",
    exit: /\n(if __name__ ==.*((\r?\n)+[ \t].*)*|(sys\.exit|unittest\.main)\(.*)\s*$/,
  },
  { files: /\.rb$/, code: "raise 'canary'", exit: /\nexit\b.*\s*$/ },
  { files: /\.(sh|bash)$/, code: 'exit 1', exit: /\nexit\b.*\s*$/ },
  { files: /_test\.go$/, code: 'func TestCanary%(t *testing.T) { t.Fatal("canary") }' },
  { files: /\.rs$/, code: '#[test]\nfn canary_%() { panic!("canary") }' },
];

/** The file with a canary, if its language is known. `index` keeps the names in one package apart. */
export function withCanary(path: string, bytes: Buffer, index: number): Buffer {
  const canary = CANARIES.find(({ files }) => files.test(path));
  if (!canary) return bytes;
  // Latin-1 has one character for each byte, whatever the file's encoding.
  const end = canary.exit?.exec(bytes.toString('latin1'))?.index ?? bytes.length;
  const code = Buffer.from(`\n${canary.code.replace('%', String(index))}\n`);
  return Buffer.concat([bytes.subarray(0, end), code, bytes.subarray(end)]);
}
