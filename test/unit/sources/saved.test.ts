import fs from 'node:fs';
import path from 'node:path';
import * as fc from 'fast-check';
import * as yaml from 'js-yaml';
import { expect, test } from 'vitest';
import { saveSnapshot } from '../../../server/src/io/open-cluster';
import { writeAtomically } from '../../../server/src/io/write-file';
import {
  fixture,
  fixtureText,
  folder,
  kindsRead,
  list,
  node,
  objectsOf,
  open,
  openTexts,
  pod,
  refusal,
  write,
} from '../../support/sources';

// Never regenerate the version files: they stand for those that people have committed.
const VERSION_1 = JSON.parse(fixtureText('version-1.json'));
const dump = yaml.load(fixtureText('dump.yaml'));

async function saved(opened, pods = true) {
  const file = write('');
  await saveSnapshot(opened, file, { pods });
  return fs.readFileSync(file, 'utf8');
}
const withoutOrigin = (text) => text.slice(text.indexOf('"read"'));

test('opens a version 1 file whole', async () => {
  const opened = await open({ snapshots: [fixture('version-1.json')] });
  const expected = VERSION_1.items.flatMap(({ pods, ...item }) =>
    pods
      ? pods.map(([name, nodeName]) => ({
          kind: 'Pod',
          metadata: { ...item.metadata, name },
          spec: { ...item.spec, ...(nodeName && { nodeName }) },
        }))
      : [item],
  );
  expect(objectsOf(opened)).toHaveLength(expected.length);
  for (const object of expected) {
    const { name, namespace } = object.metadata;
    expect(
      opened.cluster
        .list(object.kind)
        .find(({ metadata }) => metadata.name === name && metadata.namespace === namespace),
    ).toMatchObject(object);
  }
  expect(new Set(expected.map(({ kind }) => kind)).size).toBe(16);
  expect(kindsRead(opened).sort()).toEqual(VERSION_1.read);
  expect([
    opened.contextNamespace,
    opened.cluster.server.kubeVersion,
    opened.cluster.server.apiVersions,
    opened.status().asOf,
  ]).toEqual(['shop', 'v1.34.3', VERSION_1.apiVersions, VERSION_1.takenAt]);
});

test('opens a version 2 file whole', async () => {
  const { cluster } = await open({ snapshots: [fixture('version-2.json')] });
  const lines = cluster
    .list('Pod')
    .map(({ metadata, spec }) =>
      [
        `${metadata.namespace}/${metadata.name}`,
        spec.nodeName,
        cluster.pods.startTimeOf(metadata.name, metadata.namespace),
        metadata.ownerReferences[0].name,
        Object.values(metadata.labels),
        spec.containers[0].resources.requests.cpu,
        spec.volumes?.[0].persistentVolumeClaim.claimName,
      ]
        .filter(Boolean)
        .join(' '),
    );
  expect(lines.sort()).toEqual([
    'batch/backup-x node-1 backup backup 100m',
    'batch/report-x node-1 report report 100m',
    'kube-system/agent-1 node-1 1772348400 agent agent 50m',
    'kube-system/agent-2 node-2 agent agent 50m',
    'shop/db-0 node-1 1772352000 db db,db-0 1 data-db-0',
    'shop/db-1 node-2 1772352001 db db,db-1 1 data-db-1',
    'shop/web-5d8f-a node-1 1772355600 web-5d8f web 250m',
    'shop/web-5d8f-b node-2 web-5d8f web 300m',
    'shop/web-5d8f-c web-5d8f web 250m',
  ]);
  expect([...cluster.freeByNode('cpu')]).toEqual([2500, 2650]);
});

