import fs from 'node:fs';
import path from 'node:path';
import { readTextFile } from './text-file';

export const isManifestName = (file: string): boolean => /\.(ya?ml|json)$/i.test(file);

export function isInside(folder: string, file: string): boolean {
  return file === folder || file.startsWith(folder.endsWith(path.sep) ? folder : folder + path.sep);
}

/** The path of `file` from `folder`, with forward slashes on every system. */
export const relativeName = (folder: string, file: string): string =>
  path.relative(folder, file).replaceAll(path.sep, '/');

/** `folder` and every folder above it, nearest first. */
export function* foldersUp(folder: string): Generator<string> {
  for (let current = folder; ; current = path.dirname(current)) {
    yield current;
    if (path.dirname(current) === current) return;
  }
}

/** Synchronous, because most files that are asked about do not exist, and a rejected promise costs many times what the question does. */
export function statOf(file: string): fs.Stats | undefined {
  try {
    return fs.statSync(file, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** For a name that has a meaning, such as `Chart.yaml`. Windows and macOS would also find `chart.yaml` by it. */
export function isFileNamedExactly(file: string): boolean {
  if (!statOf(file)?.isFile()) return false;
  try {
    return fs.readdirSync(path.dirname(file)).includes(path.basename(file));
  } catch {
    // A folder may be entered though not listed.
    return true;
  }
}

/** A typed path in the case that the disk has it in, so that paths can be compared as text. Links are not followed. */
export function spelledAsOnDisk(file: string): string {
  try {
    const real = fs.realpathSync.native(file);
    if (real.toLowerCase() === file.toLowerCase()) return real;
  } catch {
    // Its folder may exist.
  }
  const folder = path.dirname(file);
  return folder === file ? file : path.join(spelledAsOnDisk(folder), path.basename(file));
}

export interface WalkOptions {
  /** Whether to look inside a folder. It is asked about the first one too. */
  enter?(folder: string): boolean | Promise<boolean>;
  onUnreadable?(path: string, reason: string): void;
  signal?: AbortSignal;
}

/** The person's files by absolute path, with the editor's unsaved texts in front of the disk. */
export class Files {
  private readonly firstFound = new Map<string, string | undefined>();

  constructor(readonly unsaved: (file: string) => string | undefined = () => undefined) {}

  async read(file: string): Promise<string> {
    return this.unsaved(file) ?? readTextFile(file);
  }

  tryRead(file: string): Promise<string | undefined> {
    return this.read(file).catch(() => undefined);
  }

  /** The first of `names` that is a file in `folder`. Remembered until `forget`. */
  find(folder: string, names: readonly string[]): string | undefined {
    const key = `${folder}\0${names[0]}`;
    const exists = (file: string) => this.unsaved(file) !== undefined || isFileNamedExactly(file);
    if (!this.firstFound.has(key))
      this.firstFound.set(key, names.map((name) => path.join(folder, name)).find(exists));
    return this.firstFound.get(key);
  }

  forget(): void {
    this.firstFound.clear();
  }

  /** Every regular file below `root`, in name order. A folder that links lead to twice is entered once. */
  async *walk(
    root: string,
    options: WalkOptions = {},
    seen = new Set<string>(),
    knownReal?: string,
  ): AsyncGenerator<string> {
    options.signal?.throwIfAborted();
    let entries: fs.Dirent[];
    let real: string;
    try {
      real = knownReal ?? (await fs.promises.realpath(root));
      if (seen.has(real) || !(await (options.enter?.(root) ?? true))) return;
      seen.add(real);
      entries = await fs.promises.readdir(root, { withFileTypes: true });
    } catch (error) {
      return options.onUnreadable?.(root, (error as NodeJS.ErrnoException).code ?? 'unreadable');
    }
    // Links come last, so that a folder is known by its own name.
    entries.sort(
      (a, b) =>
        Number(a.isSymbolicLink()) - Number(b.isSymbolicLink()) || (a.name < b.name ? -1 : 1),
    );
    for (const entry of entries) {
      const file = path.join(root, entry.name);
      const kind = entry.isSymbolicLink() ? statOf(file) : entry;
      if (kind?.isFile()) yield file;
      else if (entry.isDirectory())
        yield* this.walk(file, options, seen, path.join(real, entry.name));
      else if (kind?.isDirectory() && !(await this.leadsUp(file)))
        yield* this.walk(file, options, seen);
      else if (!kind && isManifestName(file))
        options.onUnreadable?.(file, 'the link leads nowhere');
    }
  }

  private async leadsUp(link: string): Promise<boolean> {
    return isInside(
      await fs.promises.realpath(link),
      await fs.promises.realpath(path.dirname(link)),
    );
  }
}

/** A folder's path from where it parts with another's, such as `overlays/prod` when seen from `base`. */
export function nameSeenFrom(other: string, folder: string): string {
  const steps = path.relative(other, folder).split(path.sep);
  return steps.filter((step) => step !== '..').join('/') || path.basename(folder);
}
