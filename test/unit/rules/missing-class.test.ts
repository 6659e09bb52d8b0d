import { expect, test } from 'vitest';
import { expectMarked } from '../../support/marked';
import { node, object, pod } from '../../support/objects';

const cluster = [
  node('a'),
  object('RuntimeClass', 'gvisor'),
  object('RuntimeClass', 'kata', { scheduling: { nodeSelector: { kata: 'yes' } } }),
];

test('offers the classes that exist and work', async () => {
  const { workload: judged, titles } = expectMarked(
    pod(`
  runtimeClassName: gvizor
# ^^^^^^^^^^^^^^^^^^^^^^^^ missing-class`),
    cluster,
  );
  expect(judged.verdict).toBe('rejected');
  expect(await titles()).toEqual([
    'Use the RuntimeClass gvisor (then fits 1 of 1 node)',
    'Do without a RuntimeClass (then fits 1 of 1 node)',
  ]);
});

test('a declared class counts as present', () => {
  expectMarked(
    `apiVersion: node.k8s.io/v1\nkind: RuntimeClass\nmetadata: {name: wasm}\nhandler: wasm\n---\n${pod('\n  runtimeClassName: wasm')}`,
    cluster,
  );
});
