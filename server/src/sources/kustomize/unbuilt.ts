import type { CustomKind } from '../../manifest/reading';
import { childOf, textAt } from '../../model/values';
import type { SourcedObject } from '../../yaml/source';
import { asFragment, baseName } from '../plain/fragments';
import type { Texts } from '../texts';
import { listInAnyCase } from './kustomization';
import type { Overlay } from './overlay';
import { OverlayTrace, type Part } from './trace';

/** Fields of a kustomization that may change any of its objects in a way that placement reads. */
const SWEEPING = [
  'namespace',
  'replicas',
  'replacements',
  'transformers',
  'commonLabels',
  'labels',
  'vars',
];

const fragment = (document: SourcedObject) => asFragment(document, baseName(document.span.file));

/** The overlay's own patches whose objects are in what was left out. */
export const unappliedPatches = (parts: readonly Part[]): SourcedObject[] =>
  parts
    .filter(({ type, isOwn, uses }) => type === 'strategic' && isOwn && uses === 0)
    .map(({ document }) => fragment(document));

/**
 * What can be checked of an overlay that does not build: the selectors in its own patches, and the resources that no patch can touch.
 * Those are judged whole only if no kustomization changes them either.
 */
export function unbuilt(
  overlay: Overlay,
  texts: Texts,
  kinds: readonly CustomKind[] | undefined,
): SourcedObject[] {
  const { parts } = new OverlayTrace(overlay, texts, kinds);
  const settings = overlay.kustomizations.map(({ document }) => document.value);
  const targets = settings
    .flatMap((value) => [
      ...listInAnyCase(value, 'patches'),
      ...listInAnyCase(value, 'patchesJson6902'),
    ])
    .flatMap((patch) => childOf(patch, 'target') ?? []);
  const strategic = parts.filter(({ type }) => type === 'strategic');
  const isPatched = (value: unknown) =>
    targets.some(
      (target) => (textAt(target, 'kind') ?? textAt(value, 'kind')) === textAt(value, 'kind'),
    ) ||
    strategic.some(({ document }) =>
      textAt(document.value, 'metadata', 'name')?.includes(textAt(value, 'metadata', 'name') ?? ''),
    );
  const isUnchanged =
    overlay.obstacles.length === 0 &&
    !settings.some((value) => SWEEPING.some((key) => childOf(value, key) !== undefined));
  return [
    ...parts
      .filter(({ type, document }) => type === 'resource' && !isPatched(document.value))
      .map(({ document, isOwn }) => {
        const guarded: SourcedObject = {
          value: document.value,
          span: document.span,
          duplicateKeys: document.duplicateKeys,
          locate: (path, part) => document.locate(path, part),
          doubtAbout: (path) => document.doubtAbout?.(path),
          edit: (edits) => (isOwn ? document.edit(edits) : []),
        };
        return isUnchanged ? guarded : fragment(guarded);
      }),
    ...unappliedPatches(parts),
  ];
}
