import { expect, test } from 'vitest';
import { DECLARABLE_KINDS, KINDS } from '../../../server/src/cluster/kinds';
import { isIrrelevant } from '../../../server/src/sources/documents';
import { tokensWithoutComments } from '../../../server/src/yaml/comments';

test('no kind that a chart or overlay may declare is dropped from its output', () => {
  const dropped = DECLARABLE_KINDS.filter((kind) =>
    isIrrelevant(`apiVersion: ${KINDS[kind].apiVersion}\nkind: ${kind}\n`, []),
  );
  // The one that placement reads is written by Cluster Autoscaler.
  expect(dropped).toEqual(['ConfigMap']);
});

test.each([
  ['a: 1\nb: 2\n', '# c\na: 1 # d\n\n  # e\nb: 2\n', true],
  ['a:\n  - x\n', 'a:   # c\r\n  - x\r\n', true],
  ['a: |\n  x\nb: 1\n', 'a: |\n  x\n# c\nb: 1\n', true],
  ['a: |\n  x\n', 'a: |\n  x\n  # kept\n', false],
  ['a: |+\n  x\n', 'a: |+\n  x\n\n', false],
  ['a: "x # y"\n', 'a: "x # z"\n', false],
  ['a: x#y\n', 'a: x#z\n', false],
  ['a:\n  b: 1\n', 'a:\nb: 1\n', false],
  ['a: 1.10\n', 'a: 1.1\n', false],
  ['a: 1\nb: 2\n', 'a: 1\n\t\nb: 2\n', false],
])('%j and %j are the same to a tool: %s', (a, b, isSame) => {
  expect(tokensWithoutComments(a) === tokensWithoutComments(b)).toBe(isSame);
});
