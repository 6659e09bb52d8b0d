// Phrases that rules, hovers and reports share.
import type { NodeInfo } from '../cluster/nodes';
import { HOSTNAME_LABEL } from '../model/well-known-labels';
import { capitalise, listOf, plural } from '../model/words';
import { nodesOf, type Candidate } from '../scheduler/candidate';
import type { Pool } from '../scheduler/supply';
import { nameOfPool, poolLabelsOf } from './by-pool';
import type { ClusterContext, ManifestContext } from './context';

/** Clouds give nodes names that nobody reads, and that say less than the pool's. */
const LONGEST_NODE_NAME = 32;
const MOST_POOLS_NAMED = 2;

/** `pool a`, `pools a and b` or `5 pools`, if every node is in one. */
function poolsOf(nodes: readonly NodeInfo[]): string | undefined {
  if (nodes.some(({ pool }) => !pool)) return undefined;
  const names = [...new Set([...poolLabelsOf(nodes)].map(nameOfPool))];
  if (names.length > MOST_POOLS_NAMED) return plural(names.length, 'pool');
  return `${names.length > 1 ? 'pools' : 'pool'} ${listOf(names)}`;
}

/** `node a`, or `12 nodes in pool general`. Names stand in for a pool only where there is none. */
export function nodeNames(nodes: readonly NodeInfo[]): string {
  const [first, second] = nodes;
  if (!first) return 'no node';
  const pools = poolsOf(nodes);
  const isShort = ({ name }: NodeInfo): boolean => name.length <= LONGEST_NODE_NAME;
  if (!second && (isShort(first) || !pools)) return `node ${first.name}`;
  const count = plural(nodes.length, 'node');
  if (pools) return `${count} in ${pools}`;
  const isShortPair = second && nodes.length === 2 && nodes.every(isShort);
  return isShortPair ? `nodes ${first.name} and ${second.name}` : count;
}

export const poolName = ({ kind, name }: Pool): string => `${kind} ${name}`;

export const nameOf = ({ nodes, pool }: Candidate): string =>
  pool ? poolName(pool) : nodeNames(nodes);

export function nameOfAll(candidates: readonly Candidate[]): string {
  const nodes = nodesOf(candidates);
  const pools = candidates.flatMap(({ pool }) => (pool ? poolName(pool) : []));
  return listOf([...(nodes.length > 0 ? [nodeNames(nodes)] : []), ...pools], 2);
}

/** For the start of a sentence. */
export const subjectOf = (candidate: Candidate): string => capitalise(nameOf(candidate));

/** The form of a verb that agrees with `nameOf(candidate)`. */
export const verb = ({ nodes }: Pick<Candidate, 'nodes'>, one: string, many: string): string =>
  nodes.length > 1 ? many : one;

/** An object with several pod templates says which one is meant. */
export const thisPod = ({ workload: { role }, reading }: ManifestContext): string =>
  role && !reading.fragment ? `the ${role} pod` : 'this pod';

/** `3 replicas`, or `3 worker replicas`. */
export const replicaCount = (count: number, { workload: { role } }: ManifestContext): string =>
  plural(count, role ? `${role} replica` : 'replica');

/** Opens a finding about a pod that admission does not let through. */
export const refusesPod = (context: ManifestContext): string =>
  `Kubernetes refuses to create ${thisPod(context)}`;

/** What the nodes that share a value of the topology key are called. */
export const domainName = (topologyKey: string): string =>
  topologyKey === HOSTNAME_LABEL
    ? 'node'
    : (/kubernetes\.io\/(zone|region)$/.exec(topologyKey)?.[1] ?? `value of ${topologyKey}`);

/** `namespace shop`, saying so when the manifest does not name it. */
export const inNamespace = ({ view, namespaceAssumed }: ClusterContext): string =>
  `namespace ${view.namespace}${namespaceAssumed ? ' (assumed)' : ''}`;
