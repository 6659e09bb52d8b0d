// Parses what is new in a long text without holding up the process.
import { findingsInDocument, type DocumentFinding, type ManifestParser } from '../manifest/parse';
import type { CustomKind } from '../manifest/reading';
import { sumOf } from '../model/collections';
import { isIrrelevant } from '../sources/documents';
import { LIMITS } from '../yaml/limits';
import { splitDocuments } from '../yaml/split';
import { inSlices } from './slices';

/** Finds what is wrong with a document's text, on another thread. */
export type ParseAside = (document: string) => Promise<DocumentFinding[]>;

/** About as much as is parsed in a twentieth of a second. */
const MOST_PARSED_AT_ONCE = 50_000;

export const isSlowToParse = (text: string): boolean =>
  text.length > MOST_PARSED_AT_ONCE && text.length <= LIMITS.fileLength;

/** Nothing if so little is new to the parser that it is best parsed at once. */
export function parseAhead(
  text: string,
  parser: ManifestParser,
  kinds: readonly CustomKind[] | undefined,
  parseAside: ParseAside,
): Promise<unknown> | undefined {
  const fresh = splitDocuments(text)
    .map(({ start, end }) => text.slice(start, end))
    .filter((document) => !parser.knows(document));
  if (sumOf(fresh, ({ length }) => length) <= MOST_PARSED_AT_ONCE) return undefined;

  // Only findings come back from the thread, so it gets the documents that placement does not read.
  const goesAside = (document: string): boolean =>
    document.length > MOST_PARSED_AT_ONCE && isIrrelevant(document, kinds);
  const learnAside = async (document: string): Promise<void> => {
    // If the thread fails, the document must not be handed to it again and again.
    const findings = await parseAside(document).catch(() => findingsInDocument(document));
    parser.learn(document, findings);
  };
  const others = parser.parseAhead(fresh.filter((document) => !goesAside(document)));
  return Promise.all([...fresh.filter(goesAside).map(learnAside), inSlices(others, () => true)]);
}
