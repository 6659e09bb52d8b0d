// oxlint-disable-next-line import/no-nodejs-modules -- A hash reaches nothing outside the program.
import { createHash } from 'node:crypto';

/** A short key for plain data whose text would take too much room. */
export const digestOf = (value: unknown): string =>
  createHash('sha256').update(JSON.stringify(value)).digest('binary');
