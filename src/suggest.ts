import { distance } from "fastest-levenshtein";

/** The candidates closest to a mistyped name, best first. A full name is also compared by its last part. */
export function nearestNames(name: string, candidates: Iterable<string>, limit = 5): string[] {
  const wanted = name.toLowerCase();
  const score = (candidate: string): number => {
    const full = candidate.toLowerCase();
    return Math.min(distance(wanted, full), distance(lastPart(wanted), lastPart(full)) + 0.5);
  };
  return Array.from(candidates, (candidate) => ({ candidate, score: score(candidate) }))
    .sort((a, b) => a.score - b.score)
    .slice(0, limit)
    .map(({ candidate }) => candidate);
}

/** A sentence to append to an error about an unknown name; empty when there are no candidates. */
export function didYouMean(name: string, candidates: Iterable<string>): string {
  const nearest = nearestNames(name, candidates);
  return nearest.length > 0 ? ` Nearest: ${nearest.join(", ")}.` : "";
}

function lastPart(name: string): string {
  return name.slice(name.lastIndexOf(".") + 1);
}
