import type { Cluster } from '../cluster/cluster';
import type { CustomKind } from '../manifest/reading';
import type { Renderer } from '../yaml/source';
import type { RemoteLookup } from '../io/downloads/downloads';
import type { Files } from '../io/files';
import type { Remote } from '../model/remote';
import type { Project } from './project/project';
import type { ToolMemory } from './tool-memory';

export interface RenderOptions {
  files: Files;
  /** Whether helm and kustomize may run. Without them, what can be checked alone still is. */
  trusted: boolean;
  /** What helm is told about the place where the chart will be installed. */
  namespace?: string;
  cluster?: Cluster;
  kinds?: readonly CustomKind[];
  /** For a release, which finds what it refers to by name in the repository. */
  project?: Project;
  /** Without it, each render starts afresh. */
  memory?: ToolMemory;
  /** The workspace folders or the working directory. They stand in for a repository where there is none. */
  roots?: readonly string[];
  /** Whether values paths, `file://` dependencies and links must stay inside the repository. */
  confine?: boolean;
  /** Whether the person's helmfile may run, and with it whatever its templates call. */
  runHelmfile?: boolean;
  /** Looks in the cache, after a download if the person asked for those. Rejects only when it is cancelled. */
  findRemote?: (remote: Remote, signal?: AbortSignal) => Promise<RemoteLookup>;
  /** For one run of a tool. */
  timeoutMs?: number;
}

export interface UnitRenderer extends Renderer {
  /** Whether a change to this file may change the result. Complete once `render` has finished. */
  dependsOn(file: string): boolean;
}
