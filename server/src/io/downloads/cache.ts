// Where downloads are kept. No part of a path here comes from a repository's text.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { remoteKey, type Remote } from '../../model/remote';
import { removingAfter } from '../at-end';
import { statOf } from '../files';

export function cacheFolder(env = process.env, platform = process.platform): string {
  if (env.SCHEDLINT_CACHE_DIR) return path.resolve(env.SCHEDLINT_CACHE_DIR);
  const byPlatform: Partial<Record<NodeJS.Platform, string>> = {
    win32: env.LOCALAPPDATA,
    darwin: path.join(os.homedir(), 'Library', 'Caches'),
  };
  const chosen = [env.XDG_CACHE_HOME, byPlatform[platform]].find(
    (folder) => folder && path.isAbsolute(folder),
  );
  return path.join(chosen ?? path.join(os.homedir(), '.cache'), 'schedlint');
}

export function entryOf(cache: string, remote: Remote): string {
  const hash = createHash('sha256').update(remoteKey(remote)).digest('hex');
  return path.join(cache, `${remote.type}-${hash.slice(0, 32)}`);
}

/** `fill` makes a folder below the one that it is given. That becomes the entry whole, or not at all. */
export async function fillEntry(
  entry: string,
  fill: (work: string) => Promise<string>,
): Promise<void> {
  await fs.promises.mkdir(path.dirname(entry), { recursive: true, mode: 0o700 });
  const work = await fs.promises.mkdtemp(path.join(path.dirname(entry), 'partial-'));
  await removingAfter(work, async () => {
    const filled = await fill(work);
    if (statOf(entry)) fs.renameSync(entry, path.join(work, 'replaced'));
    fs.renameSync(filled, entry);
  });
}
