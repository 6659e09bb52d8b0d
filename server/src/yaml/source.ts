// How an object relates to the text that it came from, whether that is plain YAML, a chart or an overlay.
import type { Remote } from '../model/remote';
import type { FieldPath } from '../model/workload';

/** UTF-16 offsets into a file's text, the end exclusive. `file` is a name that the caller chose. */
export interface Span {
  file: string;
  start: number;
  end: number;
}

export interface TextEdit extends Span {
  text: string;
}

export interface Location extends Span {
  /** The other places that shape this field, such as the template line that reads a value. */
  related?: (Span & { message: string })[];
  /** Set when the true source was not found; it is added to the finding's message. */
  caveat?: string;
}

/** `entry` is key and value together when they share a line, and otherwise the key alone. */
export type FieldPart = 'key' | 'value' | 'entry';

/** A change to an object. In a list of edits, every path refers to the object before any of them. */
export type FieldEdit =
  /** Makes missing parents. A list position must exist already. Of a key that is written twice, one is left. */
  | { op: 'set'; path: FieldPath; value: unknown }
  /** Adds an item to the list at `path`, making the list if need be. */
  | { op: 'append'; path: FieldPath; value: unknown }
  /** Also removes the parents that it leaves empty. */
  | { op: 'remove'; path: FieldPath }
  | { op: 'rename'; path: FieldPath; key: string }
  /** Keeps the moved text and its comments. Joins a list or map that is at `to` already. */
  | { op: 'move'; path: FieldPath; to: FieldPath };

/** An edit that may mend a finding. Nobody sees it before it has been tried. */
export interface Proposal {
  title: string;
  edits: FieldEdit[];
  /** It gives up something that the author asked for, so it ranks below those that do not. */
  changesIntent?: boolean;
}

export interface DuplicateKey {
  path: FieldPath;
  /** The value of the earlier key, which kubectl drops. */
  discarded: unknown;
  /** The value of the last one. */
  kept?: unknown;
}

/** An item that a list had until a patch replaced the list. */
export interface ErasedItem {
  value: unknown;
  written: Location;
  erasedAt: Location;
}

export interface SourcedObject {
  /** The object as kubectl would send it. While its text is unchanged it stays the same instance, which verdicts are cached by. */
  readonly value: unknown;
  /** All of the object's text; for a rendered object, the start of its template or resource file. */
  readonly span: Span;
  readonly duplicateKeys: readonly DuplicateKey[];
  /** The narrowest source of a field, or the key of its nearest parent if it is absent. Never a whole block. */
  locate(path: FieldPath, part?: FieldPart): Location;
  erasedFrom?(list: FieldPath): ErasedItem[];
  /** The ways to make these changes in the source, best first; none if they cannot be made. */
  edit(edits: readonly FieldEdit[]): TextEdit[][];
  /** A sentence on why a field may really be otherwise. With no path, whether the verdict may. */
  doubtAbout?(path: FieldPath): string | undefined;
  /** The `kind` line of the release that installs it. */
  readonly installedAt?: Span;
  /** Set when the object is built from files that others may build on too. `edit` leaves those alone. */
  readonly overlay?: {
    name: string;
    /** The ways to make these changes in those files. */
    editBases(edits: readonly FieldEdit[]): TextEdit[][];
  };
}

/** A proposal for text that is in no object. */
export interface TextProposal extends Omit<Proposal, 'edits'> {
  edits: TextEdit[];
}

/** Text that could not be turned into objects, or that reaches none. */
export interface TextFinding {
  rule: 'yaml-syntax' | 'render-failed' | 'not-checked' | 'unused-value' | 'stranded-workloads';
  severity: 'error' | 'warning' | 'info';
  message: string;
  span: Span;
  /** Nothing that makes pods was left out for it, so it does not count in the coverage. */
  isRemark?: boolean;
  /** For a failed render whose tool is not there, or ran and refused. */
  tool?: 'missing' | 'complained';
  proposals?: readonly TextProposal[];
  /** What a download would have to fetch to settle it. */
  missing?: readonly Remote[];
}

export interface Rendering {
  objects: readonly SourcedObject[];
  findings: readonly TextFinding[];
  /** The text of any file that a span of this rendering names. */
  textOf(file: string): string;
}

/** Turns a file, chart or overlay into objects. */
export interface Renderer {
  /** Renders as if `edits`, which refer to the unedited texts, had been made. */
  render(edits?: readonly TextEdit[], signal?: AbortSignal): Promise<Rendering>;
}
