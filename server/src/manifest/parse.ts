import { finish, type Steps } from '../model/steps';
import { isRecord, startsWith, valueAt } from '../model/values';
import type { FieldPath } from '../model/workload';
import { Unreadable } from '../yaml/compose';
import { parseInSteps } from '../yaml/document';
import { editTree } from '../yaml/edit/edit-tree';
import { LIMITS } from '../yaml/limits';
import { locateIn } from '../yaml/locate';
import type {
  DuplicateKey,
  FieldEdit,
  FieldPart,
  Location,
  Renderer,
  Rendering,
  SourcedObject,
  TextFinding,
  Span,
  TextEdit,
} from '../yaml/source';
import { splitDocuments, startsLikeJson, type Chunk } from '../yaml/split';
import { applyEdits, lineEnd, lineEndingOf, lineStart } from '../yaml/text';
import { entryOf, resolve, type Tree, type YamlNode } from '../yaml/tree';
import { excessReplicas } from './workloads';

/** An object in a document, wherever in a file that document is. */
interface Item extends Chunk {
  value: unknown;
  /** Leads from the document's root to an item of a List. */
  prefix: FieldPath;
  duplicateKeys: DuplicateKey[];
}

export type DocumentFinding = Omit<TextFinding, 'span'> & Chunk;

interface ParsedDocument {
  text: string;
  tree?: Tree;
  items: Item[];
  findings: DocumentFinding[];
}

function itemsOf(
  tree: Tree,
  node: YamlNode,
  prefix: FieldPath,
  extent: Chunk,
  inherited?: object,
): Item[] {
  const { value } = node;
  if (!isRecord(value)) return [];
  const items = entryOf(node, 'items');
  const list = items && resolve(items.node);
  if (
    typeof value.kind === 'string' &&
    value.kind.endsWith('List') &&
    items &&
    list?.kind === 'list'
  ) {
    // The API server leaves the kind out of the items of a typed list.
    const type =
      value.kind === 'List'
        ? undefined
        : { apiVersion: value.apiVersion, kind: value.kind.slice(0, -'List'.length) };
    return list.entries.flatMap((entry, i) => {
      const start = Math.min(
        lineEnd(tree.text, list.entries[i - 1]?.end ?? items.afterMark),
        entry.start,
      );
      const end = Math.min(lineEnd(tree.text, entry.end), list.entries[i + 1]?.start ?? Infinity);
      return itemsOf(tree, entry.node, [...prefix, 'items', i], { start, end }, type);
    });
  }
  const duplicateKeys = tree.shadowed
    .filter(({ path }) => startsWith(path, prefix))
    .map(({ path, entry }) => ({
      path: path.slice(prefix.length),
      discarded: entry.node.value,
      kept: valueAt(tree.root?.value, path),
    }));
  return [
    {
      ...extent,
      prefix,
      duplicateKeys,
      value: inherited && value.kind === undefined ? { ...inherited, ...value } : value,
    },
  ];
}

