// What the server owes to any client, and to the other documents.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { actionsAt, codes, only, serve } from '../../support/lsp-session';
import { node } from '../../support/objects';
import { deployment } from '../../support/small-cluster';

test('a client that asks for nothing gets plain hovers, and fixes as commands', async () => {
  const initializationOptions = { snapshot: 'cluster.json' };
  const client = await serve({}, { capabilities: {}, initializationOptions });
  await client.open('web.yaml', deployment('wroker'));
  await client.diagnostics('web.yaml', only('no-matching-node'));

  const position = client.positionOf('web.yaml', 'wroker');
  const { contents } = await client.ask('hover', 'web.yaml', { position });
  expect(contents).toEqual({ kind: 'plaintext', value: expect.stringContaining('type=wroker') });
  expect(contents.value).not.toMatch(/[`*]/);

  const actions = await actionsAt(client, 'web.yaml', 'wroker');
  expect(new Set(actions.map(({ command }) => command))).toEqual(new Set(['schedlint.applyEdit']));
  await client.request('workspace/executeCommand', actions[0]);
  expect(client.document('web.yaml').getText()).toBe(deployment('worker'));
});

test('after shutdown it refuses requests and sends nothing', async () => {
  const client = await serve();
  await client.open('web.yaml', deployment());
  await client.request('shutdown');
  const sent = client.received.length;
  client.type('web.yaml', deployment('wroker'));
  await expect(client.ask('codeLens', 'web.yaml')).rejects.toMatchObject({ code: -32600 });
  expect(client.received).toHaveLength(sent);
});

/** Opens a slow document, and tells whether its codes come before or after the answer to an edit of another. */
async function orderBeside(slowText, client) {
  await client.open('web.yaml', deployment('worker'));
  const order = [];
  await Promise.all([
    client.open('slow.yaml', slowText).then((found) => order.push(codes(found))),
    client
      .ask('codeLens', 'web.yaml')
      .then(() => sleep(10))
      .then(() => client.change('web.yaml', deployment()))
      .then(() => order.push('edit')),
  ]);
  return order;
}

const FIELDS = Array.from(
  { length: 20_000 },
  (_, index) => `  field${index}: {type: string}\n`,
).join('');

test.each([
  ['CRD', 'apiextensions.k8s.io/v1', 'CustomResourceDefinition'],
  ['object that may make pods', 'example.test/v1', 'Widget'],
])(
  'a long %s is read while other documents are answered, and its mistakes are found',
  async (_name, apiVersion, kind) => {
    const long = `apiVersion: ${apiVersion}\nkind: ${kind}\nspec:\n${FIELDS}  broken: [\n`;
    const order = await orderBeside(`${deployment('wroker')}---\n${long}`, await serve());
    expect(order).toEqual(['edit', ['no-matching-node', 'yaml-syntax']]);
  },
);

test('other documents are answered during one slow verdict', async () => {
  // All nodes but the last hold one pod, so most replicas are tried on every one of them.
  const nodes = Array.from({ length: 400 }, (_, index) =>
    node(`n${1000 + index}`, {
      labels: { type: 'worker' },
      allocatable: { pods: index < 399 ? '1' : '100000' },
    }),
  );
  const client = await serve({ 'cluster.json': JSON.stringify({ kind: 'List', items: nodes }) });
  const many =
    'apiVersion: apps/v1\nkind: ReplicaSet\nmetadata: {name: many}\nspec: ' +
    JSON.stringify({
      replicas: 150_000,
      selector: { matchLabels: { app: 'many' } },
      template: {
        metadata: { labels: { app: 'many' } },
        spec: { containers: [{ name: 'main', image: 'app' }] },
      },
    });
  expect(await orderBeside(many, client)).toEqual(['edit', ['nodes-full']]);
});
