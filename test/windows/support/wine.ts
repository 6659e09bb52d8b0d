// Runs Node's Windows build under Wine, on files on its drive C.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { COMMAND, twoPools } from '../../support/command';
import { writeFiles } from '../../support/small-cluster';

const DRIVE_C = path.join(process.env.WINEPREFIX, 'drive_c');

export const onWindows = (file: string): string =>
  (file.startsWith(DRIVE_C) ? `C:${file.slice(DRIVE_C.length)}` : `Z:${file}`).replaceAll(
    '/',
    '\\',
  );

export const NODE = onWindows(path.resolve(process.env.WINDOWS_NODE));
export const helperScript = (name: string): string =>
  onWindows(path.join(import.meta.dirname, name));

/** A batch file that passes its arguments on, as those of version managers and cloud tools do. */
export const batchFile = (...script: string[]): string =>
  `@echo off\r\n${[NODE, ...script].map((part) => `"${part}"`).join(' ')} %*\r\n`;

/** Its output goes through files, since Node cannot use a Unix pipe there. Wine takes `WINEPATH` and `WINEHOME` for Windows' own. */
export async function wine(args: string[], { cwd = DRIVE_C, env = {} } = {}) {
  const outputs = fs.mkdtempSync(path.join(process.env.WINEPREFIX, 'output-'));
  const files = ['stdout', 'stderr'].map((name) => path.join(outputs, name));
  const descriptors = files.map((file) => fs.openSync(file, 'w'));
  const { KUBECONFIG: _kubeconfig, ...inherited } = process.env;
  const child = spawn('wine', args, {
    cwd,
    env: { ...inherited, ...env },
    stdio: ['ignore', ...descriptors],
  });
  const [status] = await once(child, 'exit');
  for (const descriptor of descriptors) fs.closeSync(descriptor);
  const [stdout, stderr] = files.map((file) => fs.readFileSync(file, 'utf8'));
  return { status, stdout, stderr };
}

/** A repository with a space in its path, and `cluster.json`. Its `bin` is on PATH. */
export function windowsFolder(files = {}) {
  const root = fs.mkdtempSync(path.join(DRIVE_C, 'My Work-'));
  writeFiles(root, { 'cluster.json': twoPools(), '.git/HEAD': '', ...files });
  const at = (name) => path.join(root, name);
  const run = (args, env = {}) =>
    wine([NODE, onWindows(COMMAND), ...args], {
      cwd: root,
      env: { WINEPATH: onWindows(at('bin')), ...env },
    });
  async function check(args, env = {}) {
    const { status, stdout, stderr } = await run(['check', ...args, '--format', 'json'], env);
    if (!stdout) throw new Error(`exit ${status}: ${stderr}`);
    const report = JSON.parse(stdout);
    return {
      ...report,
      status,
      stderr,
      verdicts: report.workloads.map(({ verdict }) => verdict),
      places: report.findings.map(
        ({ severity, rule, file, range }) => `${severity} ${rule} ${file}:${range.start.line}`,
      ),
    };
  }
  return { root, at, run, check, read: (name) => fs.readFileSync(at(name), 'utf8') };
}
