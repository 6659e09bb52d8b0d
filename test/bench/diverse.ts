// A cluster whose nodes and pods all differ, and workloads that are hard to judge on it.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { LspClient } from '../support/lsp-client';
import {
  makeRepository,
  MEASURED_SERVER,
  median,
  megabytesOf,
  ms,
  repeat,
  report,
  residentMegabytes,
  runCommand,
  seconds,
  timed,
  usageOf,
} from './measure';
import { peerEditTime } from './peer';

const WARM_UP = 5;
const EDITS = 15;

function generate(data: string) {
  const folder = path.join(data, 'diverse');
  const [dump, snapshot] = ['cluster.json', 'snapshot.json'].map((name) => path.join(folder, name));
  if (!fs.existsSync(snapshot)) {
    execFileSync(process.execPath, ['test/bench/diverse-cluster.mjs', '5000', '150000', folder]);
    runCommand(['snapshot', '--snapshot', dump, '--output', snapshot]);
  }
  return { folder: path.join(folder, 'workloads'), dump, snapshot };
}

/** The longest that another request has to wait while the work is under way. */
async function longestWaitDuring(client, work: Promise<unknown>): Promise<number> {
  let isDone = false;
  void work.then(() => (isDone = true));
  let longest = 0;
  while (!isDone) {
    longest = Math.max(longest, await timed(() => client.request('schedlint/status', {})));
    await sleep(1);
  }
  return longest;
}

/** Each edit asks for a little more memory, so that no verdict is remembered. */
async function timeWorkload(client, folder: string, name: string) {
  const file = path.join(name, `${name}.yaml`);
  const text = fs.readFileSync(path.join(folder, file), 'utf8');
  const edited = (edit: number) =>
    text.replace(/memory: "(\d+)(\w+)"/, (_, size, unit) => `memory: ${+size + edit + 1}${unit}`);
  let heldUp;
  const first = await timed(
    async () => (heldUp = await longestWaitDuring(client, client.open(file, text))),
  );
  const samples = await repeat(WARM_UP + EDITS, (edit) => client.change(file, edited(edit)));
  await client.close(file);
  return `${ms(median(samples.slice(WARM_UP)))}; its first verdict took ${ms(first)}, and held another request up for ${ms(heldUp)} at most`;
}

export async function timeDiverse(data: string): Promise<void> {
  const { folder, dump, snapshot } = generate(data);
  makeRepository(folder);
  const peer = await peerEditTime(folder);
  report(
    "the peer's median, its twelfth and its quarter",
    [peer, peer / 12, peer / 4].map(ms).join(', '),
  );
  report(
    'the saved snapshot of the diverse cluster against its dump',
    `${megabytesOf(snapshot)} and ${megabytesOf(dump)} MB`,
  );

  let client;
  const loadTime = await timed(async () => {
    const initializationOptions = { snapshot: [snapshot] };
    client = await LspClient.start(folder, { args: MEASURED_SERVER, initializationOptions });
    const isLoaded = ({ clusters }) => clusters[0].state === 'ready';
    while (!isLoaded(await client.request('schedlint/status', {}))) await sleep(50);
  });
  const loaded = residentMegabytes(client);
  report('starting the server and loading it', seconds(loadTime));

  const names = fs.readdirSync(folder).filter((name) => name !== '.git');
  for (const name of names.sort())
    report(`edit to diagnostics, \`${name}\``, await timeWorkload(client, folder, name));
  const { peakMegabytes } = await usageOf(client);
  report("the server's memory: loaded, and at its peak", `${loaded} and ${peakMegabytes} MB`);
  await client.stop();
}
