/**
 * The cells of CSV, as spans of bytes. csv-parse read a tenth as fast. udsv cannot tell `""` from an empty cell, and
 * loses text around a broken quote without a word.
 */
import { bytesToText } from "../columns/text.ts";
import { MAX_COLUMNS } from "../limits.ts";
import type { WireWriter } from "../wire/writer.ts";
import { CR, findLineEnd, LF, passLineEnd, QUOTE, SPACE } from "./text-input.ts";

export const NO_SEPARATOR = -1;

/** `ESCAPED` is quoted, with doubled quotes inside. */
export const Quoting = { NONE: 0, QUOTED: 1, ESCAPED: 2 } as const;

export class CsvScanner {
  /** How many cells the last row has, and how many up to the last that holds something. */
  count = 0;
  filled = 0;
  /** Of each cell, without its quotes. Those past the limit of columns are only counted. */
  readonly starts = new Int32Array(MAX_COLUMNS + 1);
  readonly ends = new Int32Array(MAX_COLUMNS + 1);
  readonly quoting = new Uint8Array(MAX_COLUMNS + 1);
  /** How many line ends the last row has, its own included. */
  lineEnds = 0;
  /** Why its quotes are broken, if they are. */
  problem: string | null = null;
  /** How far it was read. A broken row ends before that if its quote ran on into other lines. */
  reached = 0;
  /** Whether the space after a separator belongs to the separator. */
  skipsSpace = false;
  private readonly separator: number;
  /** The bytes at which a cell with no quotes may end. */
  private readonly stops = new Uint8Array(256);
  private isEscaped = false;

  constructor(separator: number) {
    this.separator = separator;
    for (const byte of [LF, CR, QUOTE, separator]) if (byte !== NO_SEPARATOR) this.stops[byte] = 1;
  }

  /** Reads a row, and gives where the next starts. A quote inside a cell is text, unless `isStrict`. */
  scan(data: Uint8Array, start: number, end: number, isStrict: boolean): number {
    const { separator, starts, ends, quoting } = this;
    this.count = this.filled = this.lineEnds = 0;
    this.problem = null;
    for (let at = start; ; at++) {
      const cell = Math.min(this.count++, MAX_COLUMNS);
      if (this.skipsSpace && cell > 0 && at < end && data[at] === SPACE) at++;
      const first = passSpaces(data, at, end);
      if (first < end && data[first] === QUOTE) {
        const { lineEnds } = this;
        const close = this.findClose(data, first + 1, end);
        at = close < end ? passSpaces(data, close + 1, end) : end;
        if (close === end || (at < end && (this.stops[data[at]] === 0 || data[at] === QUOTE))) {
          const isOpen = close === end || this.lineEnds > lineEnds;
          this.lineEnds = lineEnds;
          return this.broken(data, first, at, end, isOpen ? "is not closed" : "is closed before the cell ends");
        }
        starts[cell] = first + 1;
        ends[cell] = close;
        quoting[cell] = this.isEscaped ? Quoting.ESCAPED : Quoting.QUOTED;
        this.filled = this.count;
      } else {
        starts[cell] = at;
        for (at = this.findStop(data, first, end); at < end && data[at] === QUOTE; ) {
          if (isStrict) return this.broken(data, at, at, end, "seems to close one from an earlier line");
          at = this.findStop(data, at + 1, end);
        }
        ends[cell] = at;
        quoting[cell] = Quoting.NONE;
        if (at > first) this.filled = this.count;
      }
      if (at < end && data[at] === separator) continue;
      this.lineEnds++;
      this.reached = at;
      return passLineEnd(data, at, end);
    }
  }

  /** Appends the text of a cell of the last row. */
  copy(data: Uint8Array, cell: number, out: WireWriter): void {
    const from = out.length;
    out.raw(data, this.starts[cell], this.ends[cell]);
    if (this.quoting[cell] !== Quoting.ESCAPED) return;
    const { bytes, length } = out;
    let to = from;
    for (let at = from; at < length; at += bytes[at] === QUOTE ? 2 : 1) bytes[to++] = bytes[at];
    out.length = to;
  }

  /** The start of a cell of the last row, trimmed. */
  text(data: Uint8Array, cell: number, limit: number): string {
    const start = this.starts[cell];
    const text = bytesToText(data.subarray(start, Math.min(this.ends[cell], start + limit))).trim();
    return this.quoting[cell] === Quoting.ESCAPED ? text.replaceAll('""', '"') : text;
  }

  private findStop(data: Uint8Array, start: number, end: number): number {
    const { stops } = this;
    let at = start;
    while (at + 4 <= end && (stops[data[at]] | stops[data[at + 1]] | stops[data[at + 2]] | stops[data[at + 3]]) === 0) {
      at += 4;
    }
    while (at < end && stops[data[at]] === 0) at++;
    return at;
  }

  /** The closing quote, or `end`. */
  private findClose(data: Uint8Array, start: number, end: number): number {
    this.isEscaped = false;
    for (let at = this.findStop(data, start, end); at < end; at = this.findStop(data, at + 1, end)) {
      const byte = data[at];
      if (byte === QUOTE) {
        if (at + 1 === end || data[at + 1] !== QUOTE) return at;
        this.isEscaped = true;
        at++;
      } else if (byte === LF || (byte === CR && data[at + 1] !== LF)) this.lineEnds++;
    }
    return end;
  }

  /** The row ends with the line of the quote, so that the rows which an open quote ran over are still read. */
  private broken(data: Uint8Array, quote: number, reached: number, end: number, fault: string): number {
    const lineEnd = findLineEnd(data, quote, end);
    this.problem = `The quote in cell ${this.count} ${fault}.`;
    this.reached = Math.max(reached, lineEnd);
    this.lineEnds++;
    return passLineEnd(data, lineEnd, end);
  }
}

export function passSpaces(data: Uint8Array, start: number, end: number): number {
  let at = start;
  while (at < end && data[at] === SPACE) at++;
  return at;
}
