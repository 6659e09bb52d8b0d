// Private folders, in which tools run on a copy of the person's files.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import pLimit from 'p-limit';
import { removingAfter } from './at-end';
import { errorCode, whyFileFailed } from './input-error';

/** A file's content, or the file to copy. */
export type Staged = string | { copy: string };

/** No `InputError`, since it is no fault of one file: nothing at all can be rendered. */
function unusable(error: unknown): Error {
  const variable = process.platform === 'win32' ? 'TEMP' : 'TMPDIR';
  return new Error(
    `Cannot use the temporary folder ${os.tmpdir()}: ${whyFileFailed(error)}. Set ${variable} to a folder that has room.`,
  );
}

export function makeScratchFolder(): string {
  try {
    return fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'schedlint-')));
  } catch (error) {
    throw unusable(error);
  }
}

/** Gives `work` a private folder that is gone afterwards. */
export async function inScratch<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = makeScratchFolder();
  return removingAfter(folder, () => work(folder));
}

const FILES_AT_ONCE = 32;

async function write(file: string, content: Staged): Promise<void> {
  if (typeof content === 'string') return fs.promises.writeFile(file, content);
  // The tool itself says so if it needs a file that could not be copied.
  return fs.promises.copyFile(content.copy, file).catch((error: unknown) => {
    if (['ENOSPC', 'EDQUOT'].includes(errorCode(error) ?? '')) throw error;
  });
}

/** Writes files, named relative to `folder`. Of two with one name, the later counts. */
export async function stage(
  folder: string,
  files: Iterable<readonly [string, Staged]>,
): Promise<void> {
  const contents = new Map([...files].map(([name, content]) => [path.join(folder, name), content]));
  const parents = new Set([...contents.keys()].map((file) => path.dirname(file)));
  const limit = pLimit(FILES_AT_ONCE);
  try {
    for (const parent of parents) await fs.promises.mkdir(parent, { recursive: true });
    await together([...contents].map(([file, content]) => limit(write, file, content)));
  } catch (error) {
    throw unusable(error);
  }
}

/** Like `Promise.all`, but nothing is still running in the scratch folder when it fails. */
export async function together<T extends readonly unknown[] | []>(
  work: T,
): Promise<{ -readonly [K in keyof T]: Awaited<T[K]> }> {
  await Promise.allSettled(work);
  return Promise.all(work);
}
