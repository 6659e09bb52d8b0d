// Hovers on the workload as a whole, and on its replicas.
import type { ClusterContext } from '../../../rules/rule';
import { inNamespace, plural, poolName, sentences } from '../../../rules/wording';
import type { Assessment } from '../../judge-workload';
import { standingsOf } from '../shared/standings';
import { code, prose, type Blocks } from './markdown';
import { nodeList, onDemandList } from './node-list';

export function describeWorkload({ kind, name, headline, verdict, schedulerMessage }: Assessment, context: ClusterContext): Blocks {
  const { nodes, pools } = standingsOf(context);
  const { doubts, skipped } = context.judgement;
  const unread = [...new Set(skipped.map((each) => each.kind))];
  return [
    `**${prose(headline)}**: ${prose(kind)} ${code(name)} in ${prose(inNamespace(context))}.`,
    verdict === 'rejected' && nodes.length > 0 && 'Once it is accepted:',
    ...doubts.slice(0, 2).map(({ message }) => prose(message)),
    unread.length > 0 && `Not read from the cluster, and so not checked: ${unread.join(', ')}.`,
    nodes.length === 0 && 'The cluster has no nodes.',
    ...nodeList(nodes, context),
    ...onDemandList(pools, context),
    schedulerMessage && verdict === 'pending' && `The scheduler would say: ${code(schedulerMessage)}`,
  ];
}

export function describeReplicas(context: ClusterContext): Blocks {
  const { replicas: { wanted, placed }, leftOver, supplier, quotaLimit, rollout } = context.judgement;
  const { nodes, pools } = standingsOf(context);
  const isShort = placed < wanted;
  return [
    sentences(
      `**${placed} of ${plural(wanted, 'replica')}** ${placed === 1 ? 'gets' : 'get'} an existing node.`,
      isShort && supplier && `${prose(poolName(supplier.pool))} would supply nodes for ${placed > 0 ? 'the rest' : wanted > 1 ? 'them' : 'it'}.`,
      quotaLimit && `A ResourceQuota lets only ${quotaLimit.room} be created.`,
      rollout && `An update from the running pods ${rollout.outcome}.`,
    ),
    isShort && leftOver && `With ${placed === 1 ? 'that one' : 'those'} placed, the next finds:`,
    ...nodeList(isShort && leftOver ? leftOver : nodes, context),
    ...onDemandList(pools, context),
  ];
}
