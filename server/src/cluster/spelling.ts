import { distance } from 'fastest-levenshtein';

const MOST_SUGGESTIONS = 3;

/** Up to three candidates that `written` could be a misspelling of, likeliest first. */
export function nearestSpellings(written: string, candidates: Iterable<string>): string[] {
  const lower = written.toLowerCase();
  const allowed = lower.length < 3 ? 0 : Math.min(3, Math.ceil(lower.length / 4) + (lower.length > 3 ? 1 : 0));
  const near: [string, number][] = [];
  for (const candidate of candidates) {
    if (candidate === written || Math.abs(candidate.length - lower.length) > allowed) continue;
    const edits = distance(lower, candidate.toLowerCase());
    if (edits <= allowed) near.push([candidate, edits]);
  }
  return near.sort((a, b) => a[1] - b[1]).slice(0, MOST_SUGGESTIONS).map(([candidate]) => candidate);
}
