import type { Parser } from "./parser.ts";

export interface Range {
  start: number;
  end: number;
}

/** Stands for `max` until the declaration that holds the range has been read to its end. */
export const OPEN_END = Number.POSITIVE_INFINITY;

/** Reads `1, 5 to 9, 20 to max`. `make` gets each range with its last number, not the one after it. */
export function parseRanges<T extends Range>(
  parser: Parser,
  signed: boolean,
  make: (first: number, last: number) => T,
): T[] {
  const ranges: T[] = [];
  do {
    const name = parser.start;
    const first = parser.int32("a number or a range", signed);
    let last = first;
    if (parser.accept("to")) last = parser.accept("max") ? OPEN_END : parser.int32('a number or "max"', signed);
    ranges.push(parser.declare(make(first, last), { name }));
  } while (parser.accept(","));
  return ranges;
}

/** Reads what follows the keyword `reserved`. */
export function parseReserved<T extends Range>(
  parser: Parser,
  owner: { reservedName: string[]; reservedRange: T[] },
  signed: boolean,
  make: (first: number, last: number) => T,
): void {
  if (parser.kind === "string" || parser.kind === "identifier") {
    do {
      parser.count();
      owner.reservedName.push(
        parser.usesEditions ? parser.identifier("a name without quotes") : parser.string("a name in quotes"),
      );
    } while (parser.accept(","));
  } else {
    for (const range of parseRanges(parser, signed, make)) owner.reservedRange.push(range);
  }
  parser.expect(";");
}
