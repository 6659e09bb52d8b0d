import { maySuitAnotherReplica, type Failure } from '../constraints/list';
import { claimPlace } from '../diagnosis/claim-places';
import type { ClusterContext } from '../diagnosis/context';
import type { DraftFinding, FieldPlace } from '../diagnosis/draft-finding';
import { entryAt, HEADER, replicasPlace } from '../diagnosis/places';
import { requestOrigin } from '../diagnosis/request-origin';
import { domainName, nodeNames } from '../diagnosis/wording';
import { listOf, resourceName, shell } from '../model/words';
import { nodesOf } from '../scheduler/candidate';
import type { Rollout, Stall } from '../scheduler/rollout';
import type { StuckPod } from '../scheduler/stateful-update';
import type { Proposal } from '../yaml/source';
import type { Rule } from './rule';

const STRATEGY = ['spec', 'strategy'];
const ROLLING_UPDATE = ['spec', 'updateStrategy', 'rollingUpdate'];

/** What the old pods hold, and the line that makes the new ones need it. */
function heldByOldPods(
  { candidates }: Stall,
  context: ClusterContext,
): { what: string; place: FieldPlace } {
  const mayEnd = (failures: readonly Failure[]): boolean =>
    failures.every(({ lasting }) => !lasting) && maySuitAnotherReplica(failures);
  const [nearest] = candidates
    .filter(({ failures }) => mayEnd(failures))
    .sort((a, b) => a.failures.length - b.failures.length);
  const failure = (nearest ?? candidates[0])?.failures[0];
  const isDaemonSet = context.workload.controller === 'DaemonSet';
  switch (failure?.kind) {
    case undefined:
      return { what: "the old pods use up the namespace's quota", place: replicasPlace(context) };
    case 'resource':
      return {
        what: `the old pods hold the ${failure.resource === 'pods' ? 'room' : resourceName(failure.resource)} that a new one needs`,
        place: requestOrigin(failure.resource, context).place,
      };
    case 'host-port':
      return {
        what: `the old pods hold host port ${failure.port.hostPort}${isDaemonSet ? '' : ' on every node that it could use'}`,
        place: entryAt(context, failure.path),
      };
    case 'volume':
      return {
        what:
          failure.reason === 'attach-limit'
            ? "the old pods' volumes use up what the nodes can attach"
            : `an old pod holds the claim ${failure.claim.name}`,
        place: claimPlace(failure.claim, context),
      };
    case 'anti-affinity':
    case 'repelled': {
      const domain = domainName(failure.term.topologyKey);
      return {
        what: `anti-affinity keeps a new pod from the old ones, and ${isDaemonSet ? `its ${domain}` : `every ${domain} that it could use`} has one`,
        place: entryAt(context, failure.path),
      };
    }
    default:
      return {
        what: 'the old pods leave no node on which a new one may go',
        place: entryAt(context, failure?.path ?? []),
      };
  }
}

function proposalsFor(
  { maxUnavailable }: Rollout,
  { workload: { strategy, replicas } }: ClusterContext,
): Proposal[] {
  const stopFirst = (count: number): Proposal => ({
    title: `Stop ${count === 1 ? 'an old pod' : `${count} old pods`} first: maxUnavailable ${count}`,
    edits: [{ op: 'set', path: [...STRATEGY, 'rollingUpdate', 'maxUnavailable'], value: count }],
    // With no pod left running, an update is an outage.
    changesIntent: count >= replicas,
  });
  const recreate: Proposal = {
    title: 'Stop all old pods first: strategy Recreate',
    changesIntent: true,
    edits: [
      { op: 'set', path: [...STRATEGY, 'type'], value: 'Recreate' },
      ...(strategy?.rollingUpdate
        ? [{ op: 'remove' as const, path: [...STRATEGY, 'rollingUpdate'] }]
        : []),
    ],
  };
  return [stopFirst(maxUnavailable + 1), recreate];
}

type Account = Omit<DraftFinding, 'severity'>;

function ofDeployment(
  rollout: Rollout,
  stall: Stall,
  lead: string,
  context: ClusterContext,
): Account {
  const { what, place } = heldByOldPods(stall, context);
  const { strategy } = context.workload;
  const written = strategy?.rollingUpdate?.maxUnavailable;
  const limit = `maxUnavailable ${typeof written === 'number' ? 'is' : `(${written ?? '25% by default'}) comes to`} ${rollout.maxUnavailable}`;
  return {
    ...place,
    message:
      `${lead}: ${what}. ` +
      `As ${limit}, no ${rollout.maxUnavailable > 0 ? 'further ' : ''}old pod stops until a new one is ready.`,
    related: strategy && [{ path: STRATEGY, part: 'key', message: 'The update strategy.' }],
    proposals: () => proposalsFor(rollout, context),
  };
}

