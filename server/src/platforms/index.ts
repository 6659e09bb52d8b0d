import type { ClusterView } from '../cluster/view';
import type { Steps } from '../model/steps';
import { takesPod } from '../scheduler/candidate';
import { ceilingOver, type TemplateFit } from '../scheduler/new-nodes';
import type { Platforms, PreparedPod, Supply } from '../scheduler/supply';
import { nodeGroupOffering } from './cluster-autoscaler/offering';
import { awaitsFargateProfile, fargateClaim, fargateUnknowns } from './eks/fargate';
import { gkeOffering } from './gke/offering';
import { injectionFor } from './injection';
import { karpenterOffering, startupTaintKeys } from './karpenter/offering';
import { undescribedSource } from './node-sources';
import { unreadAutoscaler } from './unread-autoscalers';

function* growthFor(prepared: PreparedPod, view: ClusterView): Steps<Supply> {
  const offerings = [
    yield* karpenterOffering(prepared, view),
    yield* nodeGroupOffering(prepared, view),
    gkeOffering(prepared, view),
  ];
  const fits = offerings.flatMap((offering) => offering.fits);
  const isUnsure = (fit: TemplateFit): boolean => takesPod(fit) && fit.unknown !== undefined;
  const sure = fits.filter((fit) => !isUnsure(fit));
  const unknowns = [
    ...fargateUnknowns(prepared, view),
    ...offerings.flatMap((offering) => offering.unknowns),
  ];
  // These say least, so they speak only when nothing else does.
  const lastResort =
    unknowns.length === 0 &&
    (undescribedSource(prepared, view) ?? unreadAutoscaler(prepared, view));
  if (lastResort) unknowns.push(lastResort);
  const unknownFit = fits.find(isUnsure)?.unknown;
  return {
    pools: sure,
    claimed: false,
    awaitsClaim: awaitsFargateProfile(prepared.pod, view),
    unknowns: unknownFit ? [...unknowns, unknownFit] : unknowns,
    ceiling: ceilingOver(sure.filter(takesPod), prepared),
  };
}

/** What the cluster's platforms would add to a pod, and which nodes they would add for it. */
export const platformsFor = (view: ClusterView): Platforms => ({
  startupTaintKeys: startupTaintKeys(view),
  inject: (template) => injectionFor(template, view),
  claim: (prepared) => fargateClaim(prepared, view),
  grow: (prepared) => growthFor(prepared, view),
});
