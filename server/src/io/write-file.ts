import { randomUUID } from 'node:crypto';
import fs from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { removeAtEnd, removingAfter } from './at-end';
import { errorCode, fileError } from './input-error';

const BATCH_LENGTH = 64 * 2 ** 10;
const IN_USE = { codes: ['EPERM', 'EACCES', 'EBUSY'], tries: 30, pauseMs: 100 };

function* batched(pieces: Iterable<string>): Generator<string> {
  let batch = '';
  for (const piece of pieces) {
    batch += piece;
    if (batch.length < BATCH_LENGTH) continue;
    yield batch;
    batch = '';
  }
  yield batch;
}

/** Windows replaces no file while a program has it open, as an editor or a virus scanner does for a moment. */
async function renameOver(temporary: string, target: string): Promise<void> {
  for (let tries = 1; ; tries += 1) {
    try {
      return await fs.rename(temporary, target);
    } catch (error) {
      if (process.platform !== 'win32' || !IN_USE.codes.includes(errorCode(error) ?? ''))
        throw error;
      if (tries === IN_USE.tries) throw new Error('it is read-only, or open in another program');
      await sleep(IN_USE.pauseMs);
    }
  }
}

async function replaceFile(
  target: string,
  content: Iterable<string> | Buffer,
  mode: number | undefined,
): Promise<void> {
  const temporary = path.join(path.dirname(target), `.schedlint-${randomUUID()}.tmp`);
  await removingAfter(temporary, async () => {
    const handle = await fs.open(temporary, 'wx', mode);
    try {
      await fs.writeFile(handle, content);
      // The umask may have taken some of it away.
      if (mode !== undefined) await handle.chmod(mode);
      await handle.sync();
    } finally {
      await handle.close();
    }
    await renameOver(temporary, target);
  });
}

/** Writes beside the file and renames, so that a failed or interrupted write leaves the old one whole. */
export async function writeAtomically(
  file: string,
  pieces: Iterable<string> | Buffer,
): Promise<void> {
  const content = Buffer.isBuffer(pieces) ? pieces : batched(pieces);
  try {
    const existing = await fs.stat(file).catch(() => undefined);
    // A pipe or device such as /dev/stdout must be written to, not replaced.
    if (existing && !existing.isFile()) await fs.writeFile(file, content);
    else
      await replaceFile(
        existing ? await fs.realpath(file) : file,
        content,
        existing && existing.mode & 0o777,
      );
  } catch (error) {
    throw fileError('write', file, error);
  }
}

/** Fails if the file exists. A write that fails or is interrupted leaves none. */
export async function writeNewFile(file: string, pieces: Iterable<string>): Promise<void> {
  try {
    await fs.mkdir(path.dirname(file), { recursive: true });
    await fs.writeFile(file, '', { flag: 'wx' });
  } catch (error) {
    throw fileError('write', file, error);
  }
  const callOff = removeAtEnd(file);
  try {
    await writeAtomically(file, pieces);
  } catch (error) {
    await fs.rm(file, { force: true });
    throw error;
  } finally {
    callOff();
  }
}
