import fs from 'node:fs';
import path from 'node:path';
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

// Never regenerate this file: it stands for those that people have committed.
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
