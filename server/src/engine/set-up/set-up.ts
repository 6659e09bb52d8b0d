// Writes a repository's first configuration, and a snapshot if there is a cluster.
import path from 'node:path';
import { CONFIG_NAMES } from '../../io/config/config';
import { didYouMean } from '../../io/config/reader';
import { relativeName, statOf } from '../../io/files';
import { InputError } from '../../io/input-error';
import type { OpenCluster } from '../../io/open-cluster';
import { savedText } from '../../io/snapshot/saved-format';
import { writeNewFile } from '../../io/write-file';
import { addToCount } from '../../model/collections';
import { listOf, plural, sentences } from '../../model/words';
import type { FoundJobs } from '../../sources/project/discover';
import { NOT_DOWNLOADED } from '../coverage';
import { coverageLines, unitCounts } from '../coverage-text';
import { nounOf, type Engine } from '../engine';
import { configText, literalGlob, snapshotFileOf, type NewTarget } from './config-text';
import {
  environmentOfPath,
  environmentsIn,
  PLAIN_NAME,
  runsOn,
  type Environment,
} from './environments';
import { survey, type Survey } from './survey';

export interface SetUpOptions {
  folder: string;
  /** Asked only once it is clear that there is something to set up. */
  openCluster(): Promise<OpenCluster | undefined>;
  /** The environments that run on that cluster. By default its name tells. */
  targets?: readonly string[];
  namespace?: string;
  pods?: boolean;
}

/** Each text is a sentence, or a line of a list. */
export interface SetUpReport {
  configFile: string;
  found: string[];
  written: string;
  judged: string[];
  nextStep: string;
}

const MOST_NAMED = 8;
const SHARED_TARGET = 'shared';

function namesOf(some: readonly { name: string }[]): string {
  const names = some.map(({ name }) => name);
  return listOf(names, MOST_NAMED);
}

const nameOfCluster = (open: OpenCluster): string => open.origin().context ?? open.status().label;

/** The last part of an EKS context's ARN, or a snapshot's name without its extension. */
function fileNameFor(clusterName: string): string {
  const last = clusterName.split(/[\\/]/).at(-1) ?? '';
  const plain = last.replace(/\.(json|ya?ml|txt)$/, '').replaceAll(/[^\w.-]+/g, '-');
  return plain.replace(/^[.-]+/, '') || 'cluster';
}

function environmentsOn(
  clusterName: string,
  all: readonly Environment[],
  chosen: readonly string[],
): readonly Environment[] {
  const matching = all.filter((each) =>
    chosen.length > 0 ? chosen.includes(each.name) : runsOn(each, clusterName),
  );
  return matching.length > 0 ? matching : all;
}

function checkChosen(chosen: readonly string[], environments: readonly Environment[]): void {
  const names = environments.map(({ name }) => name);
  const unknown = chosen.find((name) => !names.includes(name));
  if (unknown === undefined || (names.length === 0 && PLAIN_NAME.test(unknown))) return;
  const known = names.length > 0 ? `The environments are ${names.join(', ')}.` : '';
  throw new InputError(
    sentences(`There is no environment "${unknown}".`, didYouMean(unknown, names, known)),
  );
}

/** A target for what belongs to no environment, if anything does. */
function targetForRest(
  environments: readonly Environment[],
  { jobs }: FoundJobs,
  folder: string,
): Pick<NewTarget, 'name' | 'files' | 'charts' | 'comment'>[] {
  const charts = new Set(environments.flatMap((each) => [...each.charts.keys()]));
  const isLeft = (relative: string): boolean =>
    !environmentOfPath(relative) && !charts.has(path.posix.dirname(relative));
  if (!jobs.some(({ unit }) => isLeft(relativeName(folder, unit.file)))) return [];
  const taken = [
    ...environments.filter(({ hasFolders }) => hasFolders).map(({ name }) => `**/${name}`),
    ...[...charts].map((chart) => literalGlob(path.posix.join(chart, 'Chart.yaml'))),
  ];
  const files = ['**', ...taken.map((glob) => `!${glob}`)];
  return [
    { name: SHARED_TARGET, comment: 'What belongs to no environment.', files, charts: new Map() },
  ];
}

