/** These would take `npm test` past five minutes. `npm run test:long` runs them. */
export const LONG = [
  'e2e/long/',
  'agents/(clis|conversation|knowledge-given|obstacles).test.js',
  'cli/(ask|gather|issue|live|plan).test.js',
  'e2e/(agents|cancellation|counting|demo|drop-in|evidence|hats|trust).test.js',
  'git/(never-committed|origin|worker-git).test.js',
  'github/publish/publisher.test.js',
  'github/read/(ci|source).test.js',
  'sweeps/',
];

export default {
  roots: ['<rootDir>/__tests__', '<rootDir>/src'],
  testMatch: ['**/*.test.js'],
  // `npm run test:ecosystems` needs the package registries, and `npm run test:other-agents` three large programs.
  testPathIgnorePatterns: [...LONG.map((path) => `/__tests__/${path}`), '/__tests__/(ecosystems|other-agents)/'],
  extensionsToTreatAsEsm: ['.ts'],
  transform: { '\\.ts$': ['@swc/jest', { jsc: { target: 'es2022' } }] },
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1' },
  // Most tests wait on child processes, so every core gets a worker.
  maxWorkers: '100%',
  // Each test file leaves memory behind, and a large process is slow to start children.
  workerIdleMemoryLimit: '300MB',
  testTimeout: 120_000,
};
