// The files around a checked one: those of its folder, of its target and of its repository.
import fs from 'node:fs';
import path from 'node:path';
import type { Config, TargetConfig } from '../../io/config/config';
import { foldersUp, isInside, isManifestName } from '../../io/files';
import { parseManifest } from '../../manifest/parse';
import { splitDocuments } from '../../yaml/split';
import { isIrrelevant } from '../documents';
import type { Job } from '../unit';
import { isSkippedFolder } from './folders';
import { isConfigFile, type Project } from './project';
import { ifReadable } from './read-quickly';
import { mayDeclare } from './sniff';

/** Some files, of which those that declare something are read. */
export interface FileSet {
  list(): Promise<string[]>;
  /** Whether a file belongs, by its path alone. It may have been made since `list`. */
  holds(file: string): boolean;
}

type Governed = Pick<Job, 'config' | 'target'>;

function mayBeManifest(file: string, config: Config | undefined): boolean {
  if (!isManifestName(file) || isConfigFile(file) || config?.excludes(file)) return false;
  return !config?.targets.some(({ snapshots }) =>
    snapshots.some((snapshot) => isInside(snapshot, file)),
  );
}

/** The files below `root` that a walk reaches. */
function filesBelow(
  project: Project,
  root: string,
  mayEnter: (folder: string) => boolean,
  takes: (file: string) => boolean,
): FileSet {
  const isReached = (file: string): boolean =>
    [...foldersUp(path.dirname(file))]
      .filter((folder) => folder !== root && isInside(root, folder))
      .every((folder) => !isSkippedFolder(folder) && mayEnter(folder));
  return {
    async list() {
      const files: string[] = [];
      for await (const file of project.walk(root, mayEnter)) if (takes(file)) files.push(file);
      return files;
    },
    holds: (file) => isInside(root, file) && takes(file) && isReached(file),
  };
}

/** The files in one folder, but for those that only other targets take. */
export function folderFiles(folder: string, { config, target }: Governed): FileSet {
  const isOfOtherTargets = (file: string): boolean =>
    !target?.includes(file) && (config?.targets.some((other) => other.includes(file)) ?? false);
  const holds = (file: string): boolean =>
    path.dirname(file) === folder && mayBeManifest(file, config) && !isOfOtherTargets(file);
  return {
    async list() {
      const names = ifReadable(() => fs.readdirSync(folder)) ?? [];
      return names.map((name) => path.join(folder, name)).filter(holds);
    },
    holds,
  };
}

/** The files that a target takes, outside charts. */
export function targetFiles(project: Project, config: Config, target: TargetConfig): FileSet {
  return filesBelow(
    project,
    config.folder,
    (folder) => !config.excludes(folder) && !project.unitOfFolder(folder),
    (file) => target.includes(file) && mayBeManifest(file, config),
  );
}

export function repositoryFiles(project: Project, top: string, config?: Config): FileSet {
  return filesBelow(
    project,
    top,
    (folder) => !config?.excludes(folder),
    (file) => mayBeManifest(file, config),
  );
}

/** The claims, classes and the like in a text, and with `pods` its workloads. Other documents are not parsed. */
export function declaredIn(file: string, text: string, pods: boolean): unknown[] {
  if (!mayDeclare(text, pods)) return [];
  return splitDocuments(text)
    .map(({ start, end }) => text.slice(start, end))
    .filter((document) => mayDeclare(document, pods) && !isIrrelevant(document, undefined))
    .flatMap((document) => parseManifest(file, document).objects.map(({ value }) => value));
}
