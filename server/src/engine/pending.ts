// Explains the cluster's Pending pods, and finds their manifests in the workspace.
import { PodGroup } from '../cluster/pod-group';
import type { Declared } from '../cluster/view';
import { explainPending, type PendingWorkload } from '../features/pending';
import { refusedWorkloads } from '../features/pending/refused-workloads';
import { stuckWorkloads } from '../features/pending/stuck-workloads';
import type { Report } from '../features/report';
import { InputError } from '../io/input-error';
import type { OpenCluster } from '../io/open-cluster';
import { asInstalled } from '../sources/helm/installed';
import { discover } from '../sources/project/discover';
import { jobKey, type Job } from '../sources/unit';
import { Analysis } from './analysis';
import { Check, type CheckOptions, type SharedParts } from './check';
import type { TargetSettings } from './clusters';
import { withoutPauses, withPauses } from './slices';
import { needsTool } from './tools';

/** Charts and overlays have to be rendered to see what they hold, and the list should not wait long for that. */
const SEARCH_DEADLINE_MS = 15_000;

export interface PendingSearch {
  open: OpenCluster;
  settings: TargetSettings;
  /** What has been judged against this cluster already. */
  known: readonly { job: Job; analysis: Analysis }[];
  /** How to check a job, or undefined if it is meant for another cluster. */
  optionsFor(job: Job): Promise<Pick<CheckOptions, 'settings' | 'trusted'> | undefined>;
  signal?: AbortSignal;
  /** Where the manifests are looked for. The default is the engine's roots. */
  paths?: readonly string[];
  values?: readonly string[];
  /** Only the workloads of this namespace. */
  namespace?: string;
  /** Every pod is judged and every chart is rendered, however long that takes. */
  isThorough?: boolean;
}

/** A workload whose manifest is sought, with one of its pods. */
interface Sought {
  name: string;
  pod: PodGroup;
}

export interface PendingPods {
  workloads: PendingWorkload[];
  /** The text that the workloads' locations refer to. */
  textOf: (file: string) => string;
}

/** With the values files that no target names, since a release may have been installed with one. */
async function jobsInWorkspace(
  { project, isSnapshot }: SharedParts,
  { paths = project.roots, values = [] }: PendingSearch,
): Promise<Job[]> {
  const { jobs = [], skipped = [] } =
    (await discover(project, paths, { values, snapshots: [] }).catch(() => undefined)) ?? {};
  const ofSkipped = await Promise.all(skipped.map(({ file }) => project.jobsFor(file)));
  const withSpareValues = ofSkipped.flat().filter(({ unit }) => unit.values?.length);
  return [...jobs, ...withSpareValues]
    .filter(({ unit }) => !isSnapshot(unit.file))
    .sort((a, b) => Number(needsTool(a.unit)) - Number(needsTool(b.unit)));
}

/** A chart's job once more for each release of it that has Pending pods. */
function releasesOf(job: Job, report: Report, sought: readonly Sought[]): Job[] {
  const ownLabels = report.workloads.map(
    ({ context }) => context.workload.template.metadata.labels ?? {},
  );
  return sought.flatMap(({ pod }) => {
    const unit = asInstalled(job.unit, ownLabels, pod);
    return unit ? [{ ...job, unit }] : [];
  });
}

