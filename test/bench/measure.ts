import { execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';

export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export async function repeat(times, work) {
  const samples = [];
  for (let round = 0; round < times; round += 1) samples.push(await timed(() => work(round)));
  return samples;
}

export const percentile = (samples, share) =>
  samples.toSorted((a, b) => a - b)[
    Math.min(samples.length - 1, Math.floor(samples.length * share))
  ];
export const median = (samples) => percentile(samples, 0.5);
export const ms = (value) => `${value.toFixed(value < 100 ? 1 : 0)} ms`;
export const seconds = (value) => `${(value / 1000).toFixed(1)} s`;
export const spread = (samples) =>
  `median ${ms(median(samples))}, 95th percentile ${ms(percentile(samples, 0.95))}`;
export const report = (what, result) => console.log(`| ${what} | ${result} |`);

export const residentMegabytes = ({ process: { pid } }) =>
  Math.round(Number(execFileSync('ps', ['-o', 'rss=', '-p', String(pid)])) / 1024);

/** Or the search that a failing pod starts would read all of this checkout meanwhile. */
export function makeRepository(folder: string): void {
  fs.mkdirSync(`${folder}/.git`, { recursive: true });
  fs.writeFileSync(`${folder}/.git/HEAD`, '');
}

export const megabytesOf = (file) => Math.round(fs.statSync(file).size / 1e6);

/** Node's arguments for a server that `usageOf` can ask. */
export const MEASURED_SERVER = [
  '--import',
  'data:text/javascript,process.on("SIGUSR2",()=>console.error(JSON.stringify(process.resourceUsage())))',
  'dist/server.mjs',
  '--stdio',
];

export async function usageOf(client) {
  const answered = once(client.process.stderr, 'data');
  client.process.kill('SIGUSR2');
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(await answered);
  return { cpuMs: (userCPUTime + systemCPUTime) / 1000, peakMegabytes: Math.round(maxRSS / 1024) };
}

const PRINT_PEAK =
  'data:text/javascript,process.on("exit",()=>console.error("peak",process.resourceUsage().maxRSS,process.cpuUsage().user+process.cpuUsage().system))';

/** Runs the built command, and gives its time, its CPU time and its peak memory. */
export function runCommand(args) {
  const start = performance.now();
  const { status, stderr } = spawnSync(
    process.execPath,
    ['--import', PRINT_PEAK, 'dist/cli.mjs', ...args],
    { encoding: 'utf8', stdio: ['ignore', 'ignore', 'pipe'] },
  );
  if (status !== 0 && status !== 1)
    throw new Error(`schedlint ${args.join(' ')} failed: ${stderr}`);
  const [, kilobytes, microseconds] = /peak (\d+) (\d+)/.exec(stderr);
  const reports = stderr.match(/^Tried /gm)?.length;
  const progress = reports ? `, ${reports} progress reports` : '';
  return `${seconds(performance.now() - start)} (${seconds(microseconds / 1000)} of CPU), ${Math.round(kilobytes / 1024)} MB at most${progress}`;
}
