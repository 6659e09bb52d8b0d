import type { FieldPath } from '../../cluster/workload';
import type { FieldEdit } from '../source';
import type { Splice } from '../text';
import { sameValue, startsWith } from '../values';
import { embeddedTree } from '../yaml/document';
import { entriesAlong, type Tree } from '../yaml/tree';
import { commentsBetween } from './comments';
import { Editor } from './editor';
import { planSteps, Uneditable } from './steps';
import { styleOf } from './write';

const withPaths = (edit: FieldEdit, change: (path: FieldPath) => FieldPath): FieldEdit =>
  (edit.op === 'move' ? { ...edit, path: change(edit.path), to: change(edit.to) } : { ...edit, path: change(edit.path) });

const commentsOf = (tree: Tree): string[] => commentsBetween(tree, 0, tree.text.length).map((comment) => comment.trimEnd()).sort();

/** The result is read back, and stands only if it has the intended value and the same comments. */
function attempt(tree: Tree, edits: readonly FieldEdit[], floor: number, lineEnding: string, liftsText: boolean): Splice[] | undefined {
  try {
    const { steps, value } = planSteps(tree.root?.value ?? {}, edits, floor);
    const editor = new Editor(tree, styleOf(tree, lineEnding), liftsText);
    for (const step of steps) editor.take(step);
    if (!sameValue(editor.tree.root?.value ?? {}, value) || !sameValue(commentsOf(editor.tree), commentsOf(tree))) return undefined;
    return editor.splices.filter(({ start, end, text }) => tree.text.slice(start, end) !== text);
  } catch (error) {
    if (error instanceof Uneditable) return undefined;
    throw error;
  }
}

/** The text changes for edits to the object at `prefix`, in order and apart from one another; undefined if there are none that do it. */
export function editTree(tree: Tree, prefix: FieldPath, relative: readonly FieldEdit[], lineEnding: string): Splice[] | undefined {
  const edits = relative.map((edit) => withPaths(edit, (path) => [...prefix, ...path]));
  const paths = edits.flatMap((edit) => (edit.op === 'move' ? [edit.path, edit.to] : [edit.path]));
  const entries = entriesAlong(tree.root, paths[0] ?? []);
  const [node, block] = [entries.at(-1)?.node, paths[0]?.slice(0, entries.length) ?? []];
  const isInside = edits.every((edit) => edit.path.length > block.length || edit.op === 'append') && paths.every((path) => startsWith(path, block));
  const inner = node?.kind === 'scalar' && isInside ? embeddedTree(tree, node) : undefined;
  if (inner) {
    const splices = editTree(inner.tree, [], edits.map((edit) => withPaths(edit, (path) => path.slice(block.length))), lineEnding);
    return splices?.map(({ start, end, text }) => ({ start: start + inner.offset, end: end + inner.offset, text }));
  }
  return attempt(tree, edits, prefix.length, lineEnding, true)
    ?? (edits.some(({ op }) => op === 'move' || op === 'rename') ? attempt(tree, edits, prefix.length, lineEnding, false) : undefined);
}
