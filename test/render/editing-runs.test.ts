// How often an edit runs helm and kustomize, and that sparing a run changes no answer.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { folderWith } from '../support/command';
import { actionsAt, codes, only, saying, serve } from '../support/lsp-session';
import { deployment } from '../support/small-cluster';

/** The tool behind a script that counts its runs, and hangs for a folder named `stuck`. */
async function serveCounting(tool, files) {
  const real = execFileSync('sh', ['-c', `command -v ${tool}`], { encoding: 'utf8' }).trim();
  const script = `#!/bin/sh\ncase "$*" in *stuck*) sleep 600;; esac\nprintf x >>"$RUNS"\nexec "$REAL" "$@"\n`;
  const shims = folderWith({ [tool]: script, runs: '' });
  fs.chmodSync(shims.at(tool), 0o755);
  const PATH = shims.root + path.delimiter + process.env.PATH;
  const client = await serve(files, {
    env: { ...process.env, PATH, RUNS: shims.at('runs'), REAL: real },
  });
  const edit = async (file, text) => {
    const before = shims.read('runs').length;
    client.type(file, text);
    await client.request('schedlint/notChecked', { uri: client.uri(file) });
    const found = await client.diagnostics(file);
    return { found, runs: shims.read('runs').length - before };
  };
  return { client, edit };
}

describe('a chart', () => {
  const FILE = 'web/values.yaml';
  const values = (type, other = 'worker') => `type: ${type}\nother: ${other}\nuse: first\n`;
  const files = {
    'web/Chart.yaml': 'apiVersion: v2\nname: web\nversion: 1.0.0\n',
    [FILE]: values('worker'),
    'web/templates/web.yaml': deployment(
      '{{ ternary .Values.type .Values.other (eq .Values.use "first") }}',
    ),
  };

  test('runs once for a changed value and never for a comment, with the answers of a fresh start', async () => {
    const { client, edit } = await serveCounting('helm', files);
    await client.open(FILE, files[FILE]);
    await client.diagnostics(FILE, only());
    await edit(FILE, values('worker', 'spare'));

    const text = values('wroker', 'spare');
    expect(await edit(FILE, text)).toMatchObject({
      runs: 1,
      found: [{ range: { start: { line: 0 } } }],
    });
    const { found, runs } = await edit(FILE, `# A note\n${text}`);
    expect(runs).toBe(0);

    const fresh = await serve(files);
    await fresh.open(FILE, `# A note\n${text}`);
    const expected = await fresh.diagnostics(FILE, only('no-matching-node'));
    expect(JSON.stringify(found).replaceAll(client.root, fresh.root)).toBe(
      JSON.stringify(expected),
    );
    client.applyEdit((await actionsAt(client, FILE, 'wroker'))[0].edit);
    expect(client.document(FILE).getText()).toBe(`# A note\n${values('worker', 'spare')}`);
  });

  test('is traced again when a value makes a field come from another', async () => {
    const { client, edit } = await serveCounting('helm', files);
    await client.open(FILE, values('worker', 'wroker'));
    await edit(FILE, `${values('worker', 'wroker')}\n`);
    const { found } = await edit(FILE, values('worker', 'wroker').replace('first', 'second'));
    expect(found).toMatchObject([{ code: 'no-matching-node', range: { start: { line: 1 } } }]);
  });
});

test.each([
  ['a switch', [true, false], 'ternary .Values.type .Values.other .Values.use'],
  ['a word', ['first', 'second'], 'ternary .Values.type .Values.other (eq .Values.use "first")'],
  ['a number', [1, 2], 'ternary .Values.type .Values.other (.Values.use | int | gt 2)'],
])('%s that chooses between two equal values moves the finding', async (_name, choices, action) => {
  const values = (line) => `type: wroker\nother: wroker\nuse: ${choices[line]}\n`;
  const { client, edit } = await serveCounting('helm', {
    'web/Chart.yaml': 'apiVersion: v2\nname: web\nversion: 1.0.0\n',
    'web/values.yaml': values(0),
    'web/templates/web.yaml': deployment(`{{ ${action} }}`),
  });
  await client.open('web/values.yaml', values(0));
  for (const line of [0, 1, 0]) {
    const { found } = await edit('web/values.yaml', `${values(line)}\n`);
    expect(found).toMatchObject([{ range: { start: { line } } }]);
  }
});

describe('a base', () => {
  const FILE = 'base/web.yaml';
  const under = (...names) => ({
    [FILE]: deployment('worker'),
    'base/kustomization.yaml': 'resources: [web.yaml]\n',
    ...Object.fromEntries(
      names.map((name) => [`${name}/kustomization.yaml`, 'resources: [../base]\n']),
    ),
  });

  test('is built once for each overlay, and not for a comment', async () => {
    const { client, edit } = await serveCounting('kustomize', under('a', 'b'));
    await client.open(FILE, deployment('worker'));
    await edit(FILE, `${deployment('worker')}\n`);
    const changed = await edit(FILE, deployment('wroker'));
    const commented = await edit(FILE, `# A note\n${deployment('wroker')}`);
    expect([changed.runs, commented.runs]).toEqual([2, 0]);
    expect(commented.found[0].range.start.line).toBe(changed.found[0].range.start.line + 1);
  });

  test('shows what healthy overlays find while others hang, and says that those are not checked', async () => {
    const { client } = await serveCounting('kustomize', under('a-stuck', 'b-stuck', 'c'));
    void client.open(FILE, deployment('wroker'));
    const found = await client.diagnostics(FILE, saying(/still being rendered/));
    expect(codes(found)).toEqual(['no-matching-node', 'not-checked']);
    expect(found.map(({ message }) => /^\[(.*?)\]/.exec(message)[1])).toEqual([
      'c',
      'a-stuck, b-stuck',
    ]);
    const position = client.positionOf(FILE, 'wroker');
    expect((await client.ask('hover', FILE, { position })).contents.value).toContain('wroker');
  });
});

test.each(['chart', 'overlay'])('a ServiceAccount that the %s makes is not missing', (unit) => {
  const account = (name) =>
    `apiVersion: v1\nkind: ServiceAccount\nmetadata:\n  name: ${name}\n  namespace: default\n`;
  const pod =
    'apiVersion: v1\nkind: Pod\nmetadata: {name: web}\nspec:\n  serviceAccountName: web\n  containers: [{name: a, image: a}]\n';
  const text = `${account('web')}---\n${pod}`;
  const own = {
    chart: {
      'web/Chart.yaml': 'apiVersion: v2\nname: web\nversion: 1.0.0\n',
      'web/templates/all.yaml': text,
    },
    overlay: { 'web/kustomization.yaml': 'resources: [all.yaml]\n', 'web/all.yaml': text },
  };
  const folder = folderWith({ ...own[unit], 'accounts.yaml': account('default') });
  expect(folder.check('web', '--snapshot', 'accounts.yaml')).toMatchObject({
    findings: [],
    workloads: [{ verdict: 'fits' }],
  });
});
