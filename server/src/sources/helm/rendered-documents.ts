// From helm's output to objects that know their sources.
import { entryIn } from '../../model/collections';
import { textAt } from '../../model/values';
import { applyFieldEdits } from '../../yaml/edit/steps';
import type { Rendering, SourcedObject, Span } from '../../yaml/source';
import type { ToolMemory } from '../tool-memory';
import { originOf, ownTemplates } from './chart';
import type { HelmDocument } from './helm';
import { HelmObject } from './helm-object';
import { TemplateView } from './template-edits';
import { LineTracer } from './template-lines';
import type { ChartTrace } from './trace';

type Read = Pick<Rendering, 'objects' | 'findings'>;

export class RenderedDocuments {
  private readonly parsed = new WeakMap<HelmDocument, Rendering>();

  constructor(private readonly memory: ToolMemory) {}

  parse(document: HelmDocument): Rendering {
    return entryIn(this.parsed, document, () => this.memory.parse(document.text));
  }

  /** `at` stands for the templates that are not the person's. */
  read(documents: readonly HelmDocument[], trace: ChartTrace, at: Span): Read {
    const all = documents.map((document) => this.readOne(document, trace, at));
    return {
      objects: all.flatMap(({ objects }) => objects),
      findings: all.flatMap(({ findings }) => findings),
    };
  }

  private readOne(document: HelmDocument, trace: ChartTrace, at: Span): Read {
    const { files, texts, values, install, tagged, flows } = trace;
    const { key, source, text } = document;
    const origin = originOf(files.chart, source);
    const span = origin.file ? texts.top(origin.file) : (origin.dependency?.span ?? at);
    const tracer = new LineTracer(texts, ownTemplates(files), origin.file, tagged.get(key));
    const { objects, findings } = this.parse(document);
    const sourced = objects.map((rendered, index): SourcedObject => {
      // With no namespace chosen, `.Release.Namespace` is helm's guess, and Schedlint has a better one.
      const isGuessed =
        !install.namespace &&
        textAt(rendered.value, 'metadata', 'namespace') === 'default' &&
        !texts.of(origin.template ?? '').includes('namespace: default');
      const value = isGuessed
        ? applyFieldEdits(rendered.value, [{ op: 'remove', path: ['metadata', 'namespace'] }])
        : rendered.value;
      return new HelmObject(value, rendered.duplicateKeys, {
        origin,
        span,
        template: new TemplateView(rendered, text, tracer, texts),
        values,
        flows: (index === 0 && flows.get(key)) || [],
        trace,
      });
    });
    return {
      objects: sourced,
      // What helm accepts and kubectl would not, or what is past a limit.
      findings: findings.map((finding) => ({
        ...finding,
        span,
        message: `${finding.message} This is about the text that the template renders.`,
      })),
    };
  }
}
