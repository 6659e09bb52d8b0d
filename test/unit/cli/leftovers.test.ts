// However a run ends, no process or file of it stays.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { COMMAND, folderWith, onPool } from '../../support/command';
import { list, node } from '../../support/small-cluster';

const CHART = {
  'web/Chart.yaml': 'apiVersion: v2\nname: web\nversion: 1.0.0\n',
  'web/templates/web.yaml': onPool('general'),
};
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];

function start(folder, args, env = {}) {
  const options = { cwd: folder.root, env: { ...process.env, ...env } };
  return spawn(process.execPath, [COMMAND, ...args], options);
}

async function end(command, signal) {
  command.kill(signal);
  const [, endedBy] = await once(command, 'exit');
  expect(endedBy).toBe(signal);
}

describe.skipIf(process.platform === 'win32')('a signal', () => {
  test.each(SIGNALS)('%s ends helm and removes its folder', async (signal) => {
    const folder = folderWith({ ...CHART, 'tmp/.keep': '' });
    folder.write('bin/helm', `#!/bin/sh\nwhile :; do echo >>"$BEATS"; sleep 0.02; done\n`);
    fs.chmodSync(folder.at('bin/helm'), 0o755);
    const PATH = folder.at('bin') + path.delimiter + process.env.PATH;
    const env = { PATH, TMPDIR: folder.at('tmp'), BEATS: folder.at('beats') };
    const command = start(folder, ['check', 'web'], env);
    await vi.waitFor(() => folder.read('beats'), 60_000);
    await end(command, signal);

    expect(fs.readdirSync(folder.at('tmp'))).toEqual(['.keep']);
    const beats = folder.read('beats');
    await new Promise((resolve) => setTimeout(resolve, 200));
    expect(folder.read('beats')).toBe(beats);
  });

  test('during a save leaves the old file and no other', async () => {
    const labels = { note: 'x'.repeat(4000) };
    const nodes = Array.from({ length: 3000 }, (_, index) => node(`node-${index}`, labels));
    const folder = folderWith({ 'cluster.json': list(...nodes), 'out/saved.json': 'old' });
    const watcher = fs.watch(folder.at('out'));
    const command = start(folder, [
      'snapshot',
      '--snapshot',
      'cluster.json',
      '-o',
      'out/saved.json',
    ]);
    await once(watcher, 'change');
    watcher.close();
    await end(command, 'SIGINT');
    expect(fs.readdirSync(folder.at('out'))).toEqual(['saved.json']);
    expect(folder.read('out/saved.json')).toBe('old');
  });

  test('ends the wait for a snapshot that is a pipe with nothing in it', async () => {
    const folder = folderWith({ 'web.yaml': onPool('general') });
    execFileSync('mkfifo', [folder.at('pipe')]);
    const command = start(folder, ['check', 'web.yaml', '--snapshot', 'pipe']);
    const writer = await fs.promises.open(folder.at('pipe'), 'w');
    await end(command, 'SIGTERM');
    await writer.close();
  });
});

test('a temporary folder that cannot be used fails the run, and is named', () => {
  const folder = folderWith(CHART);
  const env = { TMPDIR: folder.at('gone'), TEMP: folder.at('gone') };
  const { status, stderr } = folder.run(['check', '.', '--snapshot', 'cluster.json'], { env });
  expect(status).toBe(2);
  expect(stderr).toContain(
    `Cannot use the temporary folder ${folder.at('gone')}: no such file or folder. Set`,
  );
});
