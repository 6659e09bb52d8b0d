import { describe, expect, test } from 'vitest';
import { parseManifest } from '../../../server/src/manifest/parse';
import { applyEdits } from '../../../server/src/manifest/text';
import { readWorkloads } from '../../../server/src/manifest/workloads';
import { duplicateKey } from '../../../server/src/rules/duplicate-key';
import { millibytes } from '../../../server/src/rules/millibytes';
import { oredExclusions } from '../../../server/src/rules/ored-exclusions';

const HEAD = 'apiVersion: v1\nkind: Pod\nspec:\n';

/** For each fault, the text that it marks and the spec after its first fix. */
function check(rule, spec) {
  const text = HEAD + spec;
  const [object] = parseManifest('f', text).objects;
  const [reading] = readWorkloads(object.value);
  const context = { reading, workload: reading.workload, duplicateKeys: object.duplicateKeys, inPod: (...path) => reading.pathOf(path) };
  return [...rule.checkManifest(context)].map(({ path, part, proposals }) => {
    const { start, end } = object.locate(path, part);
    return [text.slice(start, end), applyEdits(text, object.edit(proposals()[0].edits)[0]).slice(HEAD.length)];
  });
}

describe('duplicate-key', () => {
  test.each([
    ['  nodeSelector:\n    a: b # why\n  nodeSelector:\n    c: d\n', 'nodeSelector', '  # why\n  nodeSelector:\n    c: d\n    a: b\n'],
    ['  nodeSelector:\n    disk: hdd\n    disk: ssd\n', 'disk', '  nodeSelector:\n    disk: ssd\n'],
    ['  tolerations:\n  - key: a\n  tolerations:\n  - key: b\n', 'tolerations', '  tolerations:\n  - key: b\n  - key: a\n'],
    ['  nodeSelector: {a: b}\n  nodeSelector:\n', 'nodeSelector', '  nodeSelector:\n    a: b\n'],
    ['  tolerations:\n  - key: a\n    effect: NoSchedule\n    key: b\n    effect: NoExecute\n', 'key',
      '  tolerations:\n  - key: b\n    effect: NoExecute\n  - key: a\n    effect: NoSchedule\n'],
  ])('reports %j', (spec, marked, fixed) => {
    expect(check(duplicateKey, spec)).toEqual([[marked, fixed]]);
  });

  test.each([
    '  nodeSelector: {}\n  nodeSelector: {a: b}\n',
    '  nodeSelector: {a: b}\n  nodeSelector: {a: b, c: d}\n',
    '  containers:\n  - image: a\n    image: b\n',
    '  containers:\n  - {name: a, image: a}\n  containers:\n  - {name: b, image: b}\n',
    '  volumes: [{name: a, emptyDir: {}}]\n  volumes: []\n',
    '  x: &x {a: b}\n  nodeSelector: {<<: *x, a: c}\n',
  ])('passes %j, which loses no constraint', (spec) => {
    expect(check(duplicateKey, spec)).toEqual([]);
  });
});

describe('millibytes', () => {
  const spec = (resources) => `  containers:\n  - resources: ${resources}\n`;

  test('mends a request together with its limit', () => {
    const fixed = spec('{requests: {memory: 256Mi}, limits: {memory: 512Mi}}');
    expect(check(millibytes, spec('{requests: {memory: 256m}, limits: {memory: 512m}}'))).toEqual([['256m', fixed], ['512m', fixed]]);
  });

  test.each(['{requests: {memory: 1288490188800m, cpu: 500m}}', '{requests: {memory: 0m}}', '{requests: {memory: 512M}}'])('passes %s', (resources) => {
    expect(check(millibytes, spec(resources))).toEqual([]);
  });
});

describe('ored-exclusions', () => {
  const spec = (...terms) => `  affinity:\n    nodeAffinity:\n      requiredDuringSchedulingIgnoredDuringExecution:\n        nodeSelectorTerms:\n${
    terms.map((term) => `        - matchExpressions:\n${term.map((requirement) => `          - {${requirement}}\n`).join('')}`).join('')}`;
  const not = (key, values) => `key: ${key}, operator: NotIn, values: [${values}]`;
  const [linux, absent] = ['key: os, operator: In, values: [linux]', 'key: pool, operator: DoesNotExist'];

  test('joins all the terms that only exclude', () => {
    expect(check(oredExclusions, spec([not('pool', 'a')], [not('pool', 'b')], [not('zone', 'c')]))).toEqual([['NotIn', spec([not('pool', 'a'), not('pool', 'b'), not('zone', 'c')])]]);
  });

  test('sees past what the terms share', () => {
    expect(check(oredExclusions, spec([linux, not('zone', 'a')], [linux, absent]))).toEqual([['DoesNotExist', spec([linux, not('zone', 'a'), absent])]]);
  });

  test.each([
    [[not('pool', 'a'), not('zone', 'b')]],
    [[not('pool', 'a')], [absent]],
    [[not('pool', 'a')], [not('pool', 'a')]],
    [[not('pool', 'a')], [linux, not('zone', 'b')]],
    [[not('pool', 'a'), 'key: x, operator: In, values: ["${X}"]'], [not('pool', 'b')]],
  ])('passes terms that may be meant: %j %j', (...terms) => {
    expect(check(oredExclusions, spec(...terms))).toEqual([]);
  });
});
