import path from 'node:path';
import { foldersUp, isInside } from '../../io/files';
import { stage, type Staged } from '../../io/scratch';
import { runTool, ToolError } from '../../io/tool';
import { parseManifest } from '../../manifest/parse';
import { documentTexts } from '../../yaml/split';
import type { RenderOptions } from '../options';
import { digestOfFile, ToolMemory } from '../tool-memory';
import type { Overlay } from './overlay';
import { isUnwanted } from './parts';

/** The loader has bounded every path, and only the files that they name are in the copy. */
const BUILD = ['--load-restrictor', 'LoadRestrictionsNone'];

/** Runs `kustomize build`, or else `kubectl kustomize`, on copies of an overlay. */
export class Kustomize {
  private command = ['kustomize', 'build'];

  constructor(
    private readonly options: RenderOptions,
    readonly memory = options.memory ?? new ToolMemory(),
  ) {}

  async build(
    overlay: Overlay,
    files: ReadonlyMap<string, Staged>,
    scratch: string,
    signal?: AbortSignal,
  ): Promise<unknown[]> {
    const { root, alsoKinds, resources, patches, data } = overlay;
    const manifests = new Set(
      [...resources, ...patches].flatMap((each) => ('file' in each ? each.file : [])),
    );
    const digests = [...files].map(([name, content]) => [
      name,
      digestOfFile(content, manifests.has(name) && !data.has(name)),
    ]);
    const output = await this.memory.outputFor(['kustomize', root.folder, digests], () =>
      this.run(overlay, files, scratch, signal),
    );
    return documentTexts(output)
      .filter((text) => !isUnwanted(text, this.options.kinds, alsoKinds))
      .flatMap((text) => parseManifest('', text).objects.map(({ value }) => value));
  }

  private async run(
    { root }: Overlay,
    files: ReadonlyMap<string, Staged>,
    scratch: string,
    signal?: AbortSignal,
  ): Promise<string> {
    const names = [...files.keys()];
    const top =
      [...foldersUp(root.folder)].find((each) => names.every((name) => isInside(each, name))) ??
      path.parse(root.folder).root;
    await stage(
      scratch,
      [...files].map(([name, content]) => [path.relative(top, name), content]),
    );
    const folder = path.join(scratch, path.relative(top, root.folder));
    const run = ([command = '', ...args]: string[]) =>
      runTool(command, [...args, ...BUILD, folder], {
        cwd: scratch,
        pinnedIn: path.dirname(root.top.file),
        signal,
        timeoutMs: this.options.timeoutMs,
        env: { KUSTOMIZE_PLUGIN_HOME: path.join(scratch, '.no-plugins') },
      });
    return run(this.command).catch((error: unknown) => {
      if (!(error instanceof ToolError) || error.reason !== 'missing') throw error;
      this.command = ['kubectl', 'kustomize'];
      return run(this.command);
    });
  }
}
