// What to do without when Kustomize misses an object that Schedlint could not give it.
import path from 'node:path';
import type { Staged } from '../../io/scratch';
import { groupOf } from '../../model/api-group';
import { childOf, isRecord, samePath, textAt } from '../../model/values';
import type { FieldPath } from '../../model/workload';
import { isIrrelevant } from '../documents';
import { listInAnyCase, matchesOf } from './kustomization';
import type { Kustomization, Overlay } from './overlay';
import { inlineValues, toYaml } from './parts';

const MISSED_BY_PATCH = /no matches for Id|no resource matches strategic merge patch/;
const MISSED_BY_REPLICAS = /resource with name (\S+) does not match a config/;
const MISSED_BY_GENERATOR = /cannot merge or replace/;
const MISSED_BY_REFERENCE = /nothing selected by|cannot be mapped to a field|unable to find field/;

const hasGaps = ({ kustomizations }: Overlay): boolean =>
  kustomizations.some(({ isIncomplete }) => isIncomplete);

/** A chart's objects come without the kinds that placement does not read. */
const hasRendered = ({ resources }: Overlay): boolean => resources.some(({ rendered }) => rendered);

/** Whether the complaint may be only about what is missing from the copy. */
export function isAboutGap(overlay: Overlay, complaint: string): boolean {
  const causes = [MISSED_BY_GENERATOR, MISSED_BY_REFERENCE];
  if (hasGaps(overlay)) causes.push(MISSED_BY_PATCH, MISSED_BY_REPLICAS);
  return (hasGaps(overlay) || hasRendered(overlay)) && causes.some((each) => each.test(complaint));
}

function leaveOut(places: readonly { owner: Kustomization; path: FieldPath }[]): boolean {
  const fresh = places.filter(
    ({ owner, path: at }) => !owner.leftOut.some((each) => samePath(each, at)),
  );
  for (const { owner, path: at } of fresh) owner.leftOut.push(at);
  return fresh.length > 0;
}

/** Changes the overlay so that the complaint may go away. Returns false if nothing would help. */
export function concede(overlay: Overlay, complaint: string): boolean {
  if (MISSED_BY_PATCH.test(complaint) && !overlay.isLenient) {
    overlay.isLenient = hasGaps(overlay) || hasRendered(overlay);
    return overlay.isLenient;
  }
  if (!isAboutGap(overlay, complaint)) return false;
  const itemsWhere = (pattern: string, isMeant: (value: unknown) => boolean) =>
    overlay.kustomizations.flatMap((owner) =>
      matchesOf(owner.document.value, pattern)
        .filter(([, value]) => isMeant(value))
        .map(([at]) => ({ owner, path: at.slice(0, -1) })),
    );
  const [, name] = MISSED_BY_REPLICAS.exec(complaint) ?? [];
  if (name) return leaveOut(itemsWhere('replicas.*.name', (value) => value === name));
  if (MISSED_BY_GENERATOR.test(complaint))
    return leaveOut(
      ['configMapGenerator', 'secretGenerator'].flatMap((key) =>
        itemsWhere(`${key}.*.behavior`, (value) => value !== 'create'),
      ),
    );
  // A value that is copied from a missing object is unknown, so the bases with a gap go whole.
  if (!hasGaps(overlay)) return false;
  const places = overlay.kustomizations
    .filter(({ isIncomplete }) => isIncomplete)
    .flatMap(({ listedIn }) => listedIn);
  for (const { owner } of places) owner.isIncomplete = true;
  return leaveOut(places);
}

function targetOf(patch: unknown): object {
  const exactly = (text?: string) => text?.replaceAll(/[^\w-]/g, '\\$&');
  return {
    group: groupOf(textAt(patch, 'apiVersion') ?? ''),
    kind: textAt(patch, 'kind'),
    name: exactly(textAt(patch, 'metadata', 'name')),
    namespace: exactly(textAt(patch, 'metadata', 'namespace')?.replace(/^default$/, '')),
  };
}

/** A patch with a target may match nothing, so each that may lack its object is given one. */
export function withLenientPatches(
  kustomization: unknown,
  folder: string,
  files: ReadonlyMap<string, Staged>,
  overlay: Overlay,
): unknown {
  if (!isRecord(kustomization)) return kustomization;
  const mayLackObject = (patch: unknown) =>
    hasGaps(overlay) ||
    isIrrelevant(`apiVersion: ${textAt(patch, 'apiVersion')}\nkind: ${textAt(patch, 'kind')}`, []);
  const { patchesStrategicMerge, ...rest } = kustomization;
  const entries = [patchesStrategicMerge ?? [], listInAnyCase(kustomization, 'patches')].flat();
  const patches = entries.flatMap((entry) => {
    const written =
      typeof entry === 'string' ? entry : (textAt(entry, 'path') ?? textAt(entry, 'patch'));
    if (childOf(entry, 'target') || written === undefined) return [entry];
    const inFile = files.get(path.resolve(folder, written));
    return inlineValues(typeof inFile === 'string' ? inFile : written).map((patch) => ({
      options: childOf(entry, 'options'),
      patch: toYaml([patch]),
      target: mayLackObject(patch) ? targetOf(patch) : undefined,
    }));
  });
  return { ...rest, patches };
}
