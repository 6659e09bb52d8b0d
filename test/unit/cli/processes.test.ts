// A check that several processes share says what one process says.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { COMMAND, folderWith, onPool, twoPools, workload } from '../../support/command';

const FILES = {
  '.git/HEAD': '',
  'apps/a.yaml': onPool('generl', 'a'),
  'apps/b.yaml': `${onPool('batch', 'b')}---\n${onPool('general', 'b2')}`,
  'apps/broken.yaml': `${onPool('general', 'c')}  oops: [\n`,
  'apps/long.yaml': `${onPool('batch', 'long')}# ${'x'.repeat(40_000)}\n`,
  'apps/urgent.yaml': workload('priorityClassName: urgent', { name: 'urgent' }),
  'apps/z.yaml': workload('priorityClassName: urgent', { name: 'z' }),
  'other/class.yaml':
    'apiVersion: scheduling.k8s.io/v1\nkind: PriorityClass\nmetadata: {name: urgent}\nvalue: 5\n',
};

/** Has each further process do this first, after it has left its process id in `helpers`. */
function watchingHelpers(folder, code = '') {
  folder.write('helpers', '');
  const note = `require('fs').appendFileSync(${JSON.stringify(folder.at('helpers'))}, process.pid + '\\n')`;
  folder.write('watch.cjs', `if (process.send) { ${note}; ${code} }`);
  return { NODE_OPTIONS: `--require ${JSON.stringify(folder.at('watch.cjs'))}` };
}

const helpersIn = (folder) => folder.read('helpers').split('\n').filter(Boolean).map(Number);

function checkWith(processes, folder, args, { code = '', ...options } = {}) {
  const env = watchingHelpers(folder, code);
  const all = ['check', ...args, '--processes', String(processes)];
  const { status, stdout, stderr } = folder.run(all, { env, ...options });
  return { told: { status, stdout, stderr }, helpers: helpersIn(folder).length };
}

const CLUSTER = ['--snapshot', 'cluster.json'];
const NAMED = Object.keys(FILES).filter((name) => name.endsWith('.yaml'));

test.each([
  ['a folder', ['.', ...CLUSTER]],
  ['a folder as JSON', ['.', ...CLUSTER, '--format', 'json']],
  ['files that count for each other', [...NAMED, ...CLUSTER, '--format', 'json']],
  ['a folder without a cluster', ['.']],
])('%s', (_name, args) => {
  const folder = folderWith(FILES);
  const { told } = checkWith(1, folder, args);
  expect(told.stdout).toContain('yaml-syntax');
  expect(checkWith(3, folder, args)).toEqual({ told, helpers: 2 });
});

test('files of two targets, against a baseline', () => {
  const targets = ['dev', 'prod'].map(
    (name) => `  ${name}: {snapshots: [${name}.json], files: ['apps/*']}\n`,
  );
  const folder = folderWith({
    ...FILES,
    '.schedlint.yaml': `version: 1\ntargets:\n${targets.join('')}`,
    'dev.json': twoPools(),
    'prod.json': twoPools().replaceAll('batch', 'spare'),
  });
  folder.write('old.json', folder.run(['check', 'apps/a.yaml', '--format', 'json']).stdout);
  const args = ['apps', '--baseline', 'old.json'];
  const { told } = checkWith(1, folder, args);
  expect(told.stdout).toContain('prod');
  expect(told.stdout).not.toContain('generl');
  expect(checkWith(2, folder, args)).toEqual({ told, helpers: 1 });
});

test.each([
  ['one release', ['.', '--together']],
  ['standard input', ['.', '-']],
  ['downloads', ['.', '--download']],
])('there is one process for %s', (_name, args) => {
  const options = { input: onPool('general') };
  const { told, helpers } = checkWith(3, folderWith(FILES), [...args, ...CLUSTER], options);
  expect([told.status, helpers]).toEqual([1, 0]);
});

test('a small check takes one process unless it is told otherwise', () => {
  const folder = folderWith(FILES);
  const { status } = folder.run(['check', '.', ...CLUSTER], { env: watchingHelpers(folder) });
  expect([status, helpersIn(folder)]).toEqual([1, []]);
});

test('the files of a process that dies are checked all the same', () => {
  const folder = folderWith(FILES);
  const { told } = checkWith(1, folder, ['.', ...CLUSTER]);
  const dying = checkWith(2, folder, ['.', ...CLUSTER], { code: 'process.exit(9)' });
  expect(dying.told).toEqual({ ...told, stderr: expect.stringContaining('ended early') });
});

test.each(['0', 'two', '1.5', '65'])('--processes %s is refused', (count) => {
  const { status, stderr } = folderWith(FILES).run(['check', '.', '--processes', count]);
  expect([status, stderr]).toEqual([2, expect.stringContaining('a number from 1 to 64')]);
});

describe.skipIf(process.platform === 'win32')('when the command is killed', () => {
  test('its other processes end without finishing', async () => {
    const many = Array.from({ length: 20 }, (_, index) => onPool('generl', `w${index}`)).join(
      '---\n',
    );
    const folder = folderWith(
      Object.fromEntries(Array.from({ length: 200 }, (_, index) => [`${index}.yaml`, many])),
    );
    const code = `process.send = () => require('fs').writeFileSync('answered', '');
      process.on('exit', () => require('fs').writeFileSync('ended', ''));
      process.once('newListener', () => require('fs').writeFileSync('listening', ''));`;
    const env = { ...process.env, ...watchingHelpers(folder, code) };
    const args = [COMMAND, 'check', '.', ...CLUSTER, '--processes', '2'];
    const command = spawn(process.execPath, args, { cwd: folder.root, env, stdio: 'ignore' });
    await vi.waitFor(() => folder.read('listening'), 60_000);
    command.kill('SIGKILL');
    await once(command, 'exit');
    await vi.waitFor(() => folder.read('ended'), 60_000);
    expect(fs.existsSync(folder.at('answered'))).toBe(false);
  });
});
