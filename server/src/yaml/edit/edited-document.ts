import { applyEdits, type Splice } from '../text';
import { Unreadable } from '../compose';
import { foresee, parseTree } from '../document';
import type { Tree } from '../tree';
import { Uneditable } from './steps';

/** A document under a series of changes. It is parsed again after each, and their sum is kept as changes to the first text. */
export class EditedDocument {
  tree: Tree;
  /** In order, and never touching one another. */
  splices: Splice[] = [];

  constructor(tree: Tree) {
    this.tree = tree;
  }

  /** `splices` are in order, and refer to the present text. */
  change(splices: readonly Splice[]): void {
    let { text } = this.tree;
    for (const splice of splices.toReversed()) {
      this.record(splice, text);
      text = applyEdits(text, [splice]);
    }
    const tree = parseTree(text);
    if (tree instanceof Unreadable) throw new Uneditable();
    this.tree = tree;
    foresee(tree);
  }

  private record(splice: Splice, present: string): void {
    const before: Splice[] = [];
    const after: Splice[] = [];
    let { start, end } = splice;
    let growth = 0;
    let growthBefore = 0;
    let growthWithin = 0;
    for (const earlier of this.splices) {
      const grew = earlier.text.length - (earlier.end - earlier.start);
      const from = earlier.start + growth;
      const to = from + earlier.text.length;
      growth += grew;
      if (to < splice.start) {
        before.push(earlier);
        growthBefore += grew;
      } else if (from > splice.end) {
        after.push(earlier);
      } else {
        start = Math.min(start, from);
        end = Math.max(end, to);
        growthWithin += grew;
      }
    }
    const text = present.slice(start, splice.start) + splice.text + present.slice(splice.end, end);
    this.splices = [
      ...before,
      { start: start - growthBefore, end: end - growthBefore - growthWithin, text },
      ...after,
    ];
  }
}
