/** What to write instead of the operators and functions of SQL, jq and JavaScript. */
import type { Scanner } from "../plan/scanner.ts";

const LIKE = "To look inside text, write like '%text%'.";
const CONVERT = "To convert, write text(x), int64(x) or the like.";
const FALLBACK = "For a fallback, write coalesce(a, b).";

/** The first that matches counts. */
const OPERATORS: readonly (readonly [RegExp, string])[] = [
  [/&&/y, 'Write "and".'],
  [/\|\|/y, 'Between conditions, write "or". Nothing joins text.'],
  [/\|/y, 'There are no pipes: write length(x), or "or" between conditions.'],
  [/!(?!=)/y, 'Write "not".'],
  [/between\b/iy, 'Write two comparisons joined by "and".'],
  [/ilike\b|~/iy, `${LIKE} Case counts.`],
  [/\?\?/y, FALLBACK],
  [/::/y, CONVERT],
  [/%/y, 'There is no "%".'],
  [/\.[A-Za-z_]/y, "A path starts with a name, and cannot follow a function."],
  [/[‘’“”]/y, "Write straight quotes."],
  [/[<>=]|!=/y, 'Comparisons do not chain: join them with "and".'],
  [/,/y, "Give each on its own."],
];

const FUNCTIONS: readonly (readonly [RegExp, string])[] = [
  [/^(len|size|count|cardinality|array_length)$/, "For the elements of a list, write length(x)."],
  [/^(sum|min|max|avg)$/, "There are no aggregates: leave those to a tool such as DuckDB."],
  [/^(has|exists|isnull)$/, 'Write "is null" or "is not null".'],
  [/^(contains|includes|(starts|ends)_?with)$/, `${LIKE} To look in a list, write any(list = value).`],
  [/^(str|string|to_?string|number|to_?number|cast)$/, CONVERT],
  [/^(ifnull|nvl)$/, FALLBACK],
];

/** For what comes next, where that was not expected. */
export function remedyForOperator(scanner: Scanner): string | undefined {
  return OPERATORS.find(([pattern]) => scanner.peek(pattern))?.[1];
}

export function remedyForFunction(name: string): string | undefined {
  return FUNCTIONS.find(([pattern]) => pattern.test(name))?.[1];
}
