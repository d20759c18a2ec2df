import usual from '../../jest.config.js';

export default { ...usual, rootDir: '../..', testMatch: ['**/long/*.test.js'], testPathIgnorePatterns: [] };
