import { randomBytes } from 'node:crypto';
import { describe, expect, test } from '@jest/globals';
import { zipSync } from 'fflate';
import { fingerprintOf, piece } from '../../src/loop/request.js';
import { newState, State } from '../../src/loop/state.js';
import { openArchive } from '../../src/store/archive.js';
import { importDockerActionFolder, isDockerActionFolder } from '../../src/store/docker-action.js';
import { zipFiles } from '../stand-ins/github/model/zip.js';
import { dockerActionFolder, underFolder } from '../support/docker-action.js';

describe('opening a zip', () => {
  test('only known names come out', () => {
    const strays = ['../state.json', '/state.json', '.git/config', 'specs/context.md', 'skipped-../x.patch'];
    const zip = zipFiles(Object.fromEntries([...strays, 'state.json', '.ralph/context.md'].map((name) => [name, ''])));

    expect(Object.keys(openArchive(zip))).toEqual(['state.json', 'context.md']);
  });

  test('garbage and half a zip are refused', () => {
    const zip = zipFiles({ 'state.json': '{}' });

    expect(() => openArchive(Buffer.from('This is not a zip file.'))).toThrow('invalid zip');
    expect(() => openArchive(zip.subarray(0, zip.length / 2))).toThrow('invalid zip');
  });

  test('too many entries are refused', () => {
    const entries = Array.from({ length: 10_001 }, (_, index) => [`${index}`, new Uint8Array()]);

    expect(() => openArchive(zipSync(Object.fromEntries(entries), { level: 0 }))).toThrow('more than 10000 entries');
  });

  // Offsets into an entry of the zip's directory.
  const [SIGNATURE, PACKED_SIZE, UNPACKED_SIZE, POSITION] = ['PK\x01\x02', 20, 24, 42];
  const MIB = 1024 * 1024;

  test('an entry that is too large is refused before it is read', () => {
    const zip = zipFiles({ 'audit.log': randomBytes(MIB) });
    zip.writeUInt32LE(101 * MIB, zip.lastIndexOf(SIGNATURE) + UNPACKED_SIZE);

    expect(() => openArchive(zip)).toThrow('unpacks to more than');
  });

  test('so are many entries that share their bytes and claim to be empty', () => {
    const empty = Array.from({ length: 100 }, (_, index) => [`skipped-${index}.patch`, new Uint8Array()]);
    const zip = Buffer.from(zipSync({ 'audit.log': new Uint8Array(MIB), ...Object.fromEntries(empty) }, { level: 0 }));
    for (let at = zip.indexOf(SIGNATURE); at >= 0; at = zip.indexOf(SIGNATURE, at + 1)) {
      zip.writeUInt32LE(MIB, at + PACKED_SIZE);
      zip.writeUInt32LE(0, at + POSITION);
    }

    expect(() => openArchive(zip)).toThrow('unpacks to more than');
  });
});

describe("the Docker action's folder", () => {
  const issue = { number: 1, title: 'Sort the guests', body: 'By last name.' };
  const blank = newState({ changeId: 'issue-1', branch: 'ralph/issue-1', contextFile: '' });
  const pieceOf = (kind, text) => piece({ id: kind, kind, text, author: 'maintainer', writtenAt: 0 });
  const asWritten = [pieceOf('title', issue.title), pieceOf('body', issue.body)];
  const commented = [...asWritten, pieceOf('comment', 'Mind accents.')];
  const tagged = `<user-input>\r\n<title>${issue.title}</title>\r\n<body>\r\n${issue.body}\r\n</body>\r\n<comments>\r\nmaintainer: Mind accents.\r\n</comments>\r\n</user-input>`;

  function imported(files, pieces = asWritten) {
    const opened = openArchive(zipFiles(files));
    expect(isDockerActionFolder(opened)).toBe(true);
    return State.parse(importDockerActionFolder(opened, blank, { pieces, remoteHead: null, visible: (text) => text }));
  }

  test.each([
    ['at the root', (files) => files],
    ['under .ralph/', underFolder],
  ])('%s, it gives the count, summaries, feedback and title', (_, layOut) => {
    expect(imported(layOut(dockerActionFolder(issue)))).toMatchObject({
      iteration: 3,
      history: [
        { iteration: 1, summary: '- Sorted by name.' },
        { iteration: 3, summary: '- Kept ties in order.' },
      ],
      feedback: { gate: 'review', text: 'Accented names sort last.' },
      title: 'feat: sort the guest list',
    });
  });

  test.each([
    ['the older task.md, unchanged', {}, asWritten, true],
    ['the newer task.md, unchanged', { 'task.md': tagged }, commented, true],
    ['a comment since', {}, commented, false],
    ['an edit since', { 'task.md': `# ${issue.title}\n\nBy age.` }, asWritten, false],
  ])('with %s, whether its iterations count follows from the text', (_, changes, pieces, isSameRequest) => {
    const { request } = imported(dockerActionFolder(issue, changes), pieces);

    expect(request?.fingerprint === fingerprintOf(pieces)).toBe(isSameRequest);
  });

  test('SHIP is a claim and no verdict, and a security failure outweighs it', () => {
    const shipped = { 'review-result.txt': 'SHIP\n' };
    const failed = { ...shipped, 'security-result.txt': 'FAIL', 'security-feedback.txt': 'It logs names.' };

    expect(imported(dockerActionFolder(issue, shipped))).toMatchObject({ claim: 'complete', verdicts: [] });
    expect(imported(dockerActionFolder(issue, failed))).toMatchObject({
      claim: undefined,
      feedback: { gate: 'security', text: 'It logs names.' },
    });
  });

  test('a count that is no number reads as none', () => {
    expect(imported({ 'iteration.txt': '-3x' }).iteration).toBe(0);
  });
});
