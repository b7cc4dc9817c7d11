/** `wirecol` in Node, where `decodeStream` inflates with Node's own zlib. */
import { decompressors } from "./node/zlib.ts";
import { type decodeStream as decodePortably, decodeStreamWith } from "./pipeline/decode-stream.ts";

export * from "./index.ts";

/** Below this, the trips to zlib's thread take longer than the portable codec does. */
const SMALL_COMPRESSED_BYTES = 2 ** 14;

export const decodeStream: typeof decodePortably = (source, decoder, given) => {
  const isSmall = source instanceof Uint8Array && source.length < SMALL_COMPRESSED_BYTES;
  return decodeStreamWith(isSmall ? {} : decompressors, source, decoder, given);
};
