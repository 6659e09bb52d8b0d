// The engine's helpers for words and terminals, apart from the rest so that `--help` stays quick.
export {
  NO_PAINT,
  printable,
  severityStyle,
  type Paint,
  type TerminalStyle,
} from '../features/terminal-text';
export { addToCount, entryIn, firstOfEach, groupBy, sumOf } from '../model/collections';
export { listOf, plural, shell } from '../model/words';
export { countCoverage, coverageLines, unitCounts } from './coverage-text';
