import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startCodeServer } from './support/code-server';
import { prepareHostSuite } from './support/host-workspace';

test('the extension-host suite passes in code-server', { timeout: 600_000 }, async () => {
  const { workspace, ...paths } = await prepareHostSuite();
  const editor = await startCodeServer();
  onTestFinished(async () => {
    await editor.stop();
    fs.rmSync(workspace, { recursive: true, force: true });
  });

  const log = [];
  let exit;
  const exitCode = new Promise((resolve) => (exit = resolve));
  await editor.open(workspace, paths, {
    async before(page) {
      await page.exposeFunction('codeAutomationLog', (_level, parts) => log.push(parts.join(' ')));
      await page.exposeFunction('codeAutomationExit', exit);
    },
  });
  const status = await exitCode;
  const results = path.join(workspace, 'results.txt');
  expect(fs.existsSync(results), log.join('\n')).toBe(true);
  const { passed, failed } = JSON.parse(fs.readFileSync(results, 'utf8'));
  expect(failed).toEqual([]);
  expect(passed.length).toBeGreaterThan(5);
  expect(status).toBe(0);
});
