// Damages one file of a small repository, and checks all of it. The seeds hold releases, helmfiles, operators' kinds, device selectors and cloud exports.
// Seeded, and quick by default. FUZZ_RUNS lengthens it, and FUZZ_SEED varies it.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import * as fc from 'fast-check';
import * as yaml from 'js-yaml';
import { expect, test, vi } from 'vitest';
import { checkPlan } from '../../server/src/cli/check';
import { parseOptions } from '../../server/src/cli/options';
import { makePlan } from '../../server/src/cli/plan';
import { InputError } from '../../server/src/io/input-error';

const SEEDS = path.join(import.meta.dirname, 'seeds');
const settings = {
  numRuns: Number(process.env.FUZZ_RUNS ?? 40),
  seed: Number(process.env.FUZZ_SEED ?? 1),
};

const PUNCTUATION = '"\'[]{}(),:#|*$.\\\t\n'.split('');
const OF_TEMPLATES = ['{{', '}}', '{{ end }}', '{{ range .Values }}', '{{ if }}', '{{- '];
const OF_VARIABLES = [' | default ', '${', '${A:='];
const OF_YAML = ['- ', '\n---\n', '&a ', '*a', '<<: '];
const ODD_WORDS = ['../', '__proto__', 'constructor', '==== START logs', '🙂'];
const PIECES = [PUNCTUATION, OF_TEMPLATES, OF_VARIABLES, OF_YAML, ODD_WORDS].flat();
const ODD_VALUES = [
  null,
  '',
  -1,
  1e21,
  0.5,
  true,
  [],
  {},
  [null],
  [[]],
  ['a'],
  { a: null },
  '{{ .a }}',
  '__proto__',
  '..',
  '*',
];

const inText = fc
  .tuple(fc.nat(), fc.nat(12), fc.constantFrom('', ...PIECES))
  .map(([at, removed, piece]) => (text) => {
    const start = at % (text.length + 1);
    return text.slice(0, start) + piece + text.slice(start + removed);
  });

/** Keeps the file readable, so that the damage gets past the parser. */
const inValue = fc.tuple(fc.nat(), fc.constantFrom(...ODD_VALUES)).map(([at, odd]) => (text) => {
  let documents;
  try {
    documents = JSON.stringify(yaml.loadAll(text));
  } catch {
    return text;
  }
  let count = 0;
  JSON.parse(documents, (_key, value) => (count += 1) && value);
  let left = at % Math.max(1, count - 1);
  const damaged = JSON.parse(documents, (key, value) => (key !== '' && left-- === 0 ? odd : value));
  const print = text.trimStart().startsWith('{') ? JSON.stringify : (value) => yaml.dump(value);
  return damaged.map((document) => print(document)).join('\n---\n');
});

async function check(folder) {
  const snapshots = fs.readdirSync(folder).filter((name) => name.startsWith('cluster'));
  const options = parseOptions([
    'check',
    folder,
    '--format',
    'json',
    ...snapshots.flatMap((name) => ['--snapshot', path.join(folder, name)]),
  ]);
  return (await checkPlan(await makePlan(options), options)).results;
}

async function crashesIn(folder) {
  try {
    const { findings } = await check(folder);
    return findings.filter(({ rule }) => rule === 'internal-error');
  } catch (error) {
    if (error instanceof InputError) return [];
    throw error;
  }
}

test.each(fs.readdirSync(SEEDS))(
  '%s, damaged, is checked or refused',
  { timeout: 120_000 + 1000 * settings.numRuns },
  async (seed) => {
    // No tool may run, since a damaged file could name a host.
    vi.stubEnv('PATH', '');
    const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'schedlint-fuzz-')));
    fs.cpSync(path.join(SEEDS, seed), folder, { recursive: true });
    const { findings, workloads, coverage } = await check(folder);
    expect(findings.length + workloads.length + coverage.length).toBeGreaterThan(0);
    const names = fs
      .readdirSync(folder, { recursive: true })
      .filter((name) => fs.statSync(path.join(folder, name)).isFile())
      .sort();
    const damages = fc.array(fc.oneof(inText, inValue, inValue), { minLength: 1, maxLength: 3 });
    const property = fc.asyncProperty(fc.constantFrom(...names), damages, async (name, changes) => {
      const file = path.join(folder, name);
      const whole = fs.readFileSync(file, 'utf8');
      const damaged = changes.reduce((text, change) => change(text), whole);
      fs.writeFileSync(file, damaged);
      const crashes = await crashesIn(folder).catch((error) => [error.stack]);
      fs.writeFileSync(file, whole);
      expect(crashes, damaged).toEqual([]);
    });
    await fc
      .assert(property, { ...settings, unbiased: true, endOnFailure: true })
      .finally(() => fs.rmSync(folder, { recursive: true }));
  },
);
