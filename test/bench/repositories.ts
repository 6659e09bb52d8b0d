// Editing in large repositories: a chart with long values, a base under many overlays, and many services.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { LspClient } from '../support/lsp-client';
import { median, MEASURED_SERVER, ms, repeat, report, timed, usageOf } from './measure';

const ROUNDS = 7;
const OVERLAYS = 60;
/** Longer than any pause after which the server does more. */
const SETTLE_MS = 1500;

const hasError = (diagnostics) => diagnostics.some(({ severity }) => severity === 1);

function repositoryOf(data: string, shape: string, size: number): string {
  const folder = path.join(data, `${shape}-${size}`);
  if (!fs.existsSync(folder))
    execFileSync(process.execPath, ['test/bench/make-repo.mjs', shape, String(size), folder]);
  return folder;
}

/** A server whose runs of the tool are counted. */
async function startCounting(data: string, folder: string, tool: string) {
  const real = execFileSync('sh', ['-c', `command -v ${tool}`], { encoding: 'utf8' }).trim();
  const [shims, log] = [path.join(data, 'shims'), path.join(data, 'runs')];
  fs.mkdirSync(shims, { recursive: true });
  fs.writeFileSync(log, '');
  const shim = `#!/bin/sh\nprintf x >>"$RUNS"\nexec "$REAL_TOOL" "$@"\n`;
  fs.writeFileSync(path.join(shims, tool), shim, { mode: 0o755 });
  const PATH = shims + path.delimiter + process.env.PATH;
  const env = { ...process.env, PATH, RUNS: log, REAL_TOOL: real };
  return { client: await LspClient.start(folder, { env }), runs: () => fs.statSync(log).size };
}

async function timeRenders(data, { what, folder, file, plain, units }) {
  const [tool, ...args] = plain;
  const plainTime = median(await repeat(ROUNDS, () => execFileSync(tool, args, { cwd: folder })));
  const { client, runs } = await startCounting(data, folder, tool);
  const text = fs.readFileSync(path.join(folder, file), 'utf8');
  const settle = async () => {
    for (let seen = -1; seen !== runs(); await sleep(SETTLE_MS)) seen = runs();
  };
  await client.open(file, text);
  await settle();

  const edit = async (edited: string, fails: boolean) => {
    const before = runs();
    const time = await timed(() => {
      client.type(file, edited);
      return client.diagnostics(file, (found) => hasError(found) === fails);
    });
    await settle();
    return { time, runs: runs() - before };
  };
  const [values, comments] = [[], []];
  for (let round = 0; round < ROUNDS; round += 1) {
    const failing = text.replace('pool: blue', `pool: blue${round}`);
    values.push(await edit(failing, true));
    comments.push(await edit(`# Note ${round}\n${failing}`, true));
    await edit(text.replace('cpu: 10m', `cpu: ${11 + round}m`), false);
  }
  const describe = (samples) =>
    `first squiggle after a median of ${ms(median(samples.map(({ time }) => time)))}; ` +
    `at most ${Math.max(...samples.map((sample) => sample.runs))} runs of ${tool} for ${units}`;
  const goal = `two plain runs plus 300 ms make ${ms(2 * plainTime + 300)}`;
  report(`a changed value in ${what}`, `${describe(values)}; ${goal}`);
  report('an edit to a comment there', describe(comments));
  await client.stop();
}

export const timeChart = (data: string) =>
  timeRenders(data, {
    what: '5,000 lines of values',
    folder: repositoryOf(data, 'chart', 50),
    file: 'chart/values.yaml',
    plain: ['helm', 'template', 'chart'],
    units: 'the chart',
  });

export const timeOverlays = (data: string) =>
  timeRenders(data, {
    what: `a base under ${OVERLAYS} overlays`,
    folder: repositoryOf(data, 'overlays', OVERLAYS),
    file: 'base/web.yaml',
    plain: ['kustomize', 'build', 'overlays/site-0'],
    units: `${OVERLAYS} overlays`,
  });

export async function timeTabs(data: string): Promise<void> {
  const folder = repositoryOf(data, 'mono', 3000);
  const client = await LspClient.start(folder, { args: MEASURED_SERVER });
  const cpuTimeOf = async (work) => {
    const before = (await usageOf(client)).cpuMs;
    await work();
    for (let last = before; ;) {
      await sleep(SETTLE_MS);
      const { cpuMs } = await usageOf(client);
      if (cpuMs - last < 50) return `${ms(cpuMs - before)} of CPU`;
      last = cpuMs;
    }
  };
  // These services seek the pods of another, so each needs all the workloads of its target.
  const open = (tab: number) => {
    const file = `apps/svc-${50 * tab + 49}/svc-${50 * tab + 49}.yaml`;
    const text = fs.readFileSync(path.join(folder, file), 'utf8');
    const required = text
      .replace('preferredDuring', 'requiredDuring')
      .replace(/- weight: 1\s+podAffinityTerm:/, '-');
    return client.open(file, required);
  };
  const write = (file: string) => {
    fs.mkdirSync(path.dirname(path.join(folder, file)), { recursive: true });
    fs.writeFileSync(path.join(folder, file), JSON.stringify({ version: String(Date.now()) }));
    const changes = [{ uri: client.uri(file), type: 2 }];
    return client.notify('workspace/didChangeWatchedFiles', { changes });
  };

  report('the first tab in a repository of 3,000 services', await cpuTimeOf(() => open(0)));
  report('19 more tabs', await cpuTimeOf(() => repeat(19, (tab) => open(tab + 1))));
  for (const file of ['package.json', 'node_modules/tool/package.json'])
    report(`a change to \`${file}\` there`, await cpuTimeOf(() => write(file)));
  report('doing nothing for as long', await cpuTimeOf(() => {}));
  await client.stop();
}
