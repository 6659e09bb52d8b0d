// What the features work on. The engine makes it, and gives the fronts plain copies.
import type { Cluster } from '../cluster/cluster';
import type { Declared } from '../cluster/view';
import type { ClusterContext, ManifestContext } from '../diagnosis/context';
import type { DraftFinding, Severity } from '../diagnosis/draft-finding';
import type { CustomKind } from '../manifest/reading';
import type { AdditionsByNamespace } from '../model/pod-additions';
import type { WorkloadId } from '../model/workload-id';
import type { Verdict } from '../scheduler/judgement';
import type { Location, Rendering, SourcedObject, TextEdit, TextProposal } from '../yaml/source';

/** What files are judged against. */
export interface Target {
  /** From `.schedlint.yaml`. */
  name?: string;
  /** Absent when none is chosen. */
  cluster?: Cluster;
  /** From the option, setting or target. */
  namespace?: string;
  /** From the kubeconfig context. */
  contextNamespace?: string;
  severities?: Readonly<Record<string, Severity | 'off'>>;
  kinds?: readonly CustomKind[];
  additions?: AdditionsByNamespace;
}

export interface Finding {
  rule: string;
  severity: Severity;
  message: string;
  location: Location;
  /** Of a finding about the text itself. */
  proposals?: readonly TextProposal[];
  /** Absent for a finding about the text itself. */
  origin?: {
    workload: JudgedWorkload;
    draft: DraftFinding;
    /** The object that `draft.elsewhere` names. */
    other?: SourcedObject;
  };
}

export interface Fix {
  /** Ends with the outcome, such as "(then fits 1 of 4 nodes)". */
  title: string;
  edits: TextEdit[];
  changesIntent: boolean;
  /** It makes things worse for another workload, target or overlay, which its title names. */
  harmsOthers?: boolean;
}

export interface RuleDraft {
  rule: string;
  draft: DraftFinding;
}

export interface JudgedWorkload extends WorkloadId {
  verdict: Verdict;
  /** "Fits 3 of 12 nodes", "2 of 5 replicas fit", "On demand: NodePool default". */
  headline: string;
  /** Its pods get a node and can never start there. */
  willNotStart: boolean;
  feasibleNodes: readonly { name: string }[];
  replicas: { wanted: number; placed: number };
  /** The same at the maximum of its autoscaler. */
  atMaximum?: { wanted: number; placed: number };
  /** The pods that the scheduler would evict for it, if any. */
  evicts?: { namespace: string; name: string; node: string }[];
  schedulerMessage?: string;
  rollout?: 'completes' | 'stalls';
  /** Its `kind` line. */
  location: Location;
  object: SourcedObject;
  /** With those that are suppressed or switched off. */
  drafts: readonly RuleDraft[];
  /** What the rules saw. It has a `judgement` when there is a cluster. */
  context: ManifestContext | ClusterContext;
}

export interface Report {
  target: Target;
  declarations: Declared;
  workloads: JudgedWorkload[];
  /** In file order, without those that are suppressed or switched off. */
  findings: Finding[];
  textOf(file: string): string;
  /** The same workload in a rendering of edited text. `declaresAnew` if a claim or class was edited. */
  judgeAgain(
    workload: JudgedWorkload,
    edited: Rendering,
    declaresAnew: boolean,
  ): Promise<JudgedWorkload | undefined>;
}

export const clusterContextOf = ({
  context,
}: Pick<JudgedWorkload, 'context'>): ClusterContext | undefined =>
  'judgement' in context ? context : undefined;
