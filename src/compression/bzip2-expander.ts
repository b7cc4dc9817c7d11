/** The second half of decoding a bzip2 block: the inverse Burrows-Wheeler transform, runs of bytes, and the CRC. */

/** Four equal bytes are followed by how many more there are. */
const RUN_BYTES = 4;
const MAX_REPEATS = 255;
/** It holds most blocks whole. One that is all runs expands fifty times. */
const OUTPUT_BYTES = 2 ** 21;

/** CRC-32 with the highest bit first. Entry `256 * n + byte` is the CRC of that byte followed by `n` zeros. */
const CRC_TABLES = new Int32Array(4 * 256);
for (let entry = 0; entry < CRC_TABLES.length; entry++) {
  let crc = entry < 256 ? entry << 24 : CRC_TABLES[entry - 256];
  for (let bit = 0; bit < 8; bit++) crc = (crc << 1) ^ (0x04c11db7 & (crc >> 31));
  CRC_TABLES[entry] = crc;
}

export class BlockExpander {
  /** For each row of the sorted rotations: the row that follows it in the text, times 256, plus its first byte. */
  #links = new Int32Array(0);
  readonly #firstRows = new Int32Array(256);
  readonly #output = new Uint8Array(OUTPUT_BYTES);
  /** How much of the text `#expandRuns` has read. */
  #read = 0;

  /** Overwrites `block`. Damage garbles a whole block, so nothing is yielded until its CRC has been verified. */
  *expand(block: Uint8Array, origin: number, expectedCrc: number): Generator<Uint8Array> {
    this.#link(block);
    followLinks(this.#links, origin, block);
    let [crc, pieces, length] = [-1, 0, 0];
    for (this.#read = 0; this.#read < block.length; pieces++) {
      length = this.#expandRuns(block);
      crc = continueCrc(crc, this.#output, length);
    }
    if (~crc !== expectedCrc) throw new Error("incorrect data check");
    if (pieces === 1) yield this.#output.subarray(0, length);
    else for (this.#read = 0; this.#read < block.length; ) yield this.#output.subarray(0, this.#expandRuns(block));
  }

  #link(block: Uint8Array): void {
    if (this.#links.length < block.length) this.#links = new Int32Array(block.buffer.byteLength);
    const links = this.#links;
    const firstRows = this.#firstRows.fill(0);
    for (let row = 0; row < block.length; row++) firstRows[block[row]]++;
    for (let byte = 0, row = 0; byte < 256; byte++) {
      const count = firstRows[byte];
      firstRows[byte] = row;
      row += count;
    }
    for (let row = 0; row < block.length; row++) {
      const byte = block[row];
      links[firstRows[byte]++] = (row << 8) | byte;
    }
  }

  /** Gives the length of the output. It stops only after a run, where no byte counts towards the next. */
  #expandRuns(text: Uint8Array): number {
    const output = this.#output;
    // Without another run, the rest of the text takes no more room than it has now.
    const full = OUTPUT_BYTES - text.length - MAX_REPEATS;
    let at = this.#read;
    let written = 0;
    for (let previous = -1, equal = 0; at < text.length; ) {
      const byte = text[at++];
      output[written++] = byte;
      equal = byte === previous ? equal + 1 : 1;
      previous = byte;
      if (equal < RUN_BYTES || at === text.length) continue;
      for (const end = written + text[at++]; written < end; written++) output[written] = byte;
      previous = -1;
      if (written >= full) break;
    }
    this.#read = at;
    return written;
  }
}

function followLinks(links: Int32Array, origin: number, text: Uint8Array): void {
  for (let at = 0, row = origin; at < text.length; at++) {
    const link = links[row];
    text[at] = link;
    row = link >> 8;
  }
}

function continueCrc(start: number, data: Uint8Array, length: number): number {
  const tables = CRC_TABLES;
  let crc = start;
  let at = 0;
  for (; at + 4 <= length; at += 4) {
    crc =
      tables[768 + ((crc >>> 24) ^ data[at])] ^
      tables[512 + (((crc >>> 16) & 0xff) ^ data[at + 1])] ^
      tables[256 + (((crc >>> 8) & 0xff) ^ data[at + 2])] ^
      tables[(crc & 0xff) ^ data[at + 3]];
  }
  for (; at < length; at++) crc = (crc << 8) ^ tables[(crc >>> 24) ^ data[at]];
  return crc;
}
