// What the options say about clusters, and opening one with its progress on the terminal.
import {
  chooseTarget,
  didYouMean,
  isChosen,
  openCluster,
  type ClusterChoice,
  type ClusterRequest,
  type Engine,
  type OpenCluster,
  type TargetConfig,
} from '../engine';
import { InputError } from '../engine/inputs';
import { listOf, shell } from '../engine/text';
import { absolutePath, UsageError, type Options } from './options';
import { showStatus, tell } from './output';
import type { ClusterResult } from './results';

export function clusterRequestOf({
  snapshots,
  context,
  kubeconfig,
  namespace,
}: Options): ClusterRequest {
  const connects = Boolean(context || kubeconfig);
  return { snapshots, connects, context, kubeconfig, namespace, overridesTargets: true };
}

/** A command cannot ask for consent, so a target that has only a context that was not named stops it. */
export function chooseCluster(options: Options, target?: TargetConfig): ClusterChoice {
  const { cluster, suggestedContext } = chooseTarget(clusterRequestOf(options), { target });
  if (!target || suggestedContext === undefined || isChosen(cluster)) return cluster;
  throw new InputError(
    `Target ${target.name} has no snapshots, and its context is contacted only when you name it. ` +
      `Add ${shell`--context ${suggestedContext}`}, give the target a snapshot, or choose other targets with --target.`,
  );
}

/** Undefined when no cluster is chosen. */
export async function openChoice(choice: ClusterChoice): Promise<OpenCluster | undefined> {
  if (!isChosen(choice)) return undefined;
  const onPluginOutput = (text: string) => tell(...text.trimEnd().split(/\r?\n/));
  return openCluster({ ...choice, onProgress: showStatus, onPluginOutput });
}

/** The same for targets that run on one cluster, and undefined for one that names none. */
export const clusterKeyOf = ({ snapshots, context }: TargetConfig): string | undefined =>
  context ?? (snapshots.length > 0 ? JSON.stringify(snapshots) : undefined);

/** With no cluster named, the only cluster of `.schedlint.yaml` serves. */
async function onlyTarget(options: Options, engine: Engine): Promise<TargetConfig | undefined> {
  const [name, another] = options.targets;
  if (another)
    throw new UsageError(`${options.command} is about one cluster, so give one --target.`);
  const namesCluster = options.snapshots.length > 0 || options.context || options.kubeconfig;
  if (name === undefined && namesCluster) return undefined;
  const targets = (await engine.configIn(absolutePath('.')))?.targets ?? [];
  if (name === undefined) {
    const withCluster = targets.filter(clusterKeyOf);
    if (new Set(withCluster.map(clusterKeyOf)).size <= 1) return withCluster[0];
    const choices = withCluster.map((target) => target.name);
    throw new UsageError(`Choose the cluster with --target: ${listOf(choices, 8, 'or')}.`);
  }
  const target = targets.find((each) => each.name === name);
  if (target) return target;
  const names = targets.map((each) => each.name);
  const known = names.length > 0 ? `The targets are ${names.join(', ')}.` : '';
  throw new UsageError(`Unknown target "${name}". ${didYouMean(name, names, known)}`);
}

/** For a command that is about one cluster, and cannot do without. */
export async function withOneCluster<T>(
  options: Options,
  engine: Engine,
  work: (open: OpenCluster, target: TargetConfig | undefined) => Promise<T>,
): Promise<T> {
  const target = await onlyTarget(options, engine);
  const open = await openChoice(chooseCluster(options, target));
  if (!open)
    throw new UsageError(
      'Name the cluster with --snapshot FILE, --context NAME or --kubeconfig FILE.',
    );
  try {
    return await work(open, target);
  } finally {
    open.close();
  }
}

export function clusterResultOf(
  open: OpenCluster,
  target: TargetConfig | undefined,
): ClusterResult {
  const { label, live, asOf, unread } = open.status();
  return { target: target?.name, label, live, nodes: open.cluster.nodes.length, asOf, unread };
}
