import type { NodeInfo } from '../cluster/nodes';
import { endsStep, type Steps } from '../model/steps';
import type { Workload } from '../model/workload';
import type { Candidate } from './candidate';
import type { OwnPod } from './own-pods';
import type { Preemptor } from './preemption';
import type { Simulation } from './simulation';
import type { StuckPod } from './stateful-update';

/** Where an update stops because of the old pods. */
export interface Stall {
  /** How many new pods run by then. */
  updated: number;
  /** How the nodes fail the next. None means that a quota refuses it. */
  candidates: readonly Candidate[];
  /** For a StatefulSet: the pod that is then down. */
  pod?: string;
}

export interface Rollout {
  outcome: 'completes' | 'stalls';
  maxSurge: number;
  maxUnavailable: number;
  stall?: Stall;
  waitsFor?: StuckPod;
}

export function resolveAmount(
  value: number | string,
  replicas: number,
  round: (value: number) => number,
): number {
  return typeof value === 'number'
    ? value
    : round((Number.parseInt(value, 10) * replicas) / 100) || 0;
}

/** The Deployment controller rounds a surge up and unavailability down, and never lets both be zero. */
export function rolloutLimits({
  strategy,
  replicas,
}: Workload): Pick<Rollout, 'maxSurge' | 'maxUnavailable'> {
  if (strategy?.type === 'Recreate') return { maxSurge: 0, maxUnavailable: replicas };
  const maxSurge = resolveAmount(strategy?.rollingUpdate?.maxSurge ?? '25%', replicas, Math.ceil);
  const maxUnavailable = resolveAmount(
    strategy?.rollingUpdate?.maxUnavailable ?? '25%',
    replicas,
    Math.floor,
  );
  return {
    maxSurge,
    maxUnavailable: Math.min(replicas, maxSurge + maxUnavailable === 0 ? 1 : maxUnavailable),
  };
}

export type OldPod = Pick<OwnPod, 'group' | 'node'>;

/** Puts the old pods that run into the simulation. The last of the list is the first to stop. */
function startOldPods(
  simulation: Simulation,
  usable: readonly NodeInfo[],
  oldPods: readonly OldPod[],
): Required<OldPod>[] {
  const running = oldPods.flatMap(({ group, node }) => (node ? [{ group, node }] : []));
  for (const { group, node } of running) simulation.count(group, node, 1);
  // Which old pod goes first is not ours to know, so assume the kindest order: those in the way.
  const wanted = new Set(usable);
  const inTheWay = running.filter(({ node }) => wanted.has(node));
  return [...running.filter(({ node }) => !wanted.has(node)), ...inTheWay];
}

/**
 * Plays the Deployment controller on a simulation that holds no pod of the workload.
 * `mostPods` is what quotas allow of old and new pods together.
 */
export function* simulateRollout(
  preemptor: Preemptor,
  usable: readonly NodeInfo[],
  oldPods: readonly OldPod[],
  mostPods: number,
): Steps<Stall | undefined> {
  const { simulation } = preemptor;
  const { replicas } = simulation.workload;
  const limits = rolloutLimits(simulation.workload);
  const old = startOldPods(simulation, usable, oldPods);
  const keepOld = (count: number): void => {
    for (const { group, node } of old.splice(Math.max(0, count))) simulation.count(group, node, -1);
  };

  // A change of replicas reaches the old ReplicaSet before the update starts.
  keepOld(replicas);
  const oldGroup = old[0]?.group;
  const scaledUp = Math.min(mostPods, old.length + replicas - oldPods.length);
  while (oldGroup && old.length < scaledUp) {
    const node = simulation.place(usable, oldGroup);
    if (!node) break;
    old.push({ group: oldGroup, node });
    if (endsStep(old.length)) yield;
  }

  const mostAtOnce = Math.min(replicas + limits.maxSurge, mostPods);
  let updated = 0;
  for (;;) {
    const before = { updated, old: old.length };
    const wanted = Math.min(replicas, mostAtOnce - old.length);
    while (updated < wanted && simulation.place(usable)) {
      updated += 1;
      if (endsStep(updated)) yield;
    }
    keepOld(replicas - limits.maxUnavailable - updated);
    if (updated > before.updated || old.length < before.old) continue;
    // Old pods stop while the scheduler looks for victims, so only evictions that must be are counted.
    if (updated >= wanted || !preemptor.placeByEviction(usable)) break;
    updated += 1;
    yield;
  }
  // With every old pod gone, what is left over is no fault of the strategy.
  if (old.length === 0) return undefined;
  const isStoppedByQuota = updated + old.length >= mostPods;
  const candidates = isStoppedByQuota ? [] : yield* simulation.survey();
  return { updated, candidates };
}
