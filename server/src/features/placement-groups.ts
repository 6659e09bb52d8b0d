// The nodes of a pool that fare alike, which the placement view shows as one row.
import type { Failure } from '../constraints/list';
import { namesAmount } from '../constraints/resources/resources';
import type { PoolOfNodes } from '../diagnosis/by-pool';
import { describeFailure, factsAbout } from '../diagnosis/candidate-facts';
import type { ClusterContext } from '../diagnosis/context';
import { reasonsOf } from '../diagnosis/standings';
import { groupBy } from '../model/collections';
import { countNodes, isSelected, nodesOf, type Candidate } from '../scheduler/candidate';
import { nameShortener } from './placement-names';
import { nodeRow, stepOf } from './placement-nodes';
import type { AlikeNodes } from './placement-report';

const MOST_GROUPS = 5;

/** How busy a node is does not matter while the pod does not ask for it. */
function tellingFailures(candidate: Candidate): readonly Failure[] {
  const lasting = candidate.failures.filter((failure) => failure.lasting);
  return isSelected(candidate) || lasting.length === 0 ? candidate.failures : lasting;
}

/** What the author aims at comes first, as in the funnel. */
function reasonsWithSteps(candidate: Candidate, context: ClusterContext): AlikeNodes['reasons'] {
  const { failures, nodes } = candidate;
  const reasons = reasonsOf(candidate, context).map((phrase) => {
    const failure = failures.find((each) => describeFailure(each, candidate, context) === phrase);
    const step = failure && stepOf(failure);
    if (failure?.kind === 'label') return { step, text: `not selected: ${phrase}`, order: 0 };
    // The amount is that of the roomiest node.
    const isAmount =
      nodes.length > 1 &&
      failure?.kind === 'resource' &&
      namesAmount(failure, factsAbout(candidate, context));
    return { step, text: isAmount ? `at most ${phrase}` : phrase, order: 1 };
  });
  return reasons.sort((a, b) => a.order - b.order).map(({ step, text }) => ({ step, text }));
}

function firstNodes(candidates: readonly Candidate[], most: number) {
  const all = candidates.flatMap(({ failures, nodes }) =>
    nodes.slice(0, most).map((node) => ({ node, failures })),
  );
  return all.slice(0, most);
}

export function groupsOf(
  pool: PoolOfNodes,
  nodesPerGroup: number,
  context: ClusterContext,
): AlikeNodes[] {
  // A node that is alone in its pool still shares much of its name with the cluster's others.
  const namesakes = pool.nodes.length > 1 ? pool.nodes : context.view.cluster.nodes;
  const shorten = nameShortener(namesakes.map(({ name }) => name));
  const group = (id: string, alike: Candidate[], reasons: AlikeNodes['reasons']): AlikeNodes => ({
    id,
    count: countNodes(alike),
    reasons,
    nodes: firstNodes(alike, Math.max(0, nodesPerGroup)).map(({ node, failures }) => ({
      ...nodeRow(node, failures, context),
      shortName: shorten(node.name),
    })),
  });
  // Worded for one and the same node, reasons differ only where the failures do.
  const yardstick = pool.nodes.slice(0, 1);
  const wordsOf = (candidate: Candidate): string =>
    reasonsOf({ failures: tellingFailures(candidate), nodes: yardstick }, context).join('\n');
  const all = [...groupBy(pool.candidates, wordsOf).values()];
  const listed = all.length > MOST_GROUPS + 1 ? all.slice(0, MOST_GROUPS) : all;
  const groups = listed.map((alike, index) => {
    const failures = alike[0] ? tellingFailures(alike[0]) : [];
    const nodes = nodesOf(alike);
    const id = `${index} ${failures.map(stepOf).join(' ')}`;
    return group(id, alike, reasonsWithSteps({ failures, nodes }, context));
  });
  const rest = all.slice(listed.length).flat();
  if (rest.length === 0) return groups;
  return [...groups, group('rest', rest, [{ text: 'various other reasons' }])];
}

export function groupOfNewNode(candidate: Candidate, context: ClusterContext): AlikeNodes {
  return { id: 'new', count: 1, reasons: reasonsWithSteps(candidate, context), nodes: [] };
}
