// What the server and the VS Code client say to each other beyond standard LSP.
import type { Location, WorkspaceEdit } from 'vscode-languageserver';
import type { PendingWorkload, WhatIfReport } from '../engine';
import type { WorkloadRequests } from './workload-protocol';

export { age, staleWarning } from './cluster-age';
export type * from './workload-protocol';

/** The `schedlint` section of `workspace/configuration`, and the shape of `initializationOptions`. */
export interface Settings {
  snapshot: string[];
  /** The request to connect. */
  context?: string;
  /** Further contexts that the targets of `.schedlint.yaml` may connect to. */
  allowedContexts: string[];
  kubeconfig?: string;
  namespace?: string;
  inlayHints: boolean;
  codeLens: boolean;
  /** Lets helmfile run, and so any program that a helmfile's templates call. */
  runHelmfile?: boolean;
  /** When false, no program is run and no cluster is contacted. */
  trusted: boolean;
}

export interface InitializationOptions extends Partial<Settings> {
  /** The client implements `COMMANDS` itself, on top of `Requests`, and takes `Notifications`. */
  clientCommands?: boolean;
}

export const COMMANDS = {
  showPlacement: 'schedlint.showPlacement',
  runOn: 'schedlint.runOn',
  explainPendingPods: 'schedlint.explainPendingPods',
  showNotChecked: 'schedlint.showNotChecked',
  saveSnapshot: 'schedlint.saveSnapshot',
  refresh: 'schedlint.refresh',
  setUp: 'schedlint.setUp',
  /** Stands for a fix, in an editor that takes code actions only as commands. */
  applyEdit: 'schedlint.applyEdit',
  /** The server's to run, whatever the client. */
  download: 'schedlint.download',
} as const;

export const FIX_ALL_KIND = 'source.fixAll.schedlint';

/** The clusters that a document is judged against or, with no `uri`, those of the first workspace folder. */
export interface Scope {
  uri?: string;
  /** Picks one of several targets. */
  target?: string;
}

export interface ClusterState {
  target?: string;
  /** The target names its own snapshots or context, so the settings do not choose its cluster. */
  ownCluster?: boolean;
  /** An `idle` cluster is chosen but not needed yet. A `stale` one has its last good state in use. */
  state: 'none' | 'idle' | 'loading' | 'ready' | 'stale' | 'failed';
  label?: string;
  live: boolean;
  nodeCount?: number;
  /** An ISO time: when a snapshot was taken, or when a `stale` live cluster last answered. */
  asOf?: string;
  problem?: string;
  /** A context that the target names and that the person has not agreed to. */
  suggestedContext?: string;
}

export interface Status {
  hasWorkloads: boolean;
  clusters: ClusterState[];
}

export interface Unchecked {
  subject: string;
  reason: string;
  location?: Location;
}

export type LocatedPendingWorkload = Omit<PendingWorkload, 'location' | 'candidates'> & {
  location?: Location;
  /** In place of `location`, when several manifests match the pods equally well. */
  candidates?: Location[];
};

export interface SavedSnapshot {
  nodeCount: number;
  /** Set when what was saved is out of date. */
  warning?: string;
}

/** All that is named happens at once, for each value of the label `each` if that is given. */
export interface WhatIfParams extends Scope {
  /** Each is a node's name or `LABEL=VALUE`. */
  without?: string[];
  each?: string;
  /** The URIs of NodePools, eksctl files or Terraform plans. */
  changes?: string[];
}

export interface WhatIfChoice {
  section: string;
  label: string;
  description: string;
  question: Omit<WhatIfParams, keyof Scope>;
}

export interface WhatIfAnswer extends WhatIfReport {
  cluster: ClusterState;
}

export interface FixedFile {
  titles: string[];
  /** Absent when there is nothing to fix. */
  edit?: WorkspaceEdit;
}

export interface RepositorySetUp {
  /** The URI of the configuration that was written. */
  uri: string;
  /** In a sentence or two. */
  summary: string;
  /** What was found, what can be judged, and the next step. */
  details: string;
}

/** Why a request has no answer, in words fit to show. */
export interface Declined {
  declined: string;
}

export interface Requests extends WorkloadRequests {
  'schedlint/status': { params: Scope; result: Status };
  'schedlint/notChecked': { params: Scope; result: Unchecked[] };
  'schedlint/contexts': {
    params: Scope;
    result: { name: string; current: boolean; namespace?: string }[] | Declined;
  };
  /** Reads again whatever is in use. */
  'schedlint/refresh': { params: Scope; result: null };
  /** Stops the reads that are under way, and their credential plugins. */
  'schedlint/cancelLoading': { params: Scope; result: null };
  'schedlint/saveSnapshot': {
    params: Scope & { file: string; pods?: boolean };
    result: SavedSnapshot | Declined;
  };
  'schedlint/pendingPods': { params: Scope; result: LocatedPendingWorkload[] | Declined };
  'schedlint/fixAll': { params: { uri: string }; result: FixedFile | Declined };
  /** `uri` is a workspace folder, by default the first. */
  'schedlint/setUp': { params: Pick<Scope, 'uri'>; result: RepositorySetUp | Declined };
  'schedlint/whatIfChoices': { params: Scope; result: WhatIfChoice[] | Declined };
  'schedlint/whatIf': { params: WhatIfParams; result: WhatIfAnswer | Declined };
}

export interface Notifications {
  /** The answers to `schedlint/status` and `schedlint/placement` may have changed. */
  'schedlint/changed': Record<string, never>;
  /** What a credential plugin wrote to stderr, such as a device code. */
  'schedlint/pluginOutput': { context: string; text: string };
}

/**
 * One line for a notification, a status bar, a lens or a pick list, where editors turn `[a](command:b)` into a link and `$(c)` into an icon.
 * Control and direction characters go too.
 */
export function inert(text: string): string {
  return text
    .replaceAll(/[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]+/gu, ' ')
    .replaceAll(/([\]$])\(/g, '$1 (')
    .trim();
}
