// What an overlay or a folder is made of, as far as its files tell without a build.
import path from 'node:path';
import { isManifestName } from '../../io/files';
import { textAt, valueAt } from '../../model/values';
import type { SourcedObject } from '../../yaml/source';
import { Bounds } from '../bounds';
import { listInAnyCase, referencesOf, type Reference } from '../kustomize/kustomization';
import { KUSTOMIZATION_NAMES } from '../kustomize/unit';
import type { Project } from '../project/project';
import { documentsIn } from './documents';

export interface AppliedFile {
  file: string;
  /** The kustomizations that lead to it, outermost first. */
  through: readonly string[];
}

interface PatchTarget {
  /** The file that has the patch's text. */
  file: string;
  kind?: string;
  name?: string;
}

/** An item of a kustomization's `configMapGenerator`. */
export interface ConfigMapGenerator {
  file: string;
  name: string;
  position: number;
}

/** A base that is reached in more ways than this is part of a loop. */
const MOST_VISITS = 50;

export function generatorsIn({ value, span }: SourcedObject): ConfigMapGenerator[] {
  return listInAnyCase(value, 'configMapGenerator').map((item, position) => ({
    file: span.file,
    name: textAt(item, 'name') ?? '',
    position,
  }));
}

export class Contents {
  /** Every file that goes into it. */
  readonly files = new Set<string>();
  readonly resources: AppliedFile[] = [];
  /** In the order in which they take effect. */
  readonly generators: ConfigMapGenerator[] = [];
  readonly patches: PatchTarget[] = [];
  private readonly visits = new Map<string, number>();
  private bounds: Bounds | undefined;

  constructor(private readonly project: Project) {}

  /** A manifest, a kustomization file, or a folder that has one. */
  add(written: string, through: readonly string[] = []): this {
    this.bounds ??= new Bounds(path.dirname(written), this.project);
    const isFile = isManifestName(written);
    const target = isFile ? written : this.bounds.resolve(written);
    const file = (!isFile && this.project.files.find(target, KUSTOMIZATION_NAMES)) || target;
    this.files.add(file);
    if (KUSTOMIZATION_NAMES.includes(path.basename(file))) this.addKustomization(file, through);
    else this.resources.push({ file, through });
    return this;
  }

  /** The files with a patch that may be meant for this object. A name in a target is a pattern. */
  patching(kind: string, name: string): string[] {
    const mayMatch = (wanted: string | undefined, own: string): boolean =>
      wanted === undefined || wanted === own || /[*|[(]/.test(wanted);
    return this.patches
      .filter((patch) => mayMatch(patch.kind, kind) && mayMatch(patch.name, name))
      .map(({ file }) => file);
  }

  private addKustomization(file: string, through: readonly string[]): void {
    const visits = this.visits.get(file) ?? 0;
    this.visits.set(file, visits + 1);
    const [document] = documentsIn(this.project, file);
    if (!document || through.includes(file) || visits > MOST_VISITS) return;
    for (const reference of referencesOf(path.dirname(file), document.value)) {
      if (reference.role === 'resource') this.add(reference.target, [...through, file]);
      else if (!reference.inline) this.files.add(reference.target);
      if (reference.role === 'patch') this.addPatch(document, reference);
    }
    this.generators.push(...generatorsIn(document));
  }

  private addPatch({ value, span }: SourcedObject, reference: Reference): void {
    const file = reference.inline ? span.file : reference.target;
    const target = valueAt(value, [...reference.path.slice(0, 2), 'target']);
    if (target) {
      this.patches.push({ file, kind: textAt(target, 'kind'), name: textAt(target, 'name') });
      return;
    }
    const patches = reference.inline ?? documentsIn(this.project, file).map((each) => each.value);
    for (const patch of patches)
      this.patches.push({
        file,
        kind: textAt(patch, 'kind'),
        name: textAt(patch, 'metadata', 'name'),
      });
  }
}
