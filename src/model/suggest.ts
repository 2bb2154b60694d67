import { distance } from "fastest-levenshtein";

const letters = (word: string) => [...word].sort().join("");

/** The candidate that a mistyped or unfinished word most likely meant, if one is close. */
export function closest(word: string, candidates: readonly string[]): string | undefined {
  let best: string | undefined;
  let least = Math.min(3, Math.ceil(word.length / 2));
  for (const candidate of candidates) {
    if (Math.abs(candidate.length - word.length) >= least) continue;
    let edits = distance(word, candidate);
    // Two letters that changed places are one slip.
    if (edits === 2 && letters(word) === letters(candidate)) edits = 1;
    if (edits < least) [best, least] = [candidate, edits];
  }
  if (best || word.length < 3) return best;
  const longer = candidates.filter((candidate) => candidate.startsWith(word));
  return longer.length === 1 ? longer[0] : undefined;
}
