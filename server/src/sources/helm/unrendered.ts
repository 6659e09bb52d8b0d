// What is said when a chart, or a part of it, is not rendered.
import { complaint, type ToolError } from '../../io/tool';
import type { Span, TextFinding } from '../../yaml/source';
import { notDownloaded } from '../remotes';
import { renderFailed, type Texts } from '../texts';
import { chartsIn, ownTemplates, type ChartFiles } from './chart';
import type { GivenValues } from './layers';
import { failingLines } from './limits';
import type { Values } from './values';

/** One that is switched off is named only if the templates fail for want of it. */
export function missingDependencies(
  { files, values }: { files: ChartFiles; values: Values },
  areAllNeeded: boolean,
  at: Span,
): TextFinding[] {
  const charts = chartsIn(files.chart);
  const switchedOn = files.missing.filter(({ of, entry }) =>
    charts.some(({ chart, prefix }) => chart === of && values.enables(entry, prefix)),
  );
  const needed = areAllNeeded && switchedOn.length === 0 ? files.missing : switchedOn;
  const consequence = 'what it adds to the chart was not checked';
  return needed.map(({ name, span: listed, of, lookup }) => {
    const span = of.isDownloaded ? at : listed;
    if (lookup) return notDownloaded(lookup, { noun: 'dependency', consequence }, span);
    const message = `The dependency ${name} is not in charts/, so ${consequence}. Run "helm dependency build" in the chart's folder.`;
    return renderFailed(message, span, 'info');
  });
}

export function unseenValues(given: readonly GivenValues[]): TextFinding[] {
  return given.flatMap(({ unknown }): TextFinding[] => {
    if (!unknown) return [];
    const what = unknown.name ? `The value ${unknown.name} comes` : 'Some values come';
    const message = `${what} from ${unknown.origin}. The chart is checked without ${unknown.name ? 'it' : 'them'}.`;
    return [{ rule: 'not-checked', severity: 'info', message, span: unknown.at, isRemark: true }];
  });
}

/** The innermost of the person's own lines that helm's complaint names. */
export function failingSpan(error: ToolError, files: ChartFiles, texts: Texts): Span | undefined {
  const own = ownTemplates(files);
  const places = failingLines(error, files).filter(({ file }) => own.includes(file));
  const place = places.findLast(({ line }) => line !== undefined) ?? places[0];
  if (!place) return undefined;
  return place.line === undefined ? texts.top(place.file) : texts.lineSpan(place.file, place.line);
}

export function explainHelmError(
  error: ToolError,
  scratch: string,
  files: ChartFiles,
  given: readonly GivenValues[],
  span: Span,
  texts: Texts,
): TextFinding[] {
  if (error.reason === 'missing') {
    const message =
      'The chart was not rendered, because helm is not on PATH. Install Helm 3 or later.';
    return [{ ...renderFailed(message, span), tool: 'missing' }];
  }
  const sources = [
    ...given.map(({ file }) => file),
    ...chartsIn(files.chart).flatMap(({ chart }) =>
      chart.isDownloaded ? [] : [chart.file, chart.valuesFile],
    ),
  ];
  const syntax = sources.flatMap((file) => (file && texts.syntaxFinding(file)) || []);
  if (syntax.length > 0) return syntax;
  const said = complaint(error, scratch).replaceAll(
    /values-\d+-(\d+)\.yaml/g,
    (name, index: string) => given[Number(index)]?.name ?? name,
  );
  return [
    { ...renderFailed(`Helm could not render the chart: ${said}.`, span), tool: 'complained' },
  ];
}