test('whatever pods differ in, they come back as they were saved', async () => {
  const text = fc.constantFrom('a', 'b', '', '"\n');
  const pods = fc.array(
    fc.record({
      labels: fc.dictionary(fc.constantFrom('app', '0', 'constructor'), text),
      owner: fc.record({
        kind: fc.constantFrom('Job', 'DaemonSet'),
        name: fc.constantFrom('a', 'b'),
      }),
      spec: fc.record({
        nodeName: fc.constantFrom('n', undefined),
        priority: fc.nat(1),
        containers: fc.array(fc.record({ name: text }), { minLength: 1, maxLength: 2 }),
      }),
    }),
    { maxLength: 12, size: 'max' },
  );
  const property = fc.asyncProperty(pods, async (all) => {
    const items = all.map(({ labels, owner, spec }, index) => ({
      ...pod(`p${index}`, 'n'),
      metadata: { name: `p${index}`, labels, ownerReferences: [owner] },
      spec,
    }));
    const opened = await openTexts(list(node('n'), ...items));
    expect(objectsOf(await openTexts(await saved(opened)))).toEqual(objectsOf(opened));
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

test('a pod whose requests change is one changed line', async () => {
  const before = fixtureText('version-2.json');
  const after = before.replace('"300m"', '"450m"');
  expect(withoutOrigin(await saved(await openTexts(after)))).toBe(withoutOrigin(after));
});

test('saving a saved snapshot changes nothing', async () => {
  const first = await saved(await openTexts(VERSION_1));
  expect(await saved(await openTexts(first))).toBe(first);
  expect(JSON.parse(first)).toMatchObject({
    format: 'schedlint-snapshot',
    formatVersion: 2,
    takenAt: VERSION_1.takenAt,
    context: 'test',
  });
});

test('keeps what placement reads and nothing else, whatever order it came in', async () => {
  const opened = await openTexts(dump);
  const text = await saved(opened);
  expect(text).not.toContain('hunter2');
  expect(text).not.toContain(folder);
  expect(objectsOf(await openTexts(text))).toEqual(objectsOf(opened));
  expect(withoutOrigin(await saved(await openTexts(list(...dump.items.toReversed()))))).toBe(
    withoutOrigin(text),
  );
});

test('one more pod is one more line', async () => {
  const linesWith = async (...names) =>
    withoutOrigin(
      await saved(await openTexts(list(node('n'), ...names.map((name) => pod(name, 'n'))))),
    ).split('\n');
  const [before, after] = [await linesWith('a', 'c'), await linesWith('a', 'c', 'b')];
  expect(after.filter((line) => line !== '  ["b","n"],')).toEqual(before);
  expect(after).toHaveLength(before.length + 1);
});

test('records which kinds were read, so that empty means empty only for those', async () => {
  const header = {
    read: ['Node', 'ServiceAccount', 'KindOfALaterRelease'],
    readInNamespaces: { Pod: ['shop'] },
    unread: { Pod: 'forbidden' },
  };
  const opened = await openTexts(await saved(await openTexts({ ...VERSION_1, ...header })));
  expect(kindsRead(opened)).toEqual(['Node', 'ServiceAccount']);
  expect([opened.cluster.coverage.namespacesOf('Pod'), opened.status().unread]).toEqual([
    ['shop'],
    [{ kind: 'Pod', reason: 'forbidden' }],
  ]);
});

test('without pods, they count as unread', async () => {
  const opened = await openTexts(await saved(await openTexts(dump), false));
  expect([kindsRead(opened), opened.cluster.list('Pod')]).toEqual([['Node'], []]);
  expect(opened.status().unread).toEqual([{ kind: 'Pod', reason: 'left out of the snapshot' }]);
});

test('an empty cluster can be saved and opened', async () => {
  expect(kindsRead(await openTexts(await saved(await openTexts(list()))))).toEqual(['Node']);
});

test.each([
  [
    'a newer version',
    { ...VERSION_1, formatVersion: 3, items: [{ kind: 'PodGroup' }] },
    /format version 3, which is newer.*Update Schedlint/,
  ],
  [
    'a newer version with another layout',
    { format: 'schedlint-snapshot', nodes: [], formatVersion: 7 },
    /format version 7/,
  ],
  ['no version', { ...VERSION_1, formatVersion: undefined }, /lacks its formatVersion/],
  [
    'a damaged pod',
    { ...VERSION_1, items: [{ kind: 'PodGroup', metadata: {}, spec: {}, pods: [['a']] }] },
    /damaged group of pods/,
  ],
  [
    'a pod that lacks one of its values',
    fixtureText('version-2.json').replace(',"300m"', ''),
    /damaged group of pods/,
  ],
  [
    'a group of pods of another kind',
    fixtureText('version-2.json').replace('PodGroup', 'podGroup'),
    /damaged group of pods/,
  ],
  ['a cut file', fixtureText('version-1.json').slice(0, -4), /cut short/],
  [
    'a merge conflict',
    fixtureText('version-1.json').replace('        ["web-1"', '<<<<<<< HEAD\n        ["web-1"'),
    /not valid JSON between lines/,
  ],
])('refuses %s', async (_what, content, problem) => {
  expect(await refusal(openTexts(content))).toMatch(problem);
});

test("a version 1 file without the running pods' constraints says so, also once saved again", async () => {
  const old = await open({ snapshots: [fixture('version-1.json')] });
  const fresh = await openTexts(dump);
  const all = [old, await openTexts(await saved(old)), fresh, await openTexts(await saved(fresh))];
  expect(all.map(({ cluster }) => cluster.coverage.hasPodConstraints)).toEqual([
    false,
    false,
    true,
    true,
  ]);
});

test('a file of workloads alone describes no cluster', async () => {
  const deployment = { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: 'web' } };
  expect(await refusal(openTexts(deployment))).toMatch(/holds no nodes/);
});

test('a write that fails half way leaves the old file whole, and nothing beside it', async () => {
  const file = write('old', 'atomic/cluster.json');
  function* failing() {
    yield 'x'.repeat(1_000_000);
    expect(fs.readFileSync(file, 'utf8')).toBe('old');
    throw Object.assign(new Error('full'), { code: 'ENOSPC' });
  }
  expect(await refusal(writeAtomically(file, failing()))).toBe(
    `Cannot write ${file}: the disk is full.`,
  );
  expect([fs.readFileSync(file, 'utf8'), fs.readdirSync(path.dirname(file))]).toEqual([
    'old',
    ['cluster.json'],
  ]);
});

test('writes through a link, and keeps the file private if it was', async () => {
  const [file, link] = [write('old'), path.join(folder, 'link')];
  fs.chmodSync(file, 0o600);
  fs.symlinkSync(file, link);
  await writeAtomically(link, ['new']);
  expect([
    fs.readFileSync(file, 'utf8'),
    fs.statSync(file).mode & 0o777,
    fs.lstatSync(link).isSymbolicLink(),
  ]).toEqual(['new', 0o600, true]);
});
