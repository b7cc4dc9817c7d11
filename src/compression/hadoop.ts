import { WirecolError } from "../errors.ts";
import type { Feed, Parsing } from "./parsing-codec.ts";

/** Hadoop's default is 256 KiB. */
const MAX_BLOCK_BYTES = 8 * 2 ** 20;

/**
 * The form in which Hadoop writes LZ4 and Snappy: a length of output, then blocks that add up to it, each after its own
 * length. It has no signature and no checksum. `decode` gives the output of a block, which is at most `most` bytes.
 * The caller has read the `first` length.
 */
export function* hadoopBlocks(
  feed: Feed,
  decode: (block: Uint8Array, most: number) => Uint8Array,
  first: number,
): Parsing<never> {
  for (let left = first; ; left = yield* feed.uintBE(4)) {
    while (left > 0) {
      const output = decode(yield* takeBlock(feed, yield* feed.uintBE(4)), Math.min(left, MAX_BLOCK_BYTES));
      left -= output.length;
      yield output;
    }
    yield* feed.peek(true);
  }
}

/** Reads a block of a form that sets no bound on its size. */
export function takeBlock(feed: Feed, length: number): Parsing<Uint8Array> {
  if (length > MAX_BLOCK_BYTES) throw new WirecolError("limit", "A compressed block is over the limit of 8 MiB.");
  return feed.take(length);
}
