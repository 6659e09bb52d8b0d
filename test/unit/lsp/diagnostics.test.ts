import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { CancellationTokenSource } from 'vscode-languageserver/node';
import { describe, expect, test } from 'vitest';
import { FULL_CAPABILITIES } from '../../support/lsp-client';
import { actionsAt, codes, only, serve } from '../../support/lsp-session';
import { deployment, list, node, smallCluster, writeFiles } from '../../support/small-cluster';

async function openFaulty(client, file = 'web.yaml', text = deployment()) {
  await client.open(file, text);
  return client.diagnostics(file, only('untolerated-taint'));
}

describe('diagnostics', () => {
  test('a finding has its rule, its line and a page that exists', async () => {
    const [diagnostic] = await openFaulty(await serve());
    expect(diagnostic).toMatchObject({
      severity: 1,
      source: 'schedlint',
      range: { start: { line: 16 }, end: { line: 16 } },
    });
    expect(fs.existsSync(fileURLToPath(diagnostic.codeDescription.href))).toBe(true);
    expect(diagnostic.codeDescription.href).toMatch(/docs\/rules\/untolerated-taint\.md$/);
  });

  test('`schedlint lsp --stdio` and `schedlint check` give the same findings, with settings from initializationOptions', async () => {
    const text = `${deployment()}---\n${deployment('wroker', 'api')}`;
    const client = await serve(
      { 'web.yaml': text },
      {
        args: ['dist/cli.mjs', 'lsp', '--stdio'],
        capabilities: {},
        initializationOptions: { snapshot: 'cluster.json' },
      },
    );
    await client.open('web.yaml', text);
    const diagnostics = await client.diagnostics('web.yaml', (found) => found.length === 2);
    let stdout;
    try {
      execFileSync(
        process.execPath,
        [
          path.resolve('dist/cli.mjs'),
          'check',
          'web.yaml',
          '--snapshot',
          'cluster.json',
          '--format',
          'json',
        ],
        { cwd: client.root, stdio: 'pipe' },
      );
    } catch (error) {
      stdout = error.stdout;
    }
    const fromOne = ({ line, character }) => ({ line: line + 1, column: character + 1 });
    expect(JSON.parse(stdout).findings).toMatchObject(
      diagnostics.map(({ code, message, range }) => ({
        rule: code,
        message,
        range: { start: fromOne(range.start), end: fromOne(range.end) },
      })),
    );
  });

  test('every change is answered with its version, also when nothing differs and when the text is not Kubernetes', async () => {
    const client = await serve();
    await openFaulty(client);
    expect(codes(await client.change('web.yaml', `${deployment()}# a comment\n`))).toEqual([
      'untolerated-taint',
    ]);
    expect(await client.change('web.yaml', deployment('worker'))).toEqual([]);
    expect(await client.change('web.yaml', deployment('worker'))).toEqual([]);
    expect(await client.open('ci.yaml', 'jobs:\n  test: [unclosed\n')).toEqual([]);
    expect(await client.change('ci.yaml', '')).toEqual([]);
  });

  test('a burst of incremental edits ends with the right answer', async () => {
    const client = await serve();
    await client.open('web.yaml', deployment('x'));
    const start = client.positionOf('web.yaml', 'type: x', 6);
    client.type('web.yaml', [
      { range: { start, end: { ...start, character: start.character + 1 } }, text: '' },
    ]);
    for (const [index, text] of 'virtual-kubelet'.split('').entries()) {
      const at = { ...start, character: start.character + index };
      client.type('web.yaml', [{ range: { start: at, end: at }, text }]);
    }
    expect(await client.diagnostics('web.yaml', only('untolerated-taint'))).toHaveLength(1);
  });

  test('ranges hold with CRLF, a byte-order mark and emoji', async () => {
    const client = await serve();
    const text =
      `\ufeff# 🚀\n${deployment().replace('nodeSelector:\n        type: virtual-kubelet # where it runs', 'nodeSelector: {type: virtual-kubelet}')}`.replaceAll(
        '\n',
        '\r\n',
      );
    const [{ range }] = await openFaulty(client, 'web.yaml', text);
    expect(client.document('web.yaml').getText(range)).toBe('type: virtual-kubelet');
  });

  test('closing a document clears its findings, and an unsaved one is judged', async () => {
    const client = await serve();
    await openFaulty(client, 'untitled:Untitled-1');
    await client.close('untitled:Untitled-1');
    expect(await client.diagnostics('untitled:Untitled-1')).toEqual([]);
  });

  test('the snapshot itself is not judged when it is opened', async () => {
    const pod = {
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { name: 'p' },
      spec: { nodeSelector: { type: 'none' }, containers: [{ name: 'c', image: 'i' }] },
    };
    const client = await serve({ 'cluster.json': smallCluster({ more: [pod] }) });
    await openFaulty(client);
    expect(await client.open('cluster.json', smallCluster({ more: [pod] }), 'json')).toEqual([]);
  });
});

