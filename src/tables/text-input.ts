/** What the readers of CSV and JSON share: UTF-8 text in a window, cut into batches of rows. */
import { WirecolError } from "../errors.ts";
import { copyOf, NO_BYTES } from "../framing/bytes.ts";
import { MAX_DAMAGE_BYTES } from "../framing/limits.ts";
import { SourceStream } from "../framing/source-stream.ts";
import type { ByteStream } from "../framing/types.ts";
import { Window } from "../framing/window.ts";
import { utf16Of } from "./sniff.ts";
import type { BadRow } from "./types.ts";

/** The longest row of CSV, or value of JSON, in bytes of UTF-8. */
export const MAX_TEXT_ROW_BYTES = 2 ** 28;
/** Keeps the offsets of a batch within 32 bits, whatever size is asked for. */
const MAX_TEXT_BATCH_BYTES = 2 ** 26;
const READ_BYTES = 2 ** 18;

export const TAB = 0x09;
export const LF = 0x0a;
export const CR = 0x0d;
export const SPACE = 0x20;
export const QUOTE = 0x22;

/** `MORE` is the answer wherever bytes that have not arrived could change it. */
export const Step = { NEXT: 0, MORE: 1, END: 2 } as const;
export type Step = (typeof Step)[keyof typeof Step];

export interface RowSource {
  /** Takes a row, or what lies between rows, by moving the input on. */
  step(): Step;
  /** Whether the batch must end before it has its bytes. */
  isFull(): boolean;
}

export interface TextRows {
  readonly numRows: number;
  readonly lines: Float64Array;
  readonly bad: readonly BadRow[];
}

export class TextInput {
  /** The bytes from `at` to `end` are unread. */
  data: Uint8Array = NO_BYTES;
  at = 0;
  end = 0;
  /** Whether `end` is the end of the input. */
  ended = false;
  /** The offset of `data[0]`. */
  offset = 0;
  /** The line at `at`. */
  line = 1;
  private lines: number[] = [];
  private bad: BadRow[] = [];
  private lastRowBytes = 0;
  readonly #bytes: ByteStream;
  readonly #window = new Window({ blockBytes: 4 * READ_BYTES });
  #keepsAll = false;

  private constructor(bytes: ByteStream) {
    this.#bytes = bytes;
  }

  static async open(bytes: ByteStream): Promise<TextInput> {
    const { data } = await bytes.peek(2, 2);
    const encoding = utf16Of(data);
    const input = new TextInput(encoding ? new SourceStream(toUtf8(bytes, encoding), { file: bytes.file }) : bytes);
    await input.fill(4);
    if (input.hasByteOrderMark(0)) input.at = 3;
    if (input.data.subarray(0, Math.min(input.end, 2)).includes(0)) {
      throw input.error("data", "The input is not UTF-8, nor UTF-16 with a byte-order mark. Save it as UTF-8.");
    }
    return input;
  }

  get numRows(): number {
    return this.lines.length;
  }

  hasByteOrderMark(at: number): boolean {
    return at + 3 <= this.end && this.data[at] === 0xef && this.data[at + 1] === 0xbb && this.data[at + 2] === 0xbf;
  }

  /** Reads until so many bytes are unread, or the input ends. */
  async fill(wanted: number): Promise<void> {
    const window = this.#window;
    const position = this.offset + this.at;
    if (!this.#keepsAll) window.at = this.at;
    await window.fill(this.#bytes, this.at - window.at + wanted);
    ({ data: this.data, end: this.end, ended: this.ended, offset: this.offset } = window);
    this.at = position - this.offset;
  }

  /** The rows in about `size` bytes. None only at the end. */
  async readRows(source: RowSource, size: number): Promise<TextRows> {
    const stop = this.offset + this.at + Math.min(size, MAX_TEXT_BATCH_BYTES);
    while (this.#takeRows(source, stop) === Step.MORE) {
      const held = this.end - this.at;
      if (held > MAX_TEXT_ROW_BYTES + READ_BYTES) throw this.#tooLong(this.line);
      // A row is read from its start again, so doubling keeps the time linear. Room for several makes that rare.
      const wanted = Math.max(2 * held + 1, this.#keepsAll ? 0 : Math.min(4 * this.lastRowBytes, MAX_TEXT_BATCH_BYTES));
      await this.fill(Math.min(wanted, MAX_TEXT_ROW_BYTES + 2 * READ_BYTES));
    }
    const rows = { numRows: this.numRows, lines: new Float64Array(this.lines), bad: this.bad };
    this.lines = [];
    this.bad = [];
    return rows;
  }

  /** The same, but they stay unread. */
  async peekRows(source: RowSource, size: number): Promise<TextRows> {
    const { line } = this;
    const position = this.offset + this.at;
    this.#keepsAll = true;
    const rows = await this.readRows(source, size);
    this.#keepsAll = false;
    this.at = position - this.offset;
    this.line = line;
    return rows;
  }

  /** Counts the bytes up to `end`, which hold so many line ends, as a row. */
  takeRow(end: number, lineEnds: number): void {
    this.lastRowBytes = end - this.at;
    if (this.lastRowBytes > MAX_TEXT_ROW_BYTES) throw this.#tooLong(this.line);
    this.lines.push(this.line);
    this.at = end;
    this.line += lineEnds;
  }

  takeBadRow(end: number, lineEnds: number, reason: string): void {
    const bytes = copyOf(this.data, this.at, Math.min(end, this.at + MAX_DAMAGE_BYTES));
    this.bad.push({ row: this.numRows, reason, bytes });
    this.takeRow(end, lineEnds);
  }

  error(kind: "data" | "limit", reason: string, line?: number): WirecolError {
    return new WirecolError(kind, reason, { file: this.#bytes.file, line });
  }

  #takeRows(source: RowSource, stop: number): Step {
    while ((this.numRows === 0 && !this.#keepsAll) || (this.offset + this.at < stop && !source.isFull())) {
      const step = source.step();
      if (step !== Step.NEXT) return step;
    }
    return Step.END;
  }

  #tooLong(line: number): WirecolError {
    const reason = `The row or value that starts here does not end within ${MAX_TEXT_ROW_BYTES / 2 ** 20} MiB, which is the limit.`;
    return this.error("limit", reason, line);
  }
}

/** The first CR or LF from `start`, or `end`. */
export function findLineEnd(data: Uint8Array, start: number, end: number): number {
  let at = start;
  while (at < end && data[at] !== LF && data[at] !== CR) at++;
  return at;
}

/** Passes over the line end at `at`. Python on Windows can write one as CR CR LF. */
export function passLineEnd(data: Uint8Array, at: number, end: number): number {
  if (at >= end) return end;
  if (data[at] === LF || at + 1 === end) return at + 1;
  if (data[at + 1] === LF) return at + 2;
  return at + 2 < end && data[at + 1] === CR && data[at + 2] === LF ? at + 3 : at + 1;
}

async function* toUtf8(bytes: ByteStream, encoding: string): AsyncGenerator<Uint8Array> {
  const decoder = new TextDecoder(encoding, { fatal: true });
  const encoder = new TextEncoder();
  const convert = (chunk?: Uint8Array): Uint8Array => {
    try {
      return encoder.encode(decoder.decode(chunk, { stream: chunk !== undefined }));
    } catch (cause) {
      throw new WirecolError("data", "The input starts as UTF-16, but is not valid.", { file: bytes.file }, { cause });
    }
  };
  for await (const chunk of bytes.chunks()) yield convert(chunk);
  yield convert();
}
