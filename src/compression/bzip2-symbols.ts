/** The first half of decoding a bzip2 block: Huffman codes, runs of zeros, and move-to-front. */
import type { Feed, Parsing } from "./parsing-codec.ts";

const MAX_TABLES = 6;
const MAX_CODE_BITS = 20;
const MAX_SYMBOLS = 258;
/** The table changes after this many symbols. */
const GROUP_SYMBOLS = 50;
/** Codes up to this length take one lookup. */
const LOOKUP_BITS = 10;
/** The symbols 0 and 1 are the digits of a run's length. */
const LAST_RUN_SYMBOL = 1;

function invalid(): Error {
  return new Error("a block is invalid");
}

/** Reads the highest bit first. */
export class BitReader {
  readonly feed: Feed;
  /** The lowest `count` bits of `held` have been taken from the feed and are still to be read. */
  held = 0;
  count = 0;

  constructor(feed: Feed) {
    this.feed = feed;
  }

  /** At most 24 bits. */
  *read(length: number): Parsing<number> {
    const { feed } = this;
    for (; this.count < length; this.count += 8) {
      if (feed.at === feed.chunk.length) yield* feed.peek();
      this.held = (this.held << 8) | feed.chunk[feed.at++];
    }
    this.count -= length;
    return (this.held >>> this.count) & ((1 << length) - 1);
  }
}

/** A canonical Huffman code. An entry is a symbol times 32, plus the length of its code. */
class HuffmanTable {
  /** By the next `LOOKUP_BITS` bits. Zero stands for a longer code. */
  readonly lookup = new Uint16Array(2 ** LOOKUP_BITS);
  /** For each length: the first code past those that have it, and what to add to a code for its place in `#entries`. */
  readonly #ends = new Int32Array(MAX_CODE_BITS + 1);
  readonly #shifts = new Int32Array(MAX_CODE_BITS + 1);
  readonly #entries = new Uint16Array(MAX_SYMBOLS);

  build(lengths: Uint8Array): void {
    this.lookup.fill(0);
    for (let length = 1, code = 0, count = 0; length <= MAX_CODE_BITS; length++, code <<= 1) {
      this.#shifts[length] = count - code;
      for (let symbol = 0; symbol < lengths.length; symbol++) {
        if (lengths[symbol] !== length) continue;
        const entry = symbol * 32 + length;
        const spare = LOOKUP_BITS - length;
        if (spare >= 0) this.lookup.fill(entry, code << spare, (code + 1) << spare);
        this.#entries[count++] = entry;
        code++;
      }
      if (code > 1 << length) throw invalid();
      this.#ends[length] = code;
    }
  }

  /** The entry of a long code, from the next `MAX_CODE_BITS` bits. */
  search(next: number): number {
    for (let length = LOOKUP_BITS + 1; length <= MAX_CODE_BITS; length++) {
      const code = next >>> (MAX_CODE_BITS - length);
      if (code < this.#ends[length]) return this.#entries[code + this.#shifts[length]];
    }
    throw invalid();
  }
}

export class SymbolDecoder {
  readonly #tables = Array.from({ length: MAX_TABLES }, () => new HuffmanTable());
  /** The table of each group of symbols. */
  readonly #selectors = new Uint8Array(2 ** 15);
  /** The bytes that occur, the most recent first. */
  readonly #recent = new Uint8Array(256);
  readonly #recentWords = new Int32Array(this.#recent.buffer);
  #output = new Uint8Array(0);
  #groups = 0;
  #endSymbol = 0;
  /** How far `#decodeAvailable` has come: symbols read, bytes written, and the weight of a run's next digit. */
  #symbols = 0;
  #written = 0;
  #weight = 1;

