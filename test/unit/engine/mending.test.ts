import fs from 'node:fs/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Mending } from '../../../server/src/engine';
import { folderWith } from '../../support/command';

test('a fix of two files is taken back when the second cannot be written', async () => {
  const folder = folderWith({ 'a.yaml': 'old', 'b.yaml': 'old' });
  const [first, second] = ['a.yaml', 'b.yaml'].map(folder.at);
  const edits = [first, second].map((file) => ({ file, start: 0, end: 3, text: 'new' }));
  const analysis = {
    findings: [{ rule: 'no-matching-node', severity: 'error', location: edits[0] }],
    mayHaveFixes: () => true,
    fixes: async () => [{ title: 'Select another pool', edits, changesIntent: false }],
    textOf: () => 'old',
  };
  const mending = new Mending();
  await mending.consider({ job: { unit: { file: first } }, analysis }, { beside: () => undefined });
  expect(mending.endRound()).toEqual([first, second]);

  const rename = fs.rename.bind(fs);
  const full = Object.assign(new Error('full'), { code: 'ENOSPC' });
  const renames = vi
    .spyOn(fs, 'rename')
    .mockImplementation((from, to) => (to === second ? Promise.reject(full) : rename(from, to)));
  onTestFinished(() => renames.mockRestore());
  const errors = await mending.write();

  expect(renames.mock.calls.map(([, to]) => to)).toEqual([first, second, first]);
  expect(errors.map(({ file }) => file)).toEqual([second, first]);
  expect([folder.read('a.yaml'), folder.read('b.yaml'), mending.applied]).toEqual([
    'old',
    'old',
    [],
  ]);
  expect(folder.names()).toEqual(['a.yaml', 'b.yaml', 'cluster.json']);
});
