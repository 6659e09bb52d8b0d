import type { Cluster } from '../../cluster/cluster';
import { plainRenderer } from '../../manifest/parse';
import type { CustomKind } from '../../manifest/reading';
import type { Renderer } from '../../manifest/source';
import type { Files } from '../project/files';
import { fragmentRenderer } from './fragments';
import type { Unit } from './unit';

export interface RenderOptions {
  files: Files;
  /** Whether helm and kustomize may run. Without them, what can be checked alone still is. */
  trusted: boolean;
  /** What helm is told about the place where the chart will be installed. */
  namespace?: string;
  cluster?: Cluster;
  kinds?: readonly CustomKind[];
  /** For one run of a tool. */
  timeoutMs?: number;
}

export interface UnitRenderer extends Renderer {
  /** Whether a change to this file may change the result. Complete once `render` has finished. */
  dependsOn(file: string): boolean;
}

/** It reads each file once, so make a new one when a text changes. `render` rejects only when it is cancelled. */
export async function rendererFor(unit: Unit, options: RenderOptions): Promise<UnitRenderer> {
  const text = await options.files.read(unit.file);
  const renderer = unit.type === 'plain' ? plainRenderer(unit.file, text) : fragmentRenderer(unit.file, text);
  return { render: (edits, signal) => renderer.render(edits, signal), dependsOn: (file) => file === unit.file };
}
