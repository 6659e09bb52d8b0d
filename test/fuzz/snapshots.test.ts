// Seeded, and quick by default. FUZZ_RUNS lengthens it, and FUZZ_SEED varies it.
import * as fc from 'fast-check';
import * as yaml from 'js-yaml';
import { expect, test } from 'vitest';
import { Cluster } from '../../server/src/cluster/cluster';
import { Loader } from '../../server/src/io/snapshot/loader';
import { SnapshotError } from '../../server/src/io/snapshot/snapshot-error';
import { Splitter } from '../../server/src/io/snapshot/splitter';
import { fixtureText, list, node, objectsOf } from '../support/sources';

const settings = {
  numRuns: Number(process.env.FUZZ_RUNS ?? 300),
  seed: Number(process.env.FUZZ_SEED ?? 1),
};
const timeout = 120_000 + 100 * settings.numRuns;

const YAML = fixtureText('dump.yaml');
const DESCRIBED = fixtureText('describe.txt');
const JSON_TEXT = JSON.stringify(yaml.load(YAML), undefined, 1);
const SAMPLES = [
  YAML,
  DESCRIBED,
  JSON_TEXT,
  fixtureText('version-1.json'),
  fixtureText('eksctl.yaml'),
  fixtureText('version-2.json'),
];

/** The objects, or 'refused'. Any other error fails the test. */
function read(text, pieceLength = text.length) {
  const cluster = new Cluster();
  const loader = new Loader(cluster);
  const splitter = new Splitter(loader);
  try {
    for (let at = 0; at < text.length; at += pieceLength)
      splitter.push(text.slice(at, at + pieceLength));
    splitter.end();
    loader.end();
  } catch (error) {
    if (error instanceof SnapshotError) return 'refused';
    throw error;
  }
  for (const described of loader.describedPods) cluster.upsert(described);
  return loader.isUseful ? objectsOf({ cluster }) : 'refused';
}

const TOKENS = [
  '"',
  '\\',
  '{',
  '}',
  '[',
  ']',
  ',',
  ':',
  '\n',
  '\r\n',
  '\r',
  '\t',
  '  ',
  '- ',
  '\n---\n',
  '\nitems:\n',
  '"items":[',
  '&a ',
  '*a',
  '<<: ',
  '#',
  '|',
  '\uFEFF',
  '\nName: ',
  '\nTaints: ',
  '=',
  'null',
  '__proto__',
  'constructor',
  '1e999',
  '-1',
  '🙂',
  '!!binary ',
  '\nkind: List\n',
  '%',
];
const edit = fc.record({
  at: fc.nat(),
  remove: fc.oneof(fc.nat(3), fc.nat(400)),
  insert: fc.oneof(fc.constantFrom('', ...TOKENS), fc.string()),
});
const mutate = (text, edits) =>
  edits.reduce((result, { at, remove, insert }) => {
    const start = at % (result.length + 1);
    return result.slice(0, start) + insert + result.slice(start + remove);
  }, text);
const pieceLength = fc.oneof(fc.integer({ min: 1, max: 9 }), fc.integer({ min: 10, max: 700 }));

test(
  'mutated files are read or refused, and the same wherever the pieces are cut',
  { timeout },
  () => {
    fc.assert(
      fc.property(
        fc.constantFrom(...SAMPLES),
        fc.array(edit, { maxLength: 5 }),
        pieceLength,
        (sample, edits, length) => {
          const text = mutate(sample, edits);
          expect(read(text, length)).toEqual(read(text));
        },
      ),
      settings,
    );
  },
);

test('any value in any field is read or refused', { timeout }, () => {
  const documents = [JSON_TEXT, SAMPLES[3], SAMPLES[5], JSON.stringify(yaml.load(SAMPLES[4]))];
  fc.assert(
    fc.property(
      fc.constantFrom(...documents),
      fc.nat(400),
      fc.jsonValue({ maxDepth: 2 }),
      (text, position, replacement) => {
        let index = 0;
        const result = read(
          JSON.stringify(
            JSON.parse(text, (_key, value) => (index++ === position ? replacement : value)),
          ),
        );
        expect(
          result === 'refused' || result.every(({ metadata }) => typeof metadata.name === 'string'),
        ).toBe(true);
      },
    ),
    settings,
  );
});

test('streaming gives what parsing the whole text gives', { timeout }, () => {
  const text = fc.oneof(
    fc.string({ unit: 'grapheme' }),
    fc.array(fc.constantFrom(...TOKENS)).map((tokens) => tokens.join('')),
  );
  const nodes = fc
    .array(fc.dictionary(text, text, { maxKeys: 4 }), { maxLength: 4 })
    .map((all) => all.map((labels, index) => node(`n${index}`, labels)));
  const forms = [
    JSON.stringify,
    (value) => JSON.stringify(value, undefined, 2),
    (value) => yaml.dump(value, { skipInvalid: true, noArrayIndent: true }),
  ];
  fc.assert(
    fc.property(nodes, fc.constantFrom(...forms), pieceLength, (items, print, length) => {
      const printed = print(list(...items));
      const cluster = new Cluster();
      for (const item of (printed.startsWith('{') ? JSON.parse(printed) : yaml.load(printed)).items)
        cluster.upsert(item);
      expect(read(printed, length)).toEqual(objectsOf({ cluster }));
    }),
    settings,
  );
});

test('a dump cut anywhere is refused, or has lost nothing', { timeout }, () => {
  const samples = [YAML, JSON_TEXT, SAMPLES[3], SAMPLES[5]].map((text) => [text, read(text)]);
  fc.assert(
    fc.property(fc.constantFrom(...samples), fc.nat(), (sample, at) => {
      const [text, whole] = sample;
      expect(['refused', whole]).toContainEqual(read(text.slice(0, at % text.length)));
    }),
    settings,
  );
});

test(
  'describe output cut anywhere is refused, unless it ends with a whole node',
  { timeout },
  () => {
    const whole = read(DESCRIBED).filter(({ kind }) => kind === 'Node');
    fc.assert(
      fc.property(fc.nat(DESCRIBED.length), (at) => {
        const text = DESCRIBED.slice(0, at);
        const result = read(text);
        const begun = text.match(/(^|\n\n)N/g)?.length;
        if (result !== 'refused')
          expect(result.filter(({ kind }) => kind === 'Node')).toEqual(whole.slice(0, begun));
      }),
      settings,
    );
  },
);
