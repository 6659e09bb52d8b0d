// Renders a chart again with marked templates and values, to learn where each field comes from.
import type { FieldPath } from '../../model/workload';
import { together } from '../../io/scratch';
import { isRecord } from '../../model/values';
import type { Texts } from '../texts';
import { carryOver, type KeptTrace } from './carry-over';
import { chartsIn, type ChartFiles } from './chart';
import type { ChartCopy } from './chart-copy';
import type { Helm, HelmDocument, Install } from './helm';
import { MarkerMaker } from './markers';
import { probe, type ValueFlow } from './probe';
import type { Values } from './values';

/** Helm renders the deepest template first, so this one sees the values before any other has changed them. */
const VALUES_TEMPLATE = [
  'templates/z/z/z/z/z/z/z/z/schedlint.yaml',
  'schedlintValues: {{ toJson .Values | b64enc }}\n',
] as const;

/** What the first rendering learnt. A fix is tried with it too, so the locations of a trial refer to the unedited texts. */
export interface ChartTrace {
  files: ChartFiles;
  texts: Texts;
  textOf(file: string): string;
  values: Values;
  install: Install;
  /** These three go by the key of a rendered document. The objects are those that placement reads. */
  objects: ReadonlyMap<string, unknown>;
  tagged: Map<string, string>;
  flows: Map<string, ValueFlow[]>;
}

type Untraced = Omit<ChartTrace, 'tagged' | 'flows'>;

const templatesOf = ({ files, texts }: Untraced): { text: string; prefix: FieldPath }[] =>
  chartsIn(files.chart).flatMap(({ chart, prefix }) =>
    chart.templates.map((file) => ({ text: texts.of(file), prefix })),
  );

/** Runs helm only if the last trace of these templates does not hold for the new values. */
export async function traceChart(
  known: Untraced,
  documents: readonly HelmDocument[],
  helm: Helm,
  copy: ChartCopy,
): Promise<ChartTrace> {
  const { values, objects } = known;
  const rendered = documents.flatMap(({ key, text }) =>
    objects.has(key) ? [{ key, text, value: objects.get(key) }] : [],
  );
  const now = { written: values.merged, documents: rendered };
  const note = helm.memory.note<KeptTrace>(['trace', helm.inputsBesideValues('chart')]);
  const earlier = note.read();
  const carried = earlier && carryOver(earlier, now, templatesOf(known));
  if (carried) values.merged = carried.merged;
  const trace = carried
    ? { ...known, tagged: new Map(carried.tagged), flows: new Map(carried.flows) }
    : await traceAfresh(known, helm, copy);
  const { tagged, flows } = trace;
  if (flows.size > 0)
    note.write({ ...now, merged: values.merged, tagged: [...tagged], flows: [...flows] });
  return trace;
}

async function traceAfresh(known: Untraced, helm: Helm, copy: ChartCopy): Promise<ChartTrace> {
  const trace: ChartTrace = { ...known, tagged: new Map(), flows: new Map() };
  const { files, values, objects } = trace;
  if (objects.size === 0) return trace;

  await together([
    helm.stage('tagged', [...copy.files(helm.install, true), VALUES_TEMPLATE]),
    helm.stage('chart', [VALUES_TEMPLATE]),
  ]);
  const tagged = await helm.tryTemplate('tagged');
  trace.tagged = new Map(tagged?.map(({ key, text }) => [key, text]));
  const encoded = (tagged ?? (await helm.tryTemplate('chart')))
    ?.map(({ text }) => /^schedlintValues: (\S+)/m.exec(text)?.[1])
    .find(Boolean);
  const merged: unknown = encoded && JSON.parse(Buffer.from(encoded, 'base64').toString());
  if (!isRecord(merged)) return trace;
  values.merged = merged;

  const markers = new MarkerMaker(merged);
  const templates = templatesOf(known);
  const libraries = chartsIn(files.chart).flatMap(({ chart, prefix }) =>
    chart.isLibrary ? [prefix] : [],
  );
  const groups = [...markers.scalars([...objects.values()]), markers.blocks(templates, libraries)];
  trace.flows = await probe(groups, merged, objects, (overrides) =>
    helm.tryTemplate('chart', overrides),
  );
  return trace;
}
