// Files that describe a part of an object, when nothing says whose part they are.
import path from 'node:path';
import { parseManifest } from '../../manifest/parse';
import { readWorkloads } from '../../manifest/workloads';
import { isRecord } from '../../model/values';
import { Unreadable } from '../../yaml/compose';
import { parseTree } from '../../yaml/document';
import type { TextFinding } from '../../yaml/source';
import { documentTexts, splitDocuments } from '../../yaml/split';
import { lineEnd, lineStart } from '../../yaml/text';
import { isIrrelevant } from '../documents';

const PLACEMENT_BLOCK =
  /^[ \t]*(nodeSelector|tolerations|nodeAffinity|topologySpreadConstraints):|^[ \t]*resources:[\s{]*(requests|limits):[\s{]*(cpu|memory):/m;
/** A manifest or a part of one, a Compose file, a helmfile or a chart's unit test. */
const OTHER_DOCUMENT =
  /^[{\s]{0,5}"?apiVersion"?\s*:|^(spec|metadata|releases|suite):|^ +deploy:\s+resources:/m;

/** By its name or its folder's, and because no document in it is a Kubernetes object. */
export function isNamedAsValues(file: string, text: string): boolean {
  const name = `${path.basename(path.dirname(file))}/${path.basename(file)}`;
  return (
    /values/i.test(name) &&
    !(/^[{\s]{0,5}"?apiVersion"?\s*:/m.test(text) && /^[{\s]{0,5}"?metadata"?\s*:/m.test(text))
  );
}

function holdsValues(text: string): boolean {
  if (!PLACEMENT_BLOCK.test(text)) return false;
  const firstLine = /^(?!---)[^\s#].*/m.exec(text)?.[0] ?? '';
  return !firstLine.startsWith('- ') && !OTHER_DOCUMENT.test(text);
}

/** Why values that place pods cannot be read. It is no error, since they may be a template for some other tool. */
export function unreadableValuesIn(file: string, text: string): TextFinding[] {
  if (!PLACEMENT_BLOCK.test(text)) return [];
  return splitDocuments(text).flatMap(({ start, end }): TextFinding[] => {
    const tree = parseTree(text.slice(start, end));
    if (!(tree instanceof Unreadable)) return [];
    const at = Math.min(start + tree.start, text.trimEnd().length);
    const span = { file, start: lineStart(text, at), end: lineEnd(text, at) };
    const message = `These values were not checked, because they cannot be read as YAML: ${tree.message}.`;
    return [{ rule: 'not-checked', severity: 'info', message, span }];
  });
}

export const looksLikeValues = (file: string, text: string): boolean =>
  isNamedAsValues(file, text) || (/\.ya?ml$/i.test(file) && holdsValues(text));

/** Without parsing: a JSON patch, or a workload that lacks its images or its selector. */
export function mayBePatch(text: string): boolean {
  if (/^[ \t[{-]*"?op"?\s*:/m.test(text.slice(0, 4096))) return true;
  return (
    /\bspec"?\s*:/.test(text) &&
    /\b(template|containers)"?\s*:/.test(text) &&
    (!/\bimage"?\s*:/.test(text) || (text.includes('apps/v1') && !text.includes('selector')))
  );
}

/** Every workload in it lacks a container with an image, or it has a patch directive. */
export function looksLikePatch(file: string, text: string): boolean {
  if (/^[ \t-]*\$(patch|setElementOrder|retainKeys)\b/m.test(text)) return true;
  const relevant = documentTexts(text).filter((document) => !isIrrelevant(document, undefined));
  const workloads = relevant
    .flatMap((document) => parseManifest(file, document).objects)
    .filter(({ value }) =>
      readWorkloads(value).some(
        ({ fragment, operator }) => !fragment && !operator?.suppliesContainer,
      ),
    );
  const isWhole = (value: unknown) =>
    /"image":/.test(JSON.stringify(value)) &&
    !(
      isRecord(value) &&
      String(value.apiVersion).startsWith('apps/') &&
      isRecord(value.spec) &&
      !value.spec.selector
    );
  return workloads.length > 0 && !workloads.some(({ value }) => isWhole(value));
}
