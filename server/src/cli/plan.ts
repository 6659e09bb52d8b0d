// From the command line to groups of jobs that share a cluster. Nothing is contacted here.
import fs from 'node:fs';
import { availableParallelism } from 'node:os';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import {
  configFindings,
  didYouMean,
  Engine,
  isNamespace,
  looseUnit,
  remoteName,
  takesValues,
  type ClusterChoice,
  type Config,
  type Job,
  type ReportedFinding,
  type SkippedFile,
  type TargetConfig,
} from '../engine';
import { decodeText, InputError, isInside, statOf } from '../engine/inputs';
import { chooseCluster } from './clusters';
import { Fingerprints } from './fingerprints';
import { absolutePath, STDIN, UsageError, type Options } from './options';
import { showStatus, tell } from './output';
import { Placer, shownName, type FindingResult } from './results';

export interface JobGroup {
  target?: TargetConfig;
  cluster: ClusterChoice;
  jobs: Job[];
}

export interface RunPlan {
  engine: Engine;
  groups: JobGroup[];
  skipped: SkippedFile[];
  configFindings: FindingResult[];
}

type Unsaved = (file: string) => string | undefined;

const RENDERS_AT_ONCE = Math.min(4, availableParallelism());

/** Standard input and pipes can be read only once, so their text is kept. */
async function readPipes(paths: readonly string[]): Promise<Map<string, string>> {
  const texts = new Map<string, string>();
  for (const name of new Set(paths)) {
    if (name !== STDIN && !statOf(name)?.isFIFO() && name !== '/dev/stdin') continue;
    const text = decodeText(
      await buffer(
        name === STDIN || name === '/dev/stdin' ? process.stdin : fs.createReadStream(name),
      ),
    );
    if (!text.trim())
      throw new InputError(
        `${name === STDIN ? 'Standard input' : name} is empty, so nothing was checked. Did the command before the pipe fail?`,
      );
    texts.set(name, text);
  }
  return texts;
}

function configResults(config: Config, findings: readonly ReportedFinding[]): FindingResult[] {
  const placer = new Placer(() => config.text);
  const fingerprints = new Fingerprints();
  return findings.map((finding) => placer.finding(finding, fingerprints.of(finding), []));
}

function groupJobs(jobs: readonly Job[], options: Options): JobGroup[] {
  const groups = new Map<unknown, JobGroup>();
  for (const job of jobs) {
    const { config, target } = job;
    if (options.targets.length > 0 && !options.targets.includes(target?.name ?? '')) continue;
    const group = groups.get(target ?? config) ?? {
      target,
      cluster: chooseCluster(options, target),
      jobs: [],
    };
    groups.set(target ?? config, group);
    group.jobs.push(job);
  }
  return [...groups.values()];
}

export function engineFor(options: Options, unsaved?: Unsaved): Engine {
  if (options.namespace && !isNamespace(options.namespace))
    throw new UsageError(`"${options.namespace}" is not a namespace name.`);
  return new Engine({
    roots: [absolutePath('.')],
    unsaved,
    isSnapshot: (file) =>
      file === options.baseline || options.snapshots.some((snapshot) => isInside(snapshot, file)),
    rendersAtOnce: RENDERS_AT_ONCE,
    toolPolicy: () => ({
      confine: options.confine,
      runHelmfile: options.runHelmfile,
      onDownload: options.download
        ? (remote) => tell(`Downloading ${remoteName(remote)}`)
        : undefined,
    }),
  });
}

/** Why a path that a program named is left out, as the options ask. */
async function whyPassedOver(
  name: string,
  options: Options,
  engine: Engine,
): Promise<string | undefined> {
  if (options.ignoreMissing && !statOf(name)) return 'does not exist';
  const config = options.forceExclude ? await engine.configIn(path.dirname(name)) : undefined;
  return config?.excludes(name) ? 'is excluded' : undefined;
}

async function pathsToCheck(
  names: readonly string[],
  options: Options,
  engine: Engine,
): Promise<string[]> {
  const paths: string[] = [];
  for (const name of names) {
    const why = await whyPassedOver(name, options, engine);
    if (why) tell(`Passed over ${shownName(name)}, which ${why}.`);
    else paths.push(name);
  }
  return paths;
}

export async function makePlan(options: Options, unsaved?: Unsaved): Promise<RunPlan> {
  const piped = await readPipes(options.paths);
  const engine = engineFor(options, (file) => piped.get(file) ?? unsaved?.(file));
  for (const file of options.values) await engine.read(file);
  const named = options.paths.filter((name) => !piped.has(name));
  const paths = await pathsToCheck(named, options, engine);
  if (paths.length + piped.size === 0)
    return { engine, groups: [], skipped: [], configFindings: [] };
  if (paths.some((name) => statOf(name)?.isDirectory())) showStatus('Looking for manifests');
  const found = await engine.discover(paths, options);
  const isLeftOut = ({ unit, config }: Job): boolean =>
    unit.file === options.baseline || Boolean(options.forceExclude && config?.excludes(unit.file));
  const jobs = found.jobs.filter((job) => !isLeftOut(job));
  const { skipped } = found;

  const here = piped.size > 0 ? await engine.configIn(absolutePath('.')) : undefined;
  const chosen = here?.targets.filter(({ name }) => options.targets.includes(name)) ?? [];
  for (const file of piped.keys())
    for (const target of chosen.length > 0 ? chosen : [undefined])
      jobs.push({ unit: looseUnit(file), config: here, target });

  const configs = new Set(
    [here, ...jobs.map(({ config }) => config)].filter((config) => config !== undefined),
  );
  for (const name of paths) {
    const config = await engine.configIn(statOf(name)?.isDirectory() ? name : path.dirname(name));
    if (config) configs.add(config);
  }
  const findings = [...configs].flatMap((config) => configResults(config, configFindings(config)));
  const names = [...configs].flatMap(({ targets }) => targets.map(({ name }) => name));
  const unknown = options.targets.find((name) => !names.includes(name));
  if (unknown && findings.length === 0) {
    const known =
      names.length > 0
        ? `The targets are ${names.join(', ')}.`
        : 'No .schedlint.yaml with targets was found.';
    throw new UsageError(`Unknown target "${unknown}". ${didYouMean(unknown, names, known)}`);
  }
  const groups = groupJobs(jobs, options);
  if (options.values.length > 0 && !jobs.some(({ unit }) => takesValues(unit))) {
    throw new UsageError('--values is for Helm charts, and no PATH leads to one.');
  }
  // Naming a snapshot or a configuration is harmless: a pre-commit hook passes every changed file.
  if (
    groups.length === 0 &&
    jobs.length >= found.jobs.length &&
    findings.length === 0 &&
    !skipped.some(({ file }) => paths.includes(file))
  ) {
    for (const { file, reason } of skipped) tell(`${shownName(file)}: ${reason}`);
    const what =
      options.targets.length > 0
        ? `nothing of target ${options.targets.join(', ')}`
        : 'no Kubernetes manifests, charts or kustomizations';
    throw new InputError(
      `Found ${what} in ${options.paths.map(shownName).join(', ')}, so nothing was checked.`,
    );
  }
  for (const config of configs)
    findings.push(...configResults(config, await engine.unmatchedSettings(config)));
  return { engine, groups, skipped, configFindings: findings };
}
