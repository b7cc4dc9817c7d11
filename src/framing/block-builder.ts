import { ByteList, prefetch } from "./bytes.ts";
import type { Framing } from "./names.ts";
import type { Block, BlockOptions, Damage, PartialRecord } from "./types.ts";
import type { Window } from "./window.ts";

/** Finds the frames in a window. */
export interface Framer {
  /**
   * Adds the whole records from `window.at` on and moves past them. Returns how many bytes must be there before
   * another scan can get further, or DONE.
   */
  scan(window: Window, block: BlockBuilder): number;
  /** The line at `window.at`, for framings that have lines. */
  readonly line?: number;
  /** The start of a frame that was moved past but is not yet accounted for. */
  readonly openFrame?: number;
  /** What there is of the record at `window.at`, after a scan that stopped there. */
  partial(window: Window): PartialRecord | null;
}

export const DONE = 0;

/** Each length says where the next one is, so their cache misses come one by one, unless the bytes are fetched first. */
const PREFETCH_BYTES = 2 ** 14;
/** Between larger records there is too much that need not be fetched. */
const MAX_PREFETCHED_RECORD_BYTES = 2 ** 10;

/** Gathers the records of the next block, and keeps count of all. Positions index the window. */
export class BlockBuilder {
  count = 0;
  readonly context = new ByteList();
  /** Only frames that start in this range of offsets are kept. */
  readonly rangeStart: number;
  readonly rangeEnd: number;
  /** The size of the trailers and control frames so far. */
  controlBytes = 0;
  #firstRecord: number;
  /** The offset of the first byte that the block accounts for; -1 while it has none. */
  #start = -1;
  #framingBytes = 0;
  #otherBytes = 0;
  #unknownBytes = 0;
  // Engines make typed arrays of up to 64 bytes cheaply, and choosing a framing makes many builders.
  #starts = new Int32Array(8);
  #ends = new Int32Array(8);
  #frames = new Float64Array(8);
  #damage: Damage[] = [];
  #tombstones: number[] | undefined;
  #blankLines = 0;
  /** For records that are not the window's own bytes: what they are, and by index their sizes in the input and lines. */
  #copied: { readonly data: ByteList; readonly sizes: number[]; readonly lines: number[] } | undefined;
  readonly #options: BlockOptions;

  constructor(options: BlockOptions) {
    this.#options = options;
    this.#firstRecord = options.from?.record ?? 0;
    this.rangeStart = options.range?.start ?? 0;
    this.rangeEnd = options.range?.end ?? Infinity;
  }

  get isEmpty(): boolean {
    return this.#start < 0;
  }

  /** Whether the block needs nothing of the window. */
  get isCopied(): boolean {
    return this.#copied !== undefined;
  }

  /** `frame` is the offset of the record's frame, which must be before `rangeEnd`. `overhead` is the rest of its size. */
  add(frame: number, start: number, end: number, overhead: number): void {
    if (frame < this.rangeStart) this.#firstRecord++;
    else {
      this.#push(frame, start, end);
      this.#framingBytes += overhead;
    }
  }

  addTombstone(frame: number, at: number, overhead: number): void {
    this.#tombstones ??= [];
    if (frame >= this.rangeStart) this.#tombstones.push(this.count);
    this.add(frame, at, at, overhead);
  }

  /** Appends to the block's own memory some bytes for the frame at this offset, and returns their position there. */
  copy(frame: number, bytes: Uint8Array): number {
    this.#copied ??= { data: new ByteList(), sizes: [], lines: [] };
    const { data } = this.#copied;
    const position = data.length;
    if (frame >= this.rangeStart) data.append(bytes);
    return position;
  }

  /** Adds a record by its positions among the copied bytes. It stands for `size` bytes of the input. */
  addCopied(frame: number, start: number, end: number, size: number, line?: number): void {
    if (this.#copied && frame >= this.rangeStart) {
      this.#copied.sizes[this.count] = size;
      if (line !== undefined) this.#copied.lines[this.count] = line;
    }
    this.add(frame, start, end, 0);
  }

