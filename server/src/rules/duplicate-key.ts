import { isRecord } from '../cluster/projection';
import type { FieldPath } from '../cluster/workload';
import { show } from '../manifest/read/notes';
import { podTemplate, typeAt } from '../manifest/read/schema';
import type { DuplicateKey, Proposal } from '../manifest/source';
import { childOf, isAbsent, isCollection, joinValues, sameValue, sizeOf, startsWith } from '../manifest/values';
import type { Fault, ManifestContext, Rule } from './rule';

const UNRELATED = new Set<unknown>(['name', 'annotations', 'securityContext', 'activeDeadlineSeconds']);
const CONTROLLER_FIELDS = new Set<unknown>(['replicas', 'parallelism', 'strategy', 'volumeClaimTemplates']);

/** Whether `kept` says everything that `discarded` did. */
function covers(kept: unknown, discarded: unknown): boolean {
  if (isAbsent(discarded) || (isCollection(discarded) && sizeOf(discarded) === 0)) return true;
  if (Array.isArray(discarded)) return Array.isArray(kept) && discarded.every((item) => kept.some((other) => sameValue(item, other)));
  return isRecord(discarded) ? Object.entries(discarded).every(([key, item]) => covers(childOf(kept, key), item)) : sameValue(kept, discarded);
}

function bearsOnPlacement(path: FieldPath, { inPod }: ManifestContext): boolean {
  const spec = inPod('spec');
  if (startsWith(spec, path)) return true;
  if (startsWith(path, inPod('metadata', 'labels'))) return true;
  if (!startsWith(path, spec)) return path[0] === 'spec' && path.some((step) => CONTROLLER_FIELDS.has(step));
  const inSpec = path.slice(spec.length);
  return typeAt(podTemplate, ['spec', ...inSpec]) !== undefined && (inSpec[0] === 'nodeSelector' || !inSpec.some((step) => UNRELATED.has(step)));
}

/** Setting a repeated key leaves one of it. */
function proposalsFor({ path, discarded, kept }: DuplicateKey): Proposal[] {
  const keep = (title: string, value: unknown, changesIntent = true): Proposal => ({ title, edits: [{ op: 'set', path, value }], changesIntent });
  const canJoin = isCollection(discarded) && isCollection(kept) && Array.isArray(discarded) === Array.isArray(kept);
  const added = Array.isArray(discarded) ? discarded.filter((item) => !covers(kept, [item])) : discarded;
  const joined = Array.isArray(kept) ? joinValues(kept, added) : joinValues(discarded, kept);
  return [
    ...(canJoin && !sameValue(joined, kept) ? [keep(`Join both ${show(String(path.at(-1)))} into one`, joined, false)] : []),
    keep('Keep only the last, as kubectl does', kept ?? null),
    keep('Keep only the earlier one', discarded),
  ];
}

export const duplicateKey: Rule = {
  id: 'duplicate-key',
  summary: 'A key is written twice, and kubectl silently drops the constraint under the first.',
  *checkManifest(context): Iterable<Fault> {
    const reported: FieldPath[] = [];
    // The last loss of each key, and the outermost, since what is inside a dropped key is gone with it.
    for (const duplicate of context.duplicateKeys.toReversed()) {
      const { path, discarded, kept } = duplicate;
      if (covers(kept, discarded) || !bearsOnPlacement(path, context) || reported.some((other) => startsWith(path, other))) continue;
      reported.push(path);
      const name = show(String(path.at(-1)));
      const lost = isCollection(discarded) ? `everything under the earlier ${name}` : `the earlier ${name}: ${show(String(discarded as string))}`;
      const message = `${name} is written more than once. kubectl keeps only the last, and drops ${lost}.`;
      yield { path, part: 'key', severity: 'warning', message, proposals: () => proposalsFor(duplicate) };
    }
  },
};
