import type { NodeInfo } from '../../../cluster/nodes';
import type { ResourceRequirements } from '../../../cluster/objects';
import { formatAmount } from '../../../cluster/quantity';
import type { FieldPath } from '../../../cluster/workload';
import type { ClusterContext } from '../../../rules/rule';
import { requestOrigin } from '../../../rules/shared/request-origin';
import { mostOf, plural, roomOn, sentences } from '../../../rules/wording';
import type { Candidate } from '../../../scheduler/failure';
import { seesLoad } from '../shared/fields';
import { countNodes, standingsOf } from '../shared/standings';
import { bullets, code, prose, type Blocks } from './markdown';
import { nodeList, onDemandList } from './node-list';

const MOST_RESOURCES = 8;

const isEligible = ({ failures }: Candidate): boolean => failures.every(({ kind }) => kind === 'resource' || kind === 'unsupported');

function mostRoom(resource: string, nodes: readonly NodeInfo[], context: ClusterContext): string {
  const wanted = context.judgement.pod.requests.get(resource) ?? 0;
  const asks = `${code(resource)}: ${context.reading.fragment ? 'this' : 'the pod'} requests **${formatAmount(resource, wanted)}**.`;
  const most = mostOf(nodes, (node) => roomOn(node, resource, context));
  const roomiest = nodes.find((node) => roomOn(node, resource, context) === most);
  if (!roomiest) return asks;
  const largest = mostOf(nodes, ({ allocatable }) => allocatable.get(resource) ?? 0);
  if (largest === 0) return `${asks} None of these nodes has any.`;
  const enough = nodes.filter((node) => roomOn(node, resource, context) >= wanted).length;
  return sentences(
    asks,
    `The most room is **${formatAmount(resource, most)}**, on ${code(roomiest.name)}; ${plural(enough, 'node has', 'nodes have')} enough.`,
    enough === 0 && largest > most && `The largest has ${formatAmount(resource, largest)} when idle.`,
  );
}

/** `path` starts in `resources`. */
export function describeResources(written: ResourceRequirements, [side, one]: FieldPath, context: ClusterContext): Blocks {
  if (side !== undefined && side !== 'requests' && side !== 'limits') return [];
  const names = Object.keys(side ? (written[side] ?? {}) : { ...written.requests, ...written.limits }).filter((name) => one === undefined || name === one);
  const [first] = names;
  if (first === undefined) return [];
  const { nodes: all, pools } = standingsOf(context);
  const eligible = all.filter(isEligible);
  const { claimed } = context.judgement.supply;
  const compared = eligible.length > 0 || claimed ? eligible : all;
  const nodes = compared.flatMap((candidate) => candidate.nodes);
  const lines = names.slice(0, MOST_RESOURCES).map((name) => mostRoom(name, nodes, context));
  const among = eligible.length > 0 ? `the ${plural(countNodes(eligible), 'node')} that the pod's other constraints allow` : 'all nodes, since its other constraints allow none';
  return [
    lines.length > 1 ? bullets(lines) : lines[0],
    sentences(
      side === 'limits' && names.some((name) => written.requests?.[name] !== undefined) && 'The scheduler counts requests, not limits.',
      names.length === 1 && prose(requestOrigin(first, context).note),
      nodes.length > 0 && `Room is compared on ${among}.`,
      nodes.length > 0 && !seesLoad(context.view.cluster) && 'No pods were read, so what they hold is not counted.',
    ),
    ...nodeList(eligible, context),
    ...onDemandList(claimed ? pools : pools.filter(isEligible), context),
  ];
}
