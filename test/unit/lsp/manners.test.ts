// What the server owes to any client, and to the other documents.
import { expect, test } from 'vitest';
import { actionsAt, codes, only, serve } from '../../support/lsp-session';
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

test('a long CRD is read while other documents are answered, and its mistakes are found', async () => {
  const fields = Array.from({ length: 20_000 }, (_, index) => `  field${index}: {type: string}\n`);
  const crd = `apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nspec:\n${fields.join('')}`;
  const client = await serve();
  await client.open('web.yaml', deployment('worker'));

  const order = [];
  await Promise.all([
    client
      .open('crd.yaml', `${deployment('wroker')}---\n${crd}  broken: [\n`)
      .then((found) => order.push(codes(found))),
    client
      .ask('codeLens', 'web.yaml')
      .then(() => client.change('web.yaml', deployment()))
      .then(() => order.push('edit')),
  ]);
  expect(order).toEqual(['edit', ['no-matching-node', 'yaml-syntax']]);
});
