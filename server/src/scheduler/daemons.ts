// Places a DaemonSet's pods, and plays its update.
import type { Cluster } from '../cluster/cluster';
import type { NodeInfo } from '../cluster/nodes';
import { selectionBy } from '../constraints/node-affinity/node-affinity';
import { groupBy } from '../model/collections';
import type { Steps } from '../model/steps';
import { toleratedBy } from '../model/taints';
import type { Workload } from '../model/workload';
import { daemonTolerations } from './admission/defaults';
import type { Preemptor } from './preemption';
import { placeUntilStuck, type ReplicaPlacement } from './replicas';
import type { OldPod, Stall } from './rollout';

/** The controller picks its nodes from the template as written, before admission adds to it. */
export function daemonTargets({ template }: Workload, cluster: Cluster): NodeInfo[] {
  const { nodeName, tolerations = [] } = template.spec;
  const isWanted = selectionBy(template, cluster);
  const isTolerated = toleratedBy([...tolerations, ...daemonTolerations(template.spec)]);
  return cluster.nodes
    .filter((node) => !nodeName || nodeName === node.name)
    .filter((node) => isTolerated(node.taints) && isWanted(node));
}

/** `most` is how many pods are created at all. */
export function* placeDaemons(
  preemptor: Preemptor,
  targets: readonly NodeInfo[],
  most: number,
): Steps<ReplicaPlacement & { withRoom: NodeInfo[] }> {
  const { simulation } = preemptor;
  const nodes: NodeInfo[] = [];
  // A pod that a spread constraint turns away may fit once others have been placed.
  const placeAll = (
    due: readonly NodeInfo[],
    placer: Pick<Preemptor, 'place'>,
  ): Steps<NodeInfo[]> =>
    placeUntilStuck(due, (node) => {
      const isPlaced = nodes.length < most && placer.place([node]) !== undefined;
      if (isPlaced) nodes.push(node);
      return isPlaced;
    });
  const withoutRoom = yield* placeAll(targets, simulation);
  const withRoom = [...nodes];
  const waiting = yield* placeAll(withoutRoom, preemptor);
  const placement = { wanted: targets.length, nodes, withRoom };
  if (waiting.length === 0 || nodes.length >= most) return placement;
  return { ...placement, leftOver: yield* simulation.survey(waiting) };
}

/**
 * An update with a surge, in which each new pod starts beside the old one on its node.
 * `mostPods` is what quotas allow of old and new pods together.
 */
export function* surgeDaemons(
  preemptor: Preemptor,
  targets: readonly NodeInfo[],
  oldPods: readonly OldPod[],
  mostPods: number,
): Steps<Stall | undefined> {
  const { simulation } = preemptor;
  // The controller deletes at once the pods of nodes that it no longer selects.
  const wanted = new Set<NodeInfo | undefined>(targets);
  const inTheWay = oldPods.filter(({ node }) => wanted.has(node));
  if (inTheWay.length > 0 && targets.length >= mostPods) return { updated: 0, candidates: [] };
  const oldOn = groupBy(inTheWay, ({ node }) => node);
  const countOld = (node: NodeInfo, pods: number): void => {
    for (const { group } of oldOn.get(node) ?? []) simulation.count(group, node, pods);
  };
  for (const node of targets) countOld(node, 1);
  const stuck = yield* placeUntilStuck(targets, (node) => {
    if (!preemptor.place([node])) return false;
    countOld(node, -1);
    return true;
  });
  if (stuck.length === 0) return undefined;
  return { updated: targets.length - stuck.length, candidates: yield* simulation.survey(stuck) };
}
