import { Decompress } from "fzstd";
import { WirecolError } from "../errors.ts";
import { CUT_OFF, isSkippableFrame, signatureAt, type Unpacker } from "./archive.ts";
import { ByteList, uint32LE } from "./bytes.ts";
import { MAX_ZSTD_WINDOW_BYTES } from "./limits.ts";
import { Xxh64 } from "./xxh64.ts";

const MAX_BLOCK_BYTES = 2 ** 17;
const RLE_BLOCK = 1;
const COMPRESSED = 2;
/** Enough of a frame's start to tell the length of its header. */
const LEAD_BYTES = 5;

type Part = "lead" | "header" | "blockHeader" | "block" | "checksum" | "skipHeader" | "skip";

/**
 * Walks the frames and blocks of RFC 8878 and has fzstd decode one block at a time. Left to itself, fzstd expands all
 * it is given at once, allocates any window that a header asks for, and verifies no checksum.
 */
export class ZstdUnpacker implements Unpacker {
  #part: Part = "lead";
  /** The length of that part, or what is left of a skippable frame. */
  #wanted = LEAD_BYTES;
  readonly #held = new ByteList();
  #output: Uint8Array[] = [];
  #decoder = new Decompress();
  #hash: Xxh64 | null = null;
  #contentLeft: number | null = null;

  *push(chunk: Uint8Array): Generator<Uint8Array> {
    for (let at = 0; at < chunk.length || this.#held.length === this.#wanted; ) {
      const count = Math.min(this.#wanted - this.#held.length, chunk.length - at);
      if (this.#part === "skip") this.#wanted -= count;
      else this.#held.append(chunk.subarray(at, at + count));
      at += count;
      if (this.#held.length === this.#wanted) this.#advance(this.#held.view());
      yield* this.#output.splice(0);
    }
  }

  finish(): void {
    if (this.#part !== "lead" || this.#held.length > 0) throw new Error(CUT_OFF);
  }

  #advance(held: Uint8Array): void {
    switch (this.#part) {
      case "lead":
        if (isSkippableFrame(held, 0)) this.#extend("skipHeader", 8);
        else if (signatureAt(held, 0, 4) === "zstd") this.#extend("header", headerLayout(held[4]).length);
        else throw new Error("a frame does not start with the zstd signature");
        break;
      case "header":
        this.#startFrame(held);
        break;
      case "blockHeader": {
        const size = (held[0] | (held[1] << 8) | (held[2] << 16)) >> 3;
        if (size > MAX_BLOCK_BYTES) throw new Error("a block is too large");
        this.#extend("block", 3 + (((held[0] >> 1) & 3) === RLE_BLOCK ? 1 : size));
        break;
      }
      case "block":
        this.#decodeBlock(held);
        break;
      case "checksum":
        if (this.#hash?.low32() !== uint32LE(held, 0)) throw new Error("incorrect data check");
        this.#expect("lead", LEAD_BYTES);
        break;
      case "skipHeader":
        this.#expect("skip", uint32LE(held, 4));
        break;
      case "skip":
        this.#expect("lead", LEAD_BYTES);
    }
  }

  #startFrame(header: Uint8Array): void {
    const { singleSegment, dictionaryAt, sizeAt, length } = headerLayout(header[4]);
    const number = (from: number, to: number): number =>
      header.subarray(from, to).reduceRight((value, byte) => value * 256 + byte, 0);
    if (header[4] & 8) throw new Error("a reserved bit is set");
    if (number(dictionaryAt, sizeAt) !== 0) throw new Error("it needs a dictionary");
    const content = length > sizeAt ? number(sizeAt, length) + (length - sizeAt === 2 ? 256 : 0) : null;
    const window = singleSegment ? Number(content) : 2 ** (10 + (header[5] >> 3)) * (1 + (header[5] & 7) / 8);
    if (window > MAX_ZSTD_WINDOW_BYTES) {
      const reason = `The zstd window is ${window} bytes; the limit is ${MAX_ZSTD_WINDOW_BYTES}.`;
      throw new WirecolError("limit", `${reason} Pipe the input through "zstd -dc --long=31".`);
    }
    this.#contentLeft = content;
    this.#hash = header[4] & 4 ? new Xxh64() : null;
    this.#decoder = new Decompress((piece) => {
      this.#hash?.update(piece);
      if (this.#contentLeft !== null) this.#contentLeft -= piece.length;
      this.#output.push(piece);
    });
    this.#decoder.push(primer(Math.min(window, content ?? window)));
    this.#expect("blockHeader", 3);
  }

  #decodeBlock(block: Uint8Array): void {
    const last = block[0] & 1;
    if (hasEndlessWeights(block)) throw new Error("a Huffman table is invalid");
    // fzstd may keep a view of what it is given.
    this.#decoder.push(block.slice());
    if (!last) this.#expect("blockHeader", 3);
    else if (this.#contentLeft) throw new Error("incorrect length check");
    else if (this.#hash) this.#expect("checksum", 4);
    else this.#expect("lead", LEAD_BYTES);
  }

  #extend(part: Part, length: number): void {
    this.#part = part;
    this.#wanted = length;
  }

  #expect(part: Part, length: number): void {
    this.#held.length = 0;
    this.#extend(part, length);
  }
}

/**
 * Whether a block's Huffman weights are coded with a table in which one symbol has all the probability (RFC 8878, 4.1.1
 * and 4.2.1.2). Each weight then takes no bits, and fzstd would read them for ever.
 */
function hasEndlessWeights(block: Uint8Array): boolean {
  if (((block[0] >> 1) & 3) !== COMPRESSED || (block[3] & 3) !== COMPRESSED) return false;
  const tree = 3 + [3, 3, 4, 5][(block[3] >> 2) & 3];
  if (block[tree] >= 128) return false;
  let at = 8 * (tree + 1);
  const peek = (bits: number): number => ((block[at >> 3] | (block[(at >> 3) + 1] << 8)) >> (at & 7)) % 2 ** bits;
  const accuracy = 5 + peek(4);
  // Symbols of probability 0 are written as 1, then a count of further ones in pairs of bits.
  for (at += 4; peek(accuracy) === 1; at += 2) for (at += accuracy; peek(2) === 3; ) at += 2;
  return peek(accuracy + 1) === 2 ** (accuracy + 1) - 1;
}

function headerLayout(descriptor: number): {
  singleSegment: boolean;
  dictionaryAt: number;
  sizeAt: number;
  length: number;
} {
  const singleSegment = (descriptor & 0x20) !== 0;
  const dictionaryAt = singleSegment ? 5 : 6;
  const sizeAt = dictionaryAt + [0, 1, 2, 4][descriptor & 3];
  return { singleSegment, dictionaryAt, sizeAt, length: sizeAt + [Number(singleSegment), 2, 4, 8][descriptor >> 6] };
}

/**
 * What fzstd gets in place of a frame's header: one with no checksum and a window of at least this size, then four
 * empty blocks, because it decodes nothing before it has 18 bytes.
 */
function primer(window: number): Uint8Array {
  const bytes = new Uint8Array(18);
  bytes.set([0x28, 0xb5, 0x2f, 0xfd, 0, Math.max(0, Math.ceil(Math.log2(window)) - 10) << 3]);
  return bytes;
}
