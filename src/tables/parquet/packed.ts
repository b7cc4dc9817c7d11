/** Parquet's two encodings of bit-packed integers: runs, and deltas. */
import { Fault } from "../../formats/fault.ts";

/** A place in the bytes of a page. */
export class PageCursor {
  readonly bytes: Uint8Array;
  at = 0;
  /** The upper half of the last varint. */
  high = 0;

  constructor(bytes: Uint8Array) {
    this.bytes = bytes;
  }

  /** Passes over some bytes, and gives their position. */
  claim(length: number): number {
    if (!(length >= 0 && length <= this.bytes.length - this.at)) throw new Fault("it is too short for its values");
    this.at += length;
    return this.at - length;
  }

  take(length: number = this.bytes.length - this.at): Uint8Array {
    return this.bytes.subarray(this.claim(length), this.at);
  }

  byte(): number {
    return this.bytes[this.claim(1)];
  }

  /** Gives the lower half. */
  varint(): number {
    let low = 0;
    this.high = 0;
    for (let shift = 0; shift < 70; shift += 7) {
      const byte = this.byte();
      if (shift < 32) low |= (byte & 127) << shift;
      if (shift === 28) this.high = (byte & 127) >> 4;
      else if (shift > 28) this.high |= (byte & 127) << (shift - 32);
      if (byte < 128) return low;
    }
    throw new Fault("a varint is too long");
  }

  zigzag(): number {
    const low = this.varint();
    const sign = -(low & 1);
    const half = ((low >>> 1) | (this.high << 31)) ^ sign;
    this.high = (this.high >>> 1) ^ sign;
    return half;
  }
}

/** Fills `into` from runs that each repeat one value, or pack groups of eight. */
export function readRuns<Numbers extends Uint8Array | Int32Array>(
  input: PageCursor,
  width: number,
  into: Numbers,
): Numbers {
  if (width > 32) throw new Fault(`its numbers claim ${width} bits`);
  const { bytes } = input;
  for (let done = 0; done < into.length; ) {
    const header = input.varint() >>> 0;
    const count = Math.min(into.length - done, (header >>> 1) * (header & 1 ? 8 : 1));
    if (header & 1) {
      // Only the last run can be cut short, and some writers leave out its padding.
      const start = input.claim(Math.ceil((count * width) / 8));
      for (let index = 0; index < count; index++) into[done + index] = bitsAt(bytes, start, index * width, width);
    } else {
      const size = (width + 7) >>> 3;
      into.fill(bitsAt(bytes, input.claim(size), 0, 8 * size), done, done + count);
    }
    done += count;
  }
  return into;
}

/** Reads `count` integers of one or two words. Sums wrap around, as the format wants. */
export function readDeltas(input: PageCursor, count: number, words: 1 | 2): Int32Array {
  const [blockSize, miniblocks, total] = [input.varint(), input.varint(), input.varint()];
  const miniblockSize = blockSize / miniblocks;
  if (!(miniblocks > 0 && miniblockSize > 0 && miniblockSize % 8 === 0) || total !== count) {
    throw new Fault("the header of its deltas is invalid");
  }
  const { bytes } = input;
  const values = new Int32Array(count * words);
  let low = input.zigzag();
  let { high } = input;
  values[0] = low;
  if (words === 2) values[1] = high;
  for (let done = 1; done < count; ) {
    const leastLow = input.zigzag() >>> 0;
    const leastHigh = input.high;
    const widths = input.claim(miniblocks);
    for (let miniblock = 0; miniblock < miniblocks && done < count; miniblock++) {
      const width = bytes[widths + miniblock];
      if (width > 64) throw new Fault(`its deltas claim ${width} bits`);
      const start = input.claim((miniblockSize * width) / 8);
      const end = Math.min(count, done + miniblockSize);
      for (let bit = 0; done < end; done++, bit += width) {
        const sum = (low >>> 0) + leastLow + (bitsAt(bytes, start, bit, Math.min(width, 32)) >>> 0);
        low = sum | 0;
        values[done * words] = low;
        if (words === 1) continue;
        const upper = width > 32 ? bitsAt(bytes, start, bit + 32, width - 32) : 0;
        high = (high + leastHigh + upper + Math.floor(sum / 2 ** 32)) | 0;
        values[2 * done + 1] = high;
      }
    }
  }
  return values;
}

/** Up to 32 bits, the least significant first. */
function bitsAt(bytes: Uint8Array, start: number, bit: number, width: number): number {
  if (width === 0) return 0;
  let at = start + (bit >>> 3);
  let bits = bytes[at] >> (bit & 7);
  for (let got = 8 - (bit & 7); got < width; got += 8) bits |= bytes[++at] << got;
  return bits & (-1 >>> (32 - width));
}
