import type { Assembler } from "../format.ts";

export const TEXT_BATCH_BYTES = 4 * 2 ** 20;

/** A text file is its header and then its pieces as they are. */
export function lineAssembler(header: readonly Uint8Array[]): Assembler {
  return { begin: () => header, add: (piece) => piece.chunks, end: () => [] };
}
