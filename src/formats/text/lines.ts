import type { Assembler, Piece } from "../types.ts";

/** Bounds both the columns of a batch and the text of a piece. */
export const TEXT_BATCH_BYTES = 4 * 2 ** 20;

/** A text file is its header and then its pieces as they are. */
export function lineAssembler(header?: Piece): Assembler {
  const { chunks = [], guardedCells } = header ?? {};
  return { guardedCells, begin: () => chunks, add: (piece) => piece.chunks, end: () => [] };
}