function ofDaemonSet(stall: Stall, lead: string, context: ClusterContext): Account {
  const { what, place } = heldByOldPods(stall, context);
  const nodes = nodesOf(stall.candidates);
  const isEverywhere = nodes.length === 0 || stall.updated === 0;
  const where = isEverywhere ? '' : `on ${nodeNames(nodes)}, `;
  const surge: FieldPlace = { path: [...ROLLING_UPDATE, 'maxSurge'], part: 'entry' };
  const count = context.workload.updateStrategy?.rollingUpdate?.maxSurge ?? 1;
  const stopFirst: Proposal = {
    title: `Stop a node's old pod first: maxSurge 0, maxUnavailable ${count}`,
    edits: [
      { op: 'set', path: surge.path, value: 0 },
      { op: 'set', path: [...ROLLING_UPDATE, 'maxUnavailable'], value: count },
    ],
    changesIntent: true,
  };
  return {
    ...surge,
    message:
      `${lead}: ${where}${what}. With maxSurge, each new pod must start beside the old one on its node. ` +
      'Set maxSurge to 0 and maxUnavailable to 1 or more, so that the old pod stops first.',
    related: [{ ...place, message: 'Both pods need this.' }],
    proposals: () => [stopFirst],
  };
}

function ofStatefulSet(stall: Stall, lead: string, context: ClusterContext): Account {
  const { what, place } = heldByOldPods(stall, context);
  return {
    ...place,
    message:
      `${lead}, and leaves ${stall.pod} down: ${what}. ` +
      'Its pods are replaced one at a time, so the others stay until that one runs. ' +
      'Free the room first, or delete the old pods yourself once this is applied.',
  };
}

function waitsBehind({ name, reason }: StuckPod, { workload, view }: ClusterContext): Account {
  const policy: FieldPlace = { path: ['spec', 'podManagementPolicy'], part: 'entry' };
  return {
    ...(workload.podManagementPolicy ? policy : HEADER),
    message:
      `An update to this StatefulSet will not start, because its pod ${name} is stuck in ${reason}. ` +
      'An ordered set replaces no pod until all are ready, not even the broken one. ' +
      `Once this is applied, run \`${shell`kubectl delete pod ${name} -n ${view.namespace}`}\`.`,
  };
}

/** A partition may hide that the template does not suit the pods which it holds back. */
function heldBack({ judgement }: ClusterContext): Account | undefined {
  const { keptPods, rollout, withoutPartition } = judgement;
  if (rollout?.outcome !== 'completes') return undefined;
  if (withoutPartition?.rollout?.outcome !== 'stalls') return undefined;
  const names = listOf(keptPods.map(({ name }) => name));
  return {
    path: [...ROLLING_UPDATE, 'partition'],
    part: 'entry',
    message:
      `The partition keeps ${names} on the old template. ` +
      'Once it is lowered to 0 the update would stall, since not every new pod gets a node. ' +
      'Set it to 0 here to see why.',
  };
}

function stalled(
  rollout: Rollout | undefined,
  lead: string,
  context: ClusterContext,
): Account | undefined {
  if (rollout?.waitsFor) return waitsBehind(rollout.waitsFor, context);
  if (!rollout?.stall) return undefined;
  const { controller } = context.workload;
  if (controller === 'DaemonSet') return ofDaemonSet(rollout.stall, lead, context);
  if (controller === 'StatefulSet') return ofStatefulSet(rollout.stall, lead, context);
  return ofDeployment(rollout, rollout.stall, lead, context);
}

export const stalledRollout: Rule = {
  id: 'stalled-rollout',
  summary: 'A rolling update can never finish, because the old pods hold what the new ones need.',
  *checkPlacement(context) {
    const { rollout, laterRollout } = context.judgement;
    const lead = `An update to this ${context.workload.controller} can never finish`;
    const now = stalled(rollout, lead, context);
    const later =
      stalled(laterRollout, 'Once this runs, its next update would never finish', context) ??
      heldBack(context);
    if (now) yield { ...now, cause: 'rollout', severity: 'warning' };
    else if (later) yield { ...later, cause: 'rollout', severity: 'info' };
  },
};
