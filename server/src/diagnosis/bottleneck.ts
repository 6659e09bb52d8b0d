// What runs out when some pods get a node and the rest do not.
import type { NodeInfo } from '../cluster/nodes';
import type { PoolFailure } from '../constraints/beyond-nodes';
import { isSameConstraint } from '../constraints/failure';
import { maySuitAnotherReplica, type Failure } from '../constraints/list';
import { resourceName } from '../model/words';
import { nodesOf, type Candidate } from '../scheduler/candidate';
import { domainName, poolName } from './wording';

export interface Bottleneck {
  /** What keeps it off the nearest nodes that would take it but for other pods. */
  failure?: Failure;
  /** The existing nodes that it is kept off in that way. */
  nodes: NodeInfo[];
  /** A pool that would take it but for its own limits or state. */
  pool?: { name: string; failure: PoolFailure };
}

/** `candidates` are those of the first pod that is left over. The nodes that `tookOne` at first tell most. */
export function bottleneckOf(
  candidates: readonly Candidate[],
  tookOne: readonly NodeInfo[],
): Bottleneck {
  const usedUp = new Set(tookOne);
  const rankOf = ({ nodes }: Candidate): number => (nodes.some((node) => usedUp.has(node)) ? 0 : 1);
  const nearestFirst = (a: Candidate, b: Candidate): number =>
    rankOf(a) - rankOf(b) ||
    a.failures.length - b.failures.length ||
    b.nodes.length - a.nodes.length;
  const usable = candidates.filter(
    ({ pool, failures }) => !pool && maySuitAnotherReplica(failures),
  );
  // Nodes that its volume is out of reach of count only if no node is merely full.
  const full = usable.filter(({ failures }) => failures.every(({ lasting }) => !lasting));
  const existing = (full.length > 0 ? full : usable).sort(nearestFirst);
  const [pool] = candidates.flatMap((candidate) => {
    const [failure, ...others] = candidate.failures;
    if (!candidate.pool || failure?.kind !== 'pool' || others.length > 0) return [];
    return { name: poolName(candidate.pool), failure };
  });
  const ofNewNodes = candidates.find(
    (each) => each.pool && each.failures.length > 0 && maySuitAnotherReplica(each.failures),
  );
  const failure = (existing[0] ?? ofNewNodes)?.failures[0];
  const failsAlike = ({ failures }: Candidate): boolean =>
    failures.some(({ constraint }) => failure && isSameConstraint(constraint, failure.constraint));
  return { nodes: nodesOf(existing.filter(failsAlike)), failure, pool };
}

/** A clause in which `it` is the workload. */
export function describeBottleneck(failure: Failure | undefined): string {
  const nodes = 'the nodes that it can use';
  switch (failure?.kind) {
    case 'resource':
      return `${nodes} run out of ${failure.resource === 'pods' ? 'pod slots' : resourceName(failure.resource)}`;
    case 'host-port':
      return `host port ${failure.port.hostPort} is taken on all ${nodes}`;
    case 'volume':
      return failure.reason === 'in-use'
        ? `only one pod can use the claim ${failure.claim.name}`
        : `${nodes} run out of volumes`;
    case 'anti-affinity':
    case 'repelled':
      return `anti-affinity leaves it no other ${domainName(failure.term.topologyKey)}`;
    case 'spread':
      return `its spread over ${failure.spread.topologyKey} allows no more`;
    case 'pod-affinity':
      return 'its pod affinity leaves it no node with room';
    default:
      return 'no other node can take it';
  }
}
