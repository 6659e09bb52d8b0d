// Renders the units that need a tool. A base may have dozens of overlays, which take turns.
import path from 'node:path';
import type { Target } from '../features/report';
import { Downloads } from '../io/downloads/downloads';
import { messageOf } from '../io/input-error';
import type { Remote } from '../model/remote';
import { rendererFor, sourceOf } from '../sources';
import type { RenderOptions, UnitRenderer } from '../sources/options';
import type { Project } from '../sources/project/project';
import { renderFailed } from '../sources/texts';
import { ToolMemory } from '../sources/tool-memory';
import type { Unit } from '../sources/unit';
import type { Rendering } from '../yaml/source';
import { rememberingRenderer } from './remembering-renderer';
import { takingTurns, type InTurn } from './turns';

export interface RenderedUnit {
  rendering: Rendering;
  renderer: UnitRenderer;
}

export interface RenderControl {
  signal?: AbortSignal;
  /** Called when its turn has come. */
  onStart?: () => void;
}

/** What the person has allowed or forbidden. No file of a repository has a say in it. */
export interface ToolPolicy extends Pick<RenderOptions, 'confine' | 'runHelmfile'> {
  /** Given only if what is missing is to be downloaded. It is told of each download as it starts. */
  onDownload?: (remote: Remote) => void;
}

/** False for a unit that is one text, which is judged as it stands. */
export const needsTool = (unit: Unit): boolean => sourceOf(unit).parse === undefined;

export function failedRender({ file }: Unit, error: unknown): RenderedUnit {
  const finding = renderFailed(messageOf(error), { file, start: 0, end: 0 }, 'warning');
  const rendering = { objects: [], findings: [finding], textOf: () => '' };
  const renderer = { render: async () => rendering, dependsOn: (other: string) => other === file };
  return { rendering, renderer };
}

/** Fetches one thing that `file` needs into the cache. Resolves to why it could not, if so. */
export async function download(
  remote: Remote,
  file: string,
  signal: AbortSignal,
): Promise<string | undefined> {
  const lookup = await new Downloads().fetch(remote, { pinnedIn: path.dirname(file), signal });
  return 'missing' in lookup ? lookup.failure : undefined;
}

export class Tools {
  readonly memory = new ToolMemory();
  private readonly inTurn: InTurn;
  /** A fix in a base is tried on all its overlays at once. */
  private readonly runInTurn: InTurn;
  private readonly downloads = new Downloads();

  constructor(
    private readonly project: Project,
    rendersAtOnce: number,
    private readonly closing: AbortSignal,
    private readonly policy: () => ToolPolicy | Promise<ToolPolicy> = () => ({}),
  ) {
    this.inTurn = takingTurns(rendersAtOnce);
    this.runInTurn = takingTurns(rendersAtOnce);
  }

  render(
    unit: Unit,
    target: Target,
    trusted: boolean,
    { signal, onStart }: RenderControl = {},
  ): Promise<RenderedUnit> {
    return this.inTurn(async () => {
      signal?.throwIfAborted();
      onStart?.();
      const { cluster, kinds, namespace = target.contextNamespace } = target;
      const { confine, runHelmfile, onDownload } = await this.policy();
      const tool = await rendererFor(unit, {
        files: this.project.files,
        project: this.project,
        memory: this.memory,
        trusted,
        namespace,
        cluster,
        kinds,
        roots: this.project.roots,
        confine,
        runHelmfile: trusted && runHelmfile,
        findRemote: async (remote, cancelled) => {
          if (!trusted || !onDownload) return this.downloads.find(remote);
          const options = { pinnedIn: path.dirname(unit.file), onStart: onDownload };
          return this.downloads.fetch(remote, { ...options, signal: cancelled ?? this.closing });
        },
      });
      const remembering = rememberingRenderer({
        render: (edits, cancelled) =>
          this.runInTurn(() => {
            cancelled?.throwIfAborted();
            return tool.render(edits, cancelled ?? this.closing);
          }),
      });
      const renderer: UnitRenderer = { ...remembering, dependsOn: (file) => tool.dependsOn(file) };
      return { rendering: await renderer.render([], signal), renderer };
    });
  }
}