function describeFound({ jobs }: FoundJobs, environments: readonly Environment[]): string[] {
  const byNoun = new Map<string, number>();
  for (const { unit } of jobs) addToCount(byNoun, nounOf(unit), 1);
  const names = namesOf(environments);
  const noun = environments.length === 1 ? 'environment' : 'environments';
  return [`Found ${unitCounts(byNoun)}${names && `, and the ${noun} ${names}`}.`];
}

function nextStepAfter(
  { coverage, errors, warnings }: Survey,
  targets: readonly NewTarget[],
): string {
  if (targets.every(({ cluster }) => !cluster))
    return 'Next: give a target its cluster, as the comment in .schedlint.yaml says.';
  if (errors + warnings > 0)
    return 'Next: `schedlint check .` shows the findings, and `schedlint fix . --diff` what can be mended.';
  if (coverage.some(({ reason }) => reason === NOT_DOWNLOADED))
    return 'Next: `schedlint check . --download` fetches the remote charts and bases, and judges those too.';
  return 'Next: commit the new files, and run `schedlint check .` in CI.';
}

function describeJudged({ coverage, errors, warnings }: Survey): string[] {
  const lines = coverage.length > 0 ? coverageLines(coverage) : ['Nothing here makes pods.'];
  return [...lines, `${plural(errors, 'error')}, ${plural(warnings, 'warning')}.`];
}

function describeClusters(targets: readonly NewTarget[], clusterName: string): string[] {
  const served = targets.filter(({ cluster }) => cluster);
  const others = targets.filter(({ cluster }) => !cluster);
  if (targets.length < 2 || served.length === 0) return [];
  const rest =
    others.length > 0
      ? `There is no cluster yet for ${namesOf(others)}.`
      : 'If some run elsewhere, give them snapshots of their own.';
  return [`The cluster ${clusterName} is used for ${namesOf(served)}. ${rest}`];
}

function refuseIfThere(folder: string, names: readonly string[]): void {
  const existing = names.find((name) => statOf(path.join(folder, name)));
  if (existing) throw new InputError(`${existing} exists already, so nothing was written.`);
}

export async function setUpRepository(engine: Engine, options: SetUpOptions): Promise<SetUpReport> {
  const { folder, targets: chosen = [], namespace, pods = true } = options;
  if (!statOf(folder)?.isDirectory()) throw new InputError(`${folder} is not a folder.`);
  refuseIfThere(folder, CONFIG_NAMES);
  const found = await engine.discover([folder], { values: [], snapshots: [] });
  if (found.jobs.length === 0)
    throw new InputError(
      'Found no Kubernetes manifests, charts or kustomizations, so nothing was written.',
    );
  const environments = environmentsIn(folder, found);
  checkChosen(chosen, environments);

  const open = await options.openCluster();
  const clusterName = open ? nameOfCluster(open) : '';
  const snapshot = snapshotFileOf(fileNameFor(clusterName));
  const cluster = open && { snapshot, context: open.origin().context };
  const served = environmentsOn(clusterName, environments, chosen);
  const ofEnvironments = environments.map((each) => ({
    name: each.name,
    charts: each.charts,
    files: each.hasFolders ? [`**/${each.name}`] : [],
    cluster: served.includes(each) ? cluster : undefined,
  }));
  const only = { name: chosen[0] ?? fileNameFor(clusterName), files: ['**'], charts: new Map() };
  const rest = environments.length > 0 ? targetForRest(environments, found, folder) : [only];
  const targets = [...ofEnvironments, ...rest.map((each) => ({ ...each, cluster }))].map(
    (target): NewTarget => ({ ...target, namespace }),
  );

  const configFile = path.join(folder, '.schedlint.yaml');
  if (open) {
    refuseIfThere(folder, [snapshot]);
    await writeNewFile(path.join(folder, snapshot), savedText(open.cluster, open.origin(), pods));
  }
  await writeNewFile(configFile, [configText(targets)]);
  engine.reset([folder]);
  const surveyed = await survey(engine, folder);
  const saved = open ? `, and ${snapshot} with ${plural(open.cluster.nodes.length, 'node')}` : '';
  return {
    configFile,
    found: [...describeFound(found, environments), ...describeClusters(targets, clusterName)],
    written: `Wrote .schedlint.yaml${saved}.`,
    judged: describeJudged(surveyed),
    nextStep: nextStepAfter(surveyed, targets),
  };
}
