// Runs the extension-host suite in desktop VS Code, which is downloaded to .vscode-test. VSCODE_VERSION picks the release.
import fs from 'node:fs';
import { runTests } from '@vscode/test-electron';
import { prepareHostSuite } from './support/host-workspace';

const { workspace, ...paths } = await prepareHostSuite();
try {
  const launchArgs = [workspace, '--disable-extensions', '--disable-workspace-trust'];
  await runTests({ ...paths, launchArgs, version: process.env.VSCODE_VERSION ?? 'stable' });
} finally {
  fs.rmSync(workspace, { recursive: true, force: true });
}
