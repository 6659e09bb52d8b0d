/** Something outside the program could not be read or written. Its message is fit to show, and never holds a secret. */
export class InputError extends Error {
  override readonly name = 'InputError';
}

const FILE_ERRORS: Readonly<Record<string, string>> = {
  EACCES: 'permission denied',
  EDQUOT: 'the disk quota is used up',
  EEXIST: 'it exists already',
  EISDIR: 'it is a folder',
  ELOOP: 'its links form a loop',
  ENAMETOOLONG: 'the name is too long',
  ENOENT: 'no such file or folder',
  ENOSPC: 'the disk is full',
  ENOTDIR: 'no such file or folder',
  EPERM: 'permission denied',
  EROFS: 'the file system is read-only',
};

export function errorCode(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | undefined)?.code;
  return typeof code === 'string' ? code : undefined;
}

export const messageOf = (error: unknown): string =>
  error instanceof Error ? error.message : String(error);

export class FileError extends InputError {
  constructor(
    action: 'read' | 'write',
    readonly file: string,
    readonly why: string,
  ) {
    super(`Cannot ${action} ${file}: ${why}.`);
  }
}

export const whyFileFailed = (error: unknown): string =>
  FILE_ERRORS[errorCode(error) ?? ''] ?? messageOf(error).replace(/\.$/, '');

/** Says "Cannot read FILE: why." in place of a system error. */
export function fileError(action: 'read' | 'write', file: string, error: unknown): FileError {
  return new FileError(action, file, whyFileFailed(error));
}
