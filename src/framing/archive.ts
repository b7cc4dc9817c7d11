import type { Compression } from "./types.ts";

/** Decompresses members or frames that follow one another. Both methods throw on bad input. */
export interface Unpacker {
  /** Yields the output in bounded pieces, each valid until the next is asked for. */
  push(chunk: Uint8Array): Iterable<Uint8Array>;
  /** Checks that the input so far ends with a whole member. More may be pushed afterwards. */
  finish(): void;
}

/** Loads the portable decompressor for a format, and gives a way to make one. */
export async function loadUnpacker(compression: Compression): Promise<() => Unpacker> {
  if (compression === "zstd") {
    const { ZstdUnpacker } = await import("./zstd.ts");
    return () => new ZstdUnpacker();
  }
  const { Inflater } = await import("./inflate.ts");
  return () => new Inflater(compression);
}

/** The format whose signature stands at `at`. That of zlib is weak: one in 2,000 pairs of bytes is one. */
export function signatureAt(data: Uint8Array, at: number, end: number): Compression | null {
  const [first, second, third, fourth] = data.subarray(at, Math.min(end, at + 4));
  if (first === 0x1f && second === 0x8b && third === 8 && fourth < 0x20) return "gzip";
  if (first === 0x28 && second === 0xb5 && third === 0x2f && fourth === 0xfd) return "zstd";
  const presetDictionary = second & 0x20;
  return (first & 0x8f) === 8 && (first * 256 + second) % 31 === 0 && !presetDictionary ? "zlib" : null;
}

/** Whether a zstd skippable frame starts at `at`. */
export function isSkippableFrame(data: Uint8Array, at: number): boolean {
  return data[at] >> 4 === 5 && data[at + 1] === 0x2a && data[at + 2] === 0x4d && data[at + 3] === 0x18;
}

/** zlib's words for an archive that is cut off, which the portable decompressors use too. */
export const CUT_OFF = "unexpected end of file";
