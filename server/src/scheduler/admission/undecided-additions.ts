// When it is not known whether admission adds something, a verdict holds only if it is the same either way.
import type { ClusterView } from '../../cluster/view';
import type { Unknown } from '../../constraints/unknown';
import { amountsOf } from '../../model/requests';
import type { Steps } from '../../model/steps';
import { formatToleration } from '../../model/taints';
import { amountOf, listOf } from '../../model/words';
import type { PodAdditions } from '../../model/pod-additions';
import type { Judgement } from '../judgement';

/** What the running pods have and the manifest lacks, for a reason that cannot be told. */
export interface Undecided extends PodAdditions {
  /** Why the pod may not be created at all. */
  doubts?: readonly Unknown[];
}

const allRun = ({ verdict }: Judgement): boolean => verdict === 'fits' || verdict === 'on-demand';

function describe({ tolerations = [], requests }: PodAdditions): string {
  if (tolerations.length > 0) return `tolerate ${listOf(tolerations.map(formatToleration))}`;
  const amounts = [...amountsOf(requests)].map(([resource, amount]) => amountOf(resource, amount));
  return `have a further container with ${listOf(amounts)}`;
}

function unknownAbout(additions: PodAdditions, { namespace }: ClusterView): Unknown {
  return {
    path: ['spec', additions.tolerations ? 'tolerations' : 'containers'],
    message:
      `Its running pods ${describe(additions)}, which this manifest lacks and a webhook may add. ` +
      `To settle it, take a snapshot that has the workloads too, or declare the admission of namespace ${namespace} in .schedlint.yaml.`,
  };
}

function* allowForAdditions(
  judgement: Judgement,
  { tolerations = [], requests }: PodAdditions,
  view: ClusterView,
  judgeWith: (additions: PodAdditions) => Steps<Judgement>,
): Steps<Judgement> {
  const { verdict } = judgement;
  if (verdict === 'rejected') return judgement;
  // Sidecars can only stop a pod, and tolerations can only help it.
  const matters = allRun(judgement) ? requests !== undefined : tolerations.length > 0;
  if (!matters) return judgement;
  const additions = allRun(judgement) ? { requests } : { tolerations };
  const other = yield* judgeWith(additions);
  if (allRun(judgement) && allRun(other)) return judgement;
  // What stops the pod even with the tolerations stops it either way.
  if (other.verdict === verdict) return other;
  const unknowns = [...judgement.unknowns, unknownAbout(additions, view)];
  return { ...judgement, verdict: 'unknown', outlook: 'unknown', unknowns };
}

/** `judgeWith` judges the workload again, as if admission added these too. */
export function* allowForUndecided(
  asWritten: Judgement,
  { doubts = [], ...additions }: Undecided,
  view: ClusterView,
  judgeWith: (additions: PodAdditions) => Steps<Judgement>,
): Steps<Judgement> {
  const judgement = yield* allowForAdditions(asWritten, additions, view, judgeWith);
  // A pod that finds no node does not run whether or not it is created.
  if (doubts.length === 0 || !(allRun(judgement) || judgement.verdict === 'unknown'))
    return judgement;
  const unknowns = [...judgement.unknowns, ...doubts];
  return { ...judgement, verdict: 'unknown', outlook: 'unknown', unknowns };
}
