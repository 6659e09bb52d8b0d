import type { ClusterView } from '../cluster/view';
import type { FieldPath, Workload } from '../cluster/workload';
import type { WorkloadReading } from '../manifest/reading';
import type { DuplicateKey, FieldPart, Proposal } from '../manifest/source';
import type { Judgement } from '../scheduler/judgement';

export type Severity = 'error' | 'warning' | 'info';

/** A field, by its path from the top of the workload's object. */
export interface Place {
  path: FieldPath;
  part?: FieldPart;
}

export interface ObjectName {
  kind: string;
  name: string;
}

/** A finding before it has a position in a file. */
export interface Fault extends Place {
  severity: Severity;
  message: string;
  /** Tells this fault from the rule's others, and stays the same while it lasts. The default is its path. */
  cause?: string;
  related?: (Place & { message: string })[];
  /** The field to blame instead, if that object is among the same files. */
  elsewhere?: Place & ObjectName & { proposals?: () => Proposal[] };
  /** It is one of the causes that keep the pod from being admitted or off its nearest nodes, so its first proposal is also tried together with theirs. */
  blocking?: boolean;
  /** Best first. Called only when someone asks for fixes. */
  proposals?: () => Proposal[];
}

/** What can be known without a cluster. */
export interface ManifestContext {
  reading: WorkloadReading;
  workload: Workload;
  duplicateKeys: readonly DuplicateKey[];
  /** The object's path for a path in the pod: `inPod('spec', 'tolerations')`. */
  inPod: (...podPath: FieldPath) => FieldPath;
}

export interface ClusterContext extends ManifestContext {
  view: ClusterView;
  judgement: Judgement;
  /** The namespace is not written in the manifest, so a message that rests on it must name it. */
  namespaceAssumed: boolean;
}

/** One file in this folder, named after its id, as are its test fixtures and its page in `docs/rules`. */
export interface Rule {
  id: string;
  /** One sentence. */
  summary: string;
  /** Its findings hold in any namespace, so they stand when the namespace is templated. */
  anyNamespace?: boolean;
  /** Runs for every workload. */
  checkManifest?(context: ManifestContext | ClusterContext): Iterable<Fault>;
  /** Runs when there is a cluster. */
  checkPlacement?(context: ClusterContext): Iterable<Fault>;
}
