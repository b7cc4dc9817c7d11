/** Cuts JSON text into values: one a line, several in a row, pretty-printed, or the elements of an array. */
import {
  CLOSE_LIST,
  CLOSE_OBJECT,
  COMMA,
  END,
  JsonFault,
  JsonScanner,
  OPEN_LIST,
  OPEN_OBJECT,
} from "./json-scanner.ts";
import {
  CR,
  findLineEnd,
  LF,
  passLineEnd,
  QUOTE,
  type RowSource,
  SPACE,
  Step,
  TAB,
  type TextInput,
} from "./text-input.ts";

/** What is made of the values. */
export interface ValueSink {
  /** Adds the scanner's next value as a row, or throws a `JsonFault`. */
  read(scanner: JsonScanner): void;
  /** Takes back all but so many rows of the batch, and any part of one. */
  truncate(rows: number): void;
  /** Adds the row that stands for a bad value. */
  addBad(): void;
  isFull(): boolean;
}

/** A fault this near the end of what has arrived may be a token that is cut off. */
const TOKEN_BYTES = 16;

export class JsonValues implements RowSource {
  private readonly input: TextInput;
  private readonly sink: ValueSink;
  private readonly scanner = new JsonScanner();
  /** Whether an array at the top holds the values. It does only if the input starts with one. */
  private opensArrays: boolean;
  private isInArray = false;
  /** Whether the last sound value had a line to itself. */
  private isOneALine = false;
  /** How far the next value is indented; -1 if something else comes first on its line. */
  private indent = 0;
  /** The offset that a broken value ran on to, over lines that are then read again. */
  private overrun = 0;
  /** Where a second one from among those lines ran on to. Up to there, a value must end on its line. */
  private doubted = 0;
  private doubtedLineEnd = 0;

  constructor(input: TextInput, sink: ValueSink, opensArrays: boolean = true) {
    this.input = input;
    this.sink = sink;
    this.opensArrays = opensArrays;
  }

  isFull(): boolean {
    return this.sink.isFull();
  }

  step(): Step {
    const { input, scanner, sink } = this;
    if (!this.passBetween()) return Step.MORE;
    if (input.at === input.end) return this.finish();
    scanner.reset(input.data, input.at, this.readableEnd());
    try {
      sink.read(scanner);
      this.checkFollower();
    } catch (fault) {
      if (!(fault instanceof JsonFault)) throw fault;
      sink.truncate(input.numRows);
      return this.takeBad(fault.reason);
    }
    if (this.isNearEnd()) {
      sink.truncate(input.numRows);
      return Step.MORE;
    }
    input.takeRow(scanner.at, scanner.lineEnds);
    this.isOneALine = scanner.lineEnds === 0 && this.indent >= 0;
    this.indent = -1;
    return Step.NEXT;
  }

  /** Moves to the next value or the end, and says whether it got there. A comma between values is optional. */
  private passBetween(): boolean {
    const { input } = this;
    const { data, end, ended } = input;
    while (input.at < end && (ended || input.at + 3 <= end)) {
      const byte = data[input.at];
      if (byte === LF || byte === CR) {
        input.at = passLineEnd(data, input.at, end);
        input.line++;
        this.indent = 0;
        continue;
      }
      if (byte === OPEN_LIST && this.opensArrays && !this.isInArray) this.isInArray = true;
      else if (byte === CLOSE_LIST && this.isInArray) this.isInArray = false;
      else if (input.hasByteOrderMark(input.at)) input.at += 2;
      else if (byte !== SPACE && byte !== TAB && byte !== COMMA) {
        this.opensArrays &&= this.isInArray;
        return true;
      }
      input.at++;
      if (this.indent >= 0) this.indent++;
    }
    return ended;
  }

  /** Keeps lines that each leave a bracket open from each being read through all the others. */
  private readableEnd(): number {
    const { data, at, end, offset } = this.input;
    if (offset + at >= this.doubted) return end;
    if (offset + at >= this.doubtedLineEnd) this.doubtedLineEnd = offset + findLineEnd(data, at, this.doubted - offset);
    return this.doubtedLineEnd < this.doubted ? this.doubtedLineEnd - offset : end;
  }

  private finish(): Step {
    if (!this.isInArray) return Step.END;
    this.isInArray = false;
    this.sink.addBad();
    this.input.takeBadRow(this.input.end, 0, 'The input ends before the "]" that closes its array.');
    return Step.NEXT;
  }