  /**
   * Adds delimited records of 1 to 16,383 bytes, from the frame at `from` and while frames start before `stop`. Returns
   * the position of the first frame that it leaves. Such records are so many that they get a loop with no call in it.
   */
  addShortDelimited({ data, end, offset }: Window, from: number, stop: number): number {
    const [starts, ends, frames] = [this.#starts, this.#ends, this.#frames];
    const last = Math.min(stop, end - 1) | 0;
    let index = this.count;
    let at = from;
    let framingBytes = 0;
    let cachedUntil = 0;
    // The first record of a block, and one that needs more room, are left to `add`.
    while (at < last && index > 0 && index < starts.length) {
      if (at >= cachedUntil && at - starts[index - 1] < MAX_PREFETCHED_RECORD_BYTES) {
        cachedUntil = Math.min(at + PREFETCH_BYTES, end) | 0;
        prefetch(data, at, cachedUntil);
      }
      // With no branch on the size of the length, which a processor could not predict.
      const more = data[at] >> 7;
      const high = data[at + 1] & -more;
      const start = at + 1 + more;
      const next = start + ((data[at] & 0x7f) | (high << 7));
      if (high > 0x7f || next === start || next > end) break;
      starts[index] = start;
      ends[index] = next;
      frames[index++] = offset + at;
      framingBytes += 1 + more;
      at = next;
    }
    this.count = index;
    this.#framingBytes += framingBytes;
    return at;
  }

  /** Counts bytes that hold no record: a line or a frame, or a top-level field that is not an element. */
  passOver(
    offset: number,
    length: number,
    role: "framing" | "blank" | "control" | "context" | "other" | "unknown",
  ): void {
    if (offset < this.rangeStart || length === 0) return;
    if (this.#start < 0) this.#start = offset;
    if (role === "blank") this.#blankLines++;
    if (role === "control") this.controlBytes += length;
    if (role === "framing" || role === "blank" || role === "control") this.#framingBytes += length;
    else this.#otherBytes += length;
    if (role === "unknown") this.#unknownBytes += length;
  }

  /** `at` is the position that reading goes on from. Returns whether it should. */
  addDamage(damage: Omit<Damage, "index">, at: number): boolean {
    const skipping = this.#options.onError === "skip";
    // When failing, damage before the range counts too: there is no way past it.
    if (skipping && damage.offset < this.rangeStart) this.#firstRecord++;
    else {
      this.#damage.push({ index: this.count, ...damage });
      this.#push(damage.offset, at, at);
    }
    return skipping;
  }

  /** Makes a block of what was gathered, and starts the next. */
  take(
    head: Pick<Block, "file" | "framing" | "offset" | "line">,
    data: Uint8Array,
    end: Omit<Block["end"], "record">,
  ): Block {
    const { count } = this;
    const firstRecord = this.#firstRecord;
    const copied = this.#copied;
    const block: Block = {
      // V8 adds properties to a spread copy so slowly that it would take most of the time of a small file.
      file: head.file,
      framing: head.framing,
      offset: copied ? null : head.offset,
      line: copied ? undefined : head.line,
      lines: copied?.lines.length
        ? Float64Array.from({ length: count }, (_, index) => copied.lines[index] ?? 0)
        : undefined,
      sizes: copied && Int32Array.from({ length: count }, (_, index) => copied.sizes[index] ?? 0),
      skipBytes: this.#options.skipBytes,
      tombstones: this.#tombstones,
      otherBytes: this.#otherBytes,
      blankLines: this.#blankLines,
      confluent: this.#options.confluent ?? false,
      records: {
        data: copied?.data.take() ?? data,
        starts: this.#starts.slice(0, count),
        ends: this.#ends.slice(0, count),
      },
      frames: this.#frames.slice(0, count),
      firstRecord,
      start: this.isEmpty ? end.offset : this.#start,
      framingBytes: this.#framingBytes,
      end: { offset: end.offset, record: firstRecord + count, line: end.line },
      damage: this.#damage,
      elements: readsElements(head.framing, this.#options)
        ? { context: this.context.take(), unknownBytes: this.#unknownBytes }
        : undefined,
    };
    this.#firstRecord += count;
    this.#damage = [];
    this.count = 0;
    this.#start = -1;
    this.#framingBytes = this.#otherBytes = this.#unknownBytes = this.#blankLines = 0;
    this.#tombstones = this.#copied = undefined;
    return block;
  }

  #push(frame: number, start: number, end: number): void {
    const index = this.count++;
    if (this.#start < 0) this.#start = frame;
    if (index === this.#starts.length) this.#grow();
    this.#starts[index] = start;
    this.#ends[index] = end;
    this.#frames[index] = frame;
  }

  #grow(): void {
    const grown = <T extends Int32Array | Float64Array>(old: T, fresh: T): T => {
      fresh.set(old);
      return fresh;
    };
    const length = 4 * this.#starts.length;
    this.#starts = grown(this.#starts, new Int32Array(length));
    this.#ends = grown(this.#ends, new Int32Array(length));
    this.#frames = grown(this.#frames, new Float64Array(length));
  }
}

export function readsElements(framing: Framing, { elements }: BlockOptions): boolean {
  return elements !== undefined && framing === "message";
}