  /** Gives the block as the Burrows-Wheeler transform left it, valid until the next call. */
  *decode(bits: BitReader, most: number): Parsing<Uint8Array> {
    if (this.#output.length < most) this.#output = new Uint8Array(most);
    yield* this.#readAlphabet(bits);
    const tables = yield* bits.read(3);
    if (tables < 2 || tables > MAX_TABLES) throw invalid();
    yield* this.#readSelectors(bits, tables);
    for (const table of this.#tables.slice(0, tables)) table.build(yield* this.#readLengths(bits));
    [this.#symbols, this.#written, this.#weight] = [0, 0, 1];
    while (!this.#decodeAvailable(bits, most)) yield* bits.feed.peek();
    return this.#output.subarray(0, this.#written);
  }

  /** A bit for each 16 bytes, then a bit for each byte of those that are set. */
  *#readAlphabet(bits: BitReader): Parsing {
    let count = 0;
    const ranges = yield* bits.read(16);
    for (let range = 0; range < 16; range++) {
      const used = ranges & (0x8000 >> range) ? yield* bits.read(16) : 0;
      for (let low = 0; low < 16; low++) if (used & (0x8000 >> low)) this.#recent[count++] = 16 * range + low;
    }
    if (count === 0) throw invalid();
    this.#endSymbol = count + 1;
  }

  /** Each is its rank among the tables that were used last, in unary. */
  *#readSelectors(bits: BitReader, tables: number): Parsing {
    const recent = Uint8Array.of(0, 1, 2, 3, 4, 5);
    this.#groups = yield* bits.read(15);
    for (let group = 0; group < this.#groups; group++) {
      let rank = 0;
      while (yield* bits.read(1)) if (++rank === tables) throw invalid();
      const table = recent[rank];
      for (; rank > 0; rank--) recent[rank] = recent[rank - 1];
      recent[0] = table;
      this.#selectors[group] = table;
    }
  }

  /** Each is the one before it, changed in steps of one. */
  *#readLengths(bits: BitReader): Parsing<Uint8Array> {
    const lengths = new Uint8Array(this.#endSymbol + 1);
    let length = yield* bits.read(5);
    for (let symbol = 0; symbol < lengths.length; ) {
      if (length < 1 || length > MAX_CODE_BITS) throw invalid();
      if (yield* bits.read(1)) length += (yield* bits.read(1)) ? -1 : 1;
      else lengths[symbol++] = length;
    }
    return lengths;
  }

  /**
   * Says whether it reached the end of the block. It looks `MAX_CODE_BITS` ahead, which never passes the end of the
   * stream, since 80 bits follow every block.
   */
  #decodeAvailable(bits: BitReader, most: number): boolean {
    const { feed } = bits;
    const { chunk } = feed;
    const output = this.#output;
    const recent = this.#recent;
    const words = this.#recentWords;
    const endSymbol = this.#endSymbol;
    let { at } = feed;
    let { held, count } = bits;
    let symbols = this.#symbols;
    let written = this.#written;
    let weight = this.#weight;
    let isDone = false;
    groups: for (;;) {
      const group = (symbols / GROUP_SYMBOLS) | 0;
      if (group >= this.#groups) throw invalid();
      const table = this.#tables[this.#selectors[group]];
      const { lookup } = table;
      for (const groupEnd = (group + 1) * GROUP_SYMBOLS; symbols < groupEnd; symbols++) {
        for (; count < MAX_CODE_BITS; count += 8) {
          if (at === chunk.length) break groups;
          held = (held << 8) | chunk[at++];
        }
        const next = (held >>> (count - MAX_CODE_BITS)) & (2 ** MAX_CODE_BITS - 1);
        const entry = lookup[next >>> (MAX_CODE_BITS - LOOKUP_BITS)] || table.search(next);
        const symbol = entry >>> 5;
        count -= entry & 31;
        if (symbol <= LAST_RUN_SYMBOL) {
          const end = written + (weight << symbol);
          if (end > most) throw invalid();
          for (const byte = recent[0]; written < end; written++) output[written] = byte;
          weight <<= 1;
          continue;
        }
        isDone = symbol === endSymbol;
        if (isDone) break groups;
        if (written === most) throw invalid();
        weight = 1;
        // Moves the bytes before it up by one, a little-endian word at a time.
        const rank = symbol - 1;
        const byte = recent[rank];
        const last = rank >> 2;
        let carry = byte;
        for (let index = 0; index < last; index++) {
          const word = words[index];
          words[index] = (word << 8) | carry;
          carry = word >>> 24;
        }
        const kept = -256 << (8 * (rank & 3));
        words[last] = (words[last] & kept) | (((words[last] << 8) | carry) & ~kept);
        output[written++] = byte;
      }
    }
    feed.at = at;
    bits.held = held;
    bits.count = count;
    this.#symbols = symbols;
    this.#written = written;
    this.#weight = weight;
    return isDone;
  }
}