  private isNearEnd(): boolean {
    return !this.input.ended && this.scanner.at + TOKEN_BYTES > this.input.end;
  }

  /** A brace too many can end a value early, which only the rest of its line shows. */
  private checkFollower(): void {
    const { scanner } = this;
    const { bytes, end } = scanner;
    const isObject = bytes[this.input.at] === OPEN_OBJECT;
    let { at } = scanner;
    let hasComma = false;
    for (; at < end && (bytes[at] === SPACE || bytes[at] === TAB || bytes[at] === COMMA); at++) {
      hasComma ||= bytes[at] === COMMA;
    }
    const byte = at < end ? bytes[at] : END;
    if (byte === END) scanner.at = at;
    if (byte === END || byte === LF || byte === CR || (isObject && byte === OPEN_OBJECT)) return;
    if (this.isInArray && (byte === CLOSE_LIST || (hasComma && !this.isKeyAt(at)))) return;
    scanner.at = at;
    throw scanner.unexpected(this.isInArray ? '"," or "]"' : "the end of the line");
  }

  private isKeyAt(at: number): boolean {
    const { bytes } = this.scanner;
    return bytes[at] === QUOTE && bytes[this.input.at] === OPEN_OBJECT;
  }

  /** A value with sound syntax ends where it ends. Another ends with its line, or with those that are indented below. */
  private takeBad(reason: string): Step {
    const { input, scanner } = this;
    const line = input.line + scanner.lineEnds;
    const syntax = this.syntaxFault();
    if (this.isNearEnd()) return Step.MORE;
    if (syntax !== null) return this.takeBroken(syntax);
    this.sink.addBad();
    input.takeBadRow(scanner.at, scanner.lineEnds, line > input.line ? `${reason} See line ${line}.` : reason);
    this.indent = -1;
    return Step.NEXT;
  }

  private syntaxFault(): string | null {
    const { input, scanner } = this;
    scanner.reset(input.data, input.at, this.readableEnd());
    try {
      scanner.skip();
      this.checkFollower();
      return null;
    } catch (fault) {
      if (fault instanceof JsonFault) return fault.reason;
      throw fault;
    }
  }

  private takeBroken(syntax: string): Step {
    const { input, scanner } = this;
    const { data, end } = input;
    let stop = findLineEnd(data, input.at, end);
    let lineEnds = 0;
    for (let next = stop; next < end; ) {
      const start = passLineEnd(data, next, end);
      let first = start;
      while (first < end && (data[first] === SPACE || data[first] === TAB)) first++;
      if (first + 3 > end && !input.ended) return Step.MORE;
      if (first === end || !this.continuesValue(data[first], first - start)) break;
      next = stop = findLineEnd(data, first, end);
      lineEnds++;
    }
    if (stop === end && !input.ended) return Step.MORE;
    const isCut = scanner.lineEnds > lineEnds || (scanner.at === scanner.end && scanner.end < end);
    if (scanner.lineEnds > lineEnds) {
      if (input.offset + input.at < this.overrun) this.doubted = Math.max(this.doubted, input.offset + scanner.at);
      this.overrun = input.offset + scanner.at;
    }
    const cause = isCut ? "The line ends before its value does." : syntax;
    const place = !isCut && scanner.lineEnds > 0 ? ` in line ${input.line + scanner.lineEnds}` : "";
    const isShared = this.isInArray ? !this.isOneALine && lineEnds === 0 : this.indent < 0;
    this.sink.addBad();
    input.takeBadRow(
      stop,
      lineEnds,
      `Invalid JSON${place}. ${cause}${isShared ? " The rest of the line is not read." : ""}`,
    );
    // The bracket that closes the array may have gone with it.
    if (data.subarray(stop, Math.min(end, stop + 3)).every((byte) => byte <= SPACE) && stop + 3 > end)
      this.isInArray = false;
    return Step.NEXT;
  }

  /** Whether a line with this first byte is part of the broken value before it. */
  private continuesValue(byte: number, indent: number): boolean {
    if (byte === CLOSE_LIST) return !this.isInArray || indent > Math.max(this.indent, 0);
    if (byte === CLOSE_OBJECT) return true;
    if (this.isOneALine && byte === OPEN_OBJECT) return indent > this.indent + 1;
    return byte === QUOTE || indent > Math.max(this.indent, 0);
  }
}
