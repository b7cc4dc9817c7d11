import { Batch } from "../../columns/batch.ts";
import { concatBatches } from "../../columns/concat.ts";
import type { BatchEncoder, Piece } from "../../formats/format.ts";
import type { Result } from "../../pipeline/stage.ts";

/** Joined batches are encoded once they reach any of these, which bounds the memory that they hold. */
const FULL = { rows: 2 ** 16, bytes: 2 ** 22, batches: 2 ** 10 };

/**
 * With this batch the job has proved long, and one is encoded for nothing. Otherwise the encoder's code would be compiled
 * at the very end, when the other threads have nothing left to do.
 */
const WARM_UP_BATCH = 4;

/** Joins the small batches that stages leave, so that a selective filter does not make a row group of every few rows. */
export class SmallBatches {
  readonly #encode: BatchEncoder;
  #held: Batch[] = [];
  #rows = 0;
  #bytes = 0;
  #count = 0;

  constructor(encode: BatchEncoder) {
    this.#encode = encode;
  }

  /** Takes results in order, and gives the pieces that are due, a result's own included. */
  *add({ batch, piece, productBytes }: Result): Generator<Piece> {
    if (batch) {
      this.#held.push(Batch.from(batch));
      this.#rows += batch.numRows;
      this.#bytes += productBytes;
      if (++this.#count === WARM_UP_BATCH) Array.from(this.#encode(this.#held[0]));
    }
    const isFull = this.#rows >= FULL.rows || this.#bytes >= FULL.bytes || this.#held.length >= FULL.batches;
    if (piece || isFull) yield* this.flush();
    if (piece) yield piece;
  }

  flush(): Iterable<Piece> {
    const held = this.#held;
    [this.#held, this.#rows, this.#bytes] = [[], 0, 0];
    return held.length > 0 ? this.#encode(concatBatches(held)) : [];
  }
}
