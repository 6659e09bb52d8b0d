import { check } from './check';
import type { Options } from './options';

export const explain = (options: Options): Promise<number> => check(options);