describe('neighbours', () => {
  const storage = (name) =>
    `apiVersion: scheduling.k8s.io/v1\nkind: PriorityClass\nmetadata:\n  name: ${name}\nvalue: 10\n`;
  const cluster = list(node('worker-1', { type: 'worker' }), {
    apiVersion: 'scheduling.k8s.io/v1',
    kind: 'PriorityClass',
    metadata: { name: 'other' },
    value: 1,
  });
  const needy = deployment('worker').replace(
    '      containers:',
    '      priorityClassName: urgent\n      containers:',
  );
  const hasError = (diagnostics) => diagnostics.some(({ severity }) => severity === 1);

  test("a neighbour's unsaved text counts, and its text on disk again once it is closed", async () => {
    const client = await serve({ 'cluster.json': cluster, 'class.yaml': storage('urgent') });
    await client.open('web.yaml', needy);
    await client.diagnostics('web.yaml', only());
    await client.open('class.yaml', storage('renamed'));
    await client.diagnostics('web.yaml', hasError);
    await client.close('class.yaml');
    expect(await client.diagnostics('web.yaml', only())).toEqual([]);
  });

  test('a neighbour that appears and goes on disk is noticed', async () => {
    const client = await serve({ 'cluster.json': cluster });
    const tell = (type) =>
      client.notify('workspace/didChangeWatchedFiles', {
        changes: [{ uri: client.uri('class.yaml'), type }],
      });
    await client.open('web.yaml', needy);
    await client.diagnostics('web.yaml', hasError);
    writeFiles(client.root, { 'class.yaml': storage('urgent') });
    await tell(1);
    await client.diagnostics('web.yaml', only());
    fs.rmSync(path.join(client.root, 'class.yaml'));
    await tell(3);
    expect(await client.diagnostics('web.yaml', hasError)).toHaveLength(1);
  });
});

describe('code actions', () => {
  test('the best fix is preferred and tied to the version, and suppression comes last', async () => {
    const client = await serve();
    await openFaulty(client);
    const actions = await actionsAt(client, 'web.yaml', 'type: virtual');
    expect(actions[0]).toMatchObject({
      kind: 'quickfix',
      isPreferred: true,
      title: expect.stringMatching(/^Tolerate .*fits 1 of 4 nodes/),
      diagnostics: [{ code: 'untolerated-taint' }],
    });
    expect(actions.filter(({ isPreferred }) => isPreferred)).toHaveLength(1);
    expect(actions[0].edit.documentChanges[0].textDocument).toEqual({
      uri: client.uri('web.yaml'),
      version: 1,
    });
    expect(JSON.stringify(actions.at(-1).edit)).toContain('schedlint-disable');
    for (const action of [actions[0], actions.at(-1)]) {
      await client.close('web.yaml');
      await openFaulty(client);
      client.applyEdit(action.edit);
      expect(await client.diagnostics('web.yaml')).toEqual([]);
    }
  });

  test('a client without versioned edits gets plain ones', async () => {
    const client = await serve(
      {},
      { capabilities: { ...FULL_CAPABILITIES, workspace: { configuration: true } } },
    );
    await openFaulty(client);
    const [{ edit }] = await actionsAt(client, 'web.yaml', 'type: virtual');
    expect(Object.keys(edit)).toEqual(['changes']);
    client.applyEdit(edit);
    expect(await client.diagnostics('web.yaml')).toEqual([]);
  });

  test('there are none on other lines, or when another kind is asked for', async () => {
    const client = await serve();
    await openFaulty(client);
    expect(await actionsAt(client, 'web.yaml', 'image:')).toEqual([]);
    expect(
      await actionsAt(client, 'web.yaml', 'type: virtual', { only: ['source.fixAll'] }),
    ).toEqual([]);
  });
});

describe('bad requests', () => {
  test('a cancelled request ends, and the next is answered', async () => {
    const client = await serve();
    const [{ range }] = await openFaulty(client);
    const cancellation = new CancellationTokenSource();
    const params = {
      textDocument: { uri: client.uri('web.yaml') },
      range,
      context: { diagnostics: [] },
    };
    const request = client.request('textDocument/codeAction', params, cancellation.token);
    cancellation.cancel();
    // The answer may have been on its way already.
    expect(
      await request.then(
        () => -32800,
        ({ code }) => code,
      ),
    ).toBe(-32800);
    expect(await client.request('textDocument/codeAction', params)).not.toEqual([]);
  });

  test('a malformed or unknown message costs only itself', async () => {
    const client = await serve();
    await expect(client.request('textDocument/unheardOf', {})).rejects.toMatchObject({
      code: -32601,
    });
    await expect(client.request('constructor', {})).rejects.toMatchObject({ code: -32601 });
    expect(await client.request('textDocument/codeAction', { textDocument: 7 })).toBeNull();
    await client.notify('textDocument/didChange', { textDocument: null });
    await client.notify('textDocument/didChange', {
      textDocument: { uri: client.uri('never-opened.yaml'), version: 2 },
      contentChanges: [{ text: 'a' }],
    });
    await openFaulty(client);
    expect(client.faults).toHaveLength(2);
    client.received.length = 0;
  });
});