/** The reports of the files that may hold one of these workloads, the cheap ones first. */
async function searchReports(
  shared: SharedParts,
  sought: readonly Sought[],
  search: PendingSearch,
): Promise<Report[]> {
  const { open, known, signal } = search;
  const jobs = await jobsInWorkspace(shared, search);
  const deadline = search.isThorough ? Infinity : Date.now() + SEARCH_DEADLINE_MS;
  const reports = new Map<string, Report | undefined>(
    known.map(({ job, analysis }) => [jobKey(job), Analysis.reportOf(analysis)]),
  );
  const judge = async (job: Job): Promise<Report | undefined> => {
    if (signal?.aborted || Date.now() > deadline) return undefined;
    const options = await search.optionsFor(job);
    if (!options) return undefined;
    const text = (await shared.project.files.tryRead(job.unit.file)) ?? '';
    if (!needsTool(job.unit) && !sought.some(({ name }) => text.includes(name))) return undefined;
    const check = new Check(shared, job, { ...options, cluster: () => open, text: () => text });
    return Analysis.reportOf(await check.analyse(signal));
  };
  const include = async (job: Job): Promise<Report | undefined> => {
    const key = jobKey(job);
    if (!reports.has(key)) reports.set(key, await judge(job));
    return reports.get(key);
  };
  for (const job of [...known.map((each) => each.job), ...jobs]) {
    const report = await include(job);
    for (const release of report ? releasesOf(job, report, sought) : []) await include(release);
  }
  return [...reports.values()].filter((report) => report !== undefined);
}

/** What the workspace's files declare, wherever they are. */
async function declaredInWorkspace({ project, neighbourhoods }: SharedParts): Promise<Declared[]> {
  const declared: Declared[] = [];
  for (const root of project.roots) {
    const config = await project.configIn(root);
    const repository = neighbourhoods.ofRepository(
      project.topOf(root, config) ?? root,
      { config },
      false,
    );
    await repository.update(false, () => false);
    declared.push(repository.declarations);
  }
  return declared;
}

function joined(parts: readonly Declared[]): Declared {
  return {
    objects: (kind) => parts.flatMap((part) => part.objects(kind)),
    named: (kind, name) => parts.flatMap((part) => part.named(kind, name)),
    workloads: (selector) => parts.flatMap((part) => part.workloads(selector)),
  };
}

/** Where pods were not read, none that is Pending proves nothing. */
function requirePods(open: OpenCluster, namespace: string | undefined): void {
  const { coverage } = open.cluster;
  const isRead =
    namespace === undefined
      ? coverage.namespacesOf('Pod').length > 0
      : coverage.covers('Pod', namespace);
  if (isRead || coverage.covers('Pod')) return;
  const why = coverage.whyUnread('Pod') ?? 'it has none';
  const pods = namespace === undefined ? 'Pods' : `The pods of ${namespace}`;
  throw new InputError(`${pods} were not read from ${open.status().label}: ${why}.`);
}

export async function pendingPodsOf(
  shared: SharedParts,
  search: PendingSearch,
): Promise<PendingPods> {
  const { open, settings, namespace, isThorough } = search;
  const { cluster, contextNamespace } = open;
  const isWanted = (each: { namespace: string }) =>
    (namespace ?? each.namespace) === each.namespace;
  const stuck = stuckWorkloads(cluster).filter(isWanted);
  const refused = refusedWorkloads({ ...settings, cluster, contextNamespace }, isWanted);
  if (stuck.length + refused.length === 0) {
    requirePods(open, namespace);
    return { workloads: [], textOf: () => '' };
  }

  const sought = [
    ...stuck.map(({ name, sample }) => ({ name, pod: sample.group })),
    ...refused.map(({ name, pattern, namespace: home }) => ({
      name,
      pod: new PodGroup({ ...pattern, metadata: { ...pattern.metadata, namespace: home } }),
    })),
  ];
  const reports = await searchReports(shared, sought, search);
  const declared = [
    ...reports.map(({ declarations }) => declarations),
    ...(search.paths?.length === 0 ? [] : await declaredInWorkspace(shared)),
  ];
  const reportOn = (file: string): Report | undefined =>
    reports.find(({ workloads, findings }) =>
      [...workloads, ...findings].some(({ location }) => location.file === file),
    );
  const mostJudged = isThorough ? Infinity : undefined;
  const run = isThorough ? withoutPauses : withPauses();
  const steps = explainPending({ cluster, stuck, refused }, joined(declared), reports, mostJudged);
  return { workloads: await run(steps), textOf: (file) => reportOn(file)?.textOf(file) ?? '' };
}
