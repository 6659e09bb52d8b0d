// usage: npm run bench [-- PART...], where a part is a key of PARTS
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { LspClient } from '../support/lsp-client';
import { writeDump } from './big-cluster';
import { startChurningCluster } from './churn';
import { timeDiverse } from './diverse';
import { FILE, startServer, timeEdits, timeRequests } from './editing';
import { manifests } from './manifest';
import {
  makeRepository,
  median,
  megabytesOf,
  ms,
  percentile,
  report,
  residentMegabytes,
  runCommand,
  seconds,
  spread,
  timed,
} from './measure';
import { PEER, peerArguments, peerEditTime } from './peer';
import { timeReleases } from './release';
import { timeChart, timeOverlays, timeTabs } from './repositories';

const [MOST_NODES, PODS_PER_NODE] = [5000, 30];
const DATA = path.resolve('test-output/bench');
const FOLDER = path.join(DATA, 'workspace');

function dumpOf(nodes) {
  const file = path.join(DATA, `dump-${nodes}.json`);
  if (!fs.existsSync(file)) {
    writeDump(nodes, nodes * PODS_PER_NODE, `${file}.part`);
    fs.renameSync(`${file}.part`, file);
  }
  return file;
}

function snapshotOf(nodes) {
  const file = path.join(DATA, `snapshot-${nodes}.json`);
  if (!fs.existsSync(file)) runCommand(['snapshot', '--snapshot', dumpOf(nodes), '--output', file]);
  return file;
}

const loading = ({ loadTime, waits }) =>
  `${seconds(loadTime)}; hovers meanwhile: median ${ms(median(waits))}, longest ${ms(Math.max(...waits))}`;

async function startTime(args) {
  const samples = [];
  for (let round = 0; round < 5; round += 1) {
    let client;
    samples.push(
      await timed(
        async () =>
          (client = await LspClient.start(FOLDER, {
            args,
            settings: { schemaStore: { enable: false } },
          })),
      ),
    );
    await client.stop();
  }
  return median(samples);
}

const PARTS = {
  async start() {
    const [peer, own] = [
      await startTime(peerArguments()),
      await startTime(['dist/cli.mjs', 'lsp', '--stdio']),
    ];
    report(
      'start to `initialize` answered, median of five',
      `${ms(own)}; ${(peer / own).toFixed(1)} times faster than the peer's ${ms(peer)}`,
    );
  },

  async edits() {
    const peer = await peerEditTime(FOLDER);
    const started = await startServer(FOLDER, { snapshot: [snapshotOf(MOST_NODES)] });
    const { client } = started;
    report(
      `loading the saved snapshot (${megabytesOf(snapshotOf(MOST_NODES))} MB)`,
      loading(started),
    );
    const samples = await timeEdits(client, 200);
    const ratio = (peer / percentile(samples, 0.95)).toFixed(0);
    report(
      'edit to diagnostics',
      `${spread(samples)}; ${ratio} times faster than the peer's median of ${ms(peer)}, which includes its 200 ms debounce`,
    );
    const memory = [residentMegabytes(client)];
    for (const [name, times] of Object.entries(await timeRequests(client)))
      report(name, spread(times));
    report('edit with 1,000 replicas', spread(await timeEdits(client, 200, { replicas: 1000 })));
    for (let round = 0; round < 4; round += 1) {
      await timeEdits(client, 2500);
      memory.push(residentMegabytes(client));
    }
    report('memory after 200 edits, then after each 2,500 more', `${memory.join(', ')} MB`);
    const neighbours = Array.from({ length: 104 }, (_, index) => manifests(1, 2 * index)).join(
      '---\n',
    );
    const around = (text) => `${text}---\n${neighbours}`;
    const times = await timeEdits(client, 200, { around });
    report(`edit in a file of ${client.document(FILE).lineCount} lines`, spread(times));
    await client.stop();
  },

  async sizes() {
    for (const nodes of [50, 500]) {
      const { client } = await startServer(FOLDER, { snapshot: [snapshotOf(nodes)] });
      report(`edit at ${nodes} nodes`, spread(await timeEdits(client, 200)));
      await client.stop();
    }
  },

  async churn() {
    const cluster = await startChurningCluster(DATA, MOST_NODES, MOST_NODES * PODS_PER_NODE, 100);
    const started = await startServer(FOLDER, cluster.settings);
    report('reading the cluster live, from a mock API server', loading(started));
    const before = cluster.sent();
    let samples;
    const took = await timed(
      async () => (samples = await timeEdits(started.client, 200, { pause: 50 })),
    );
    report(
      `edit while pods change ${Math.round(((cluster.sent() - before) * 1000) / took)} times a second`,
      `${spread(samples)}; ${residentMegabytes(started.client)} MB`,
    );
    await started.client.stop();
    cluster.stop();
  },

  async dump() {
    const started = await startServer(FOLDER, { snapshot: [dumpOf(MOST_NODES)] });
    const { client } = started;
    report(
      `loading the raw dump (${megabytesOf(dumpOf(MOST_NODES))} MB)`,
      `${loading(started)}; ${started.progress.length} progress reports; ${residentMegabytes(client)} MB`,
    );
    await client.stop();
  },

  diverse: () => timeDiverse(DATA),
  chart: () => timeChart(DATA),
  overlays: () => timeOverlays(DATA),
  tabs: () => timeTabs(DATA),
  release: () => timeReleases(snapshotOf(MOST_NODES)),

  drains() {
    const snapshot = ['--snapshot', snapshotOf(MOST_NODES)];
    for (const question of [
      '--without node-00001',
      '--without topology.kubernetes.io/zone=eu-west-2a',
      '--each kubernetes.io/hostname',
    ]) {
      const result = runCommand(['what-if', ...question.split(' '), ...snapshot]);
      report(`\`schedlint what-if ${question}\`, loading included`, result);
    }
  },

  command() {
    for (const count of [1000, 10_000]) {
      const folder = path.join(DATA, `workloads-${count}`);
      fs.mkdirSync(folder, { recursive: true });
      for (let first = 0; first < count; first += 10)
        fs.writeFileSync(path.join(folder, `${first}.yaml`), manifests(10, first));
      const args = ['check', folder, '--snapshot', snapshotOf(500)];
      const what = `\`schedlint check\` on ${count} workloads at 500 nodes, fixes included`;
      report(`${what}, in one process`, runCommand([...args, '--processes', '1']));
      report(`${what}, as it chooses; CPU and memory are the first process's`, runCommand(args));
    }
  },
};

makeRepository(FOLDER);
console.log(
  `${os.cpus().length} cores of ${os.cpus()[0].model}, Node ${process.version}; the peer is ${PEER}\n\n| What | Result |\n|---|---|`,
);
for (const part of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS)) {
  if (!Object.hasOwn(PARTS, part))
    throw new Error(`There is no part ${part}. The parts are ${Object.keys(PARTS).join(', ')}.`);
  await PARTS[part]();
}