/** For text that does not parse: both fields are there, and one of them is at the top level. */
function looksLikeBrokenObject(text: string): boolean {
  if (!/\bapiVersion\b/.test(text) || !/\bkind\b/.test(text)) return false;
  if (startsLikeJson(text) || /^\s*\{\s*(?:apiVersion|kind)\b/.test(text)) return true;
  const indent = /^( *)[\w"']/m.exec(text)?.[1] ?? '';
  return (
    !/^[^#\s].*/m.exec(text)?.[0].startsWith('- ') &&
    new RegExp(`^(?: {${indent.length}})?["']?(?:apiVersion|kind)["']? *:`, 'm').test(text)
  );
}

/** Some visible text on one line, at or before the offending offset. */
function narrow(text: string, { start, end }: Chunk): Chunk {
  let at = Math.max(0, Math.min(start, text.length));
  if (text.slice(at, lineEnd(text, at)).trim() === '') {
    const before = text.slice(0, at).trimEnd().length;
    at = before > 0 ? lineStart(text, before) : text.length - text.trimStart().length;
  }
  const rest = text.slice(at, lineEnd(text, at));
  const from = at + rest.length - rest.trimStart().length;
  const isRange = at === start && end > from + 1;
  const marked = isRange
    ? text.slice(from, Math.min(end, at + rest.length)).trimEnd()
    : rest.trim();
  return { start: from, end: from + marked.length };
}

function findingOf(text: string, error: Unreadable): DocumentFinding | undefined {
  if (!looksLikeBrokenObject(text)) return undefined;
  const range = narrow(text, error);
  if (error.reason === 'syntax')
    return {
      ...range,
      rule: 'yaml-syntax',
      severity: 'error',
      message: `This document is not valid YAML. ${error.message}.`,
    };
  if (
    error.reason === 'template' &&
    !/\b(?:containers|template|jobTemplate|nodeSelector)\b/.test(text)
  )
    return undefined;
  return {
    ...range,
    rule: 'not-checked',
    severity: error.reason === 'limit' ? 'error' : 'info',
    message: `This document was not checked: ${error.message}.`,
  };
}

function* parseDocument(slice: string): Steps<ParsedDocument> {
  // A slice keeps the whole file's text alive, and a cached document outlives many versions of that.
  const text = structuredClone(slice);
  const tree = yield* parseInSteps(text);
  if (tree instanceof Unreadable) {
    const finding = findingOf(text, tree);
    return { text, items: [], findings: finding ? [finding] : [] };
  }
  const document: ParsedDocument = { text, tree, items: [], findings: [] };
  if (!tree.root) return document;
  for (const item of itemsOf(tree, tree.root, [], { start: 0, end: text.length })) {
    const excess = excessReplicas(item.value);
    if (!excess) {
      document.items.push(item);
      continue;
    }
    const message = `This workload was not checked: it asks for more than ${LIMITS.replicas.toLocaleString('en')} pods, the most that a cluster supports.`;
    document.findings.push({
      ...locateIn(tree, [...item.prefix, ...excess], 'entry'),
      rule: 'not-checked',
      severity: 'error',
      message,
    });
  }
  return document;
}

export const findingsInDocument = (text: string): DocumentFinding[] =>
  finish(parseDocument(text)).findings;

class DocumentObject implements SourcedObject {
  readonly value: unknown;
  readonly span: Span;
  readonly duplicateKeys: readonly DuplicateKey[];
  private readonly prefix: FieldPath;
  private readonly tree: Tree;
  private readonly origin: { file: string; offset: number; lineEnding: string };

  constructor(item: Item, tree: Tree, origin: DocumentObject['origin']) {
    this.value = item.value;
    this.duplicateKeys = item.duplicateKeys;
    this.prefix = item.prefix;
    this.tree = tree;
    this.origin = origin;
    this.span = this.inFile(item);
  }

  private inFile({ start, end }: Chunk): Span {
    return {
      file: this.origin.file,
      start: start + this.origin.offset,
      end: end + this.origin.offset,
    };
  }

  locate(path: FieldPath, part: FieldPart = 'entry'): Location {
    const found = locateIn(this.tree, [...this.prefix, ...path], part);
    const related = found.via.map((alias) => ({
      ...this.inFile(alias),
      message: 'Used through this alias',
    }));
    return related.length > 0 ? { ...this.inFile(found), related } : this.inFile(found);
  }

  edit(edits: readonly FieldEdit[]): TextEdit[][] {
    const { lineEnding } = this.origin;
    const isBareReturn = lineEnding === '\r';
    const splices = editTree(this.tree, this.prefix, edits, isBareReturn ? '\n' : lineEnding);
    return splices
      ? [
          splices.map((splice) => ({
            ...this.inFile(splice),
            text: isBareReturn ? splice.text.replaceAll('\n', '\r') : splice.text,
          })),
        ]
      : [];
  }
}

/** Keeps the documents of the text that it last parsed, and no others. Keep one for each open file. */
export class ManifestParser {
  private documents = new Map<string, ParsedDocument>();

  parse(file: string, text: string): Rendering {
    const documents = new Map<string, ParsedDocument>();
    const rendering = this.render(file, text, documents);
    this.documents = documents;
    return rendering;
  }

  knows(document: string): boolean {
    return this.documents.has(document);
  }

  /** Spares the next `parse` the work for these documents. */
  *parseAhead(texts: readonly string[]): Steps<void> {
    for (const text of texts) {
      if (this.knows(text)) continue;
      const document = yield* parseDocument(text);
      this.documents.set(document.text, document);
    }
  }

  /** For a document that was parsed elsewhere, and whose objects are not needed. */
  learn(text: string, findings: DocumentFinding[]): void {
    this.documents.set(text, { text, items: [], findings });
  }

  /** Parses a variant of the text, such as a fix being tried, and leaves the cache as it is. */
  parseTrial(file: string, text: string): Rendering {
    return this.render(file, text, new Map());
  }

  private render(file: string, written: string, seen: Map<string, ParsedDocument>): Rendering {
    const objects: SourcedObject[] = [];
    const findings: TextFinding[] = [];
    const rendering = { objects, findings, textOf: () => written };
    if (written.length > LIMITS.fileLength) {
      const message = `This file was not checked: it is larger than ${LIMITS.fileLength / 2 ** 20} MiB.`;
      findings.push({
        rule: 'not-checked',
        severity: 'error',
        message,
        span: { file, start: 0, end: 1 },
      });
      return rendering;
    }
    // The YAML library ends lines only at LF.
    const lineEnding =
      !written.includes('\n') && written.includes('\r') ? '\r' : lineEndingOf(written);
    const text = lineEnding === '\r' ? written.replaceAll('\r', '\n') : written;
    let blank: SourcedObject | undefined;
    let isBlank = true;
    for (const { start: offset, end } of splitDocuments(text)) {
      const slice = text.slice(offset, end);
      const document = seen.get(slice) ?? this.documents.get(slice) ?? finish(parseDocument(slice));
      seen.set(document.text, document);
      const { tree, items } = document;
      const origin = { file, offset, lineEnding };
      if (tree) for (const item of items) objects.push(new DocumentObject(item, tree, origin));
      for (const finding of document.findings) {
        const { rule, severity, message } = finding;
        findings.push({
          rule,
          severity,
          message,
          span: { file, start: finding.start + offset, end: finding.end + offset },
        });
      }
      if (!tree || tree.root) isBlank = false;
      else if (isBlank)
        blank = new DocumentObject(
          { value: {}, prefix: [], duplicateKeys: [], start: 0, end: slice.length },
          tree,
          origin,
        );
    }
    // A values file with nothing in it yet can still be added to.
    if (isBlank && blank) objects.push(blank);
    return rendering;
  }
}

export const parseManifest = (file: string, text: string): Rendering =>
  new ManifestParser().parse(file, text);

export function plainRenderer(file: string, text: string, parser = new ManifestParser()): Renderer {
  return {
    async render(edits = [], signal) {
      signal?.throwIfAborted();
      const own = edits.filter((edit) => edit.file === file);
      return own.length > 0
        ? parser.parseTrial(file, applyEdits(text, own))
        : parser.parse(file, text);
    },
  };
}
