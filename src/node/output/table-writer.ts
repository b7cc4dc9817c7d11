import type { Assembler, Piece } from "../../formats/format.ts";
import { addCounts, type Reject } from "../../pipeline/counts.ts";
import { pieceBuffers } from "../../pipeline/make-stage.ts";
import type { PassStep } from "../../pipeline/pass.ts";
import { free } from "../memory.ts";
import type { Sink } from "./sink.ts";
import type { SmallBatches } from "./small-batches.ts";
import { noTotals, type Totals } from "./summary.ts";

/** Writes results to one file of rows and, if there is one, a file of rejects. */
export class TableWriter {
  readonly totals: Totals = noTotals();
  readonly #assembler: Assembler;
  readonly #small: SmallBatches | undefined;
  readonly #rows: Sink;
  readonly #rejects: Sink | undefined;
  #begun = false;

  constructor(assembler: Assembler, rows: Sink, rejects: Sink | undefined, small: SmallBatches | undefined) {
    this.#assembler = assembler;
    this.totals.guardedCells = assembler.guardedCells ?? 0;
    this.#small = small;
    this.#rows = rows;
    this.#rejects = rejects;
  }

  async add({ result, counts, rejects }: PassStep): Promise<void> {
    addCounts(this.totals, counts);
    if (rejects.length > 0) await this.#rejects?.write(rejects.flatMap(({ reject }) => rejectLine(reject)));
    await this.#writePieces(this.#small?.add(result) ?? (result.piece ? [result.piece] : []));
  }

  /**
   * Neither file takes its name until both are complete, and the rows come last. With a `failure`, which it throws,
   * only rejects are kept, since they may show its cause.
   */
  async finish(failure?: Error): Promise<void> {
    if (failure && this.totals.rejected === 0) throw failure;
    if (!failure) {
      await this.#writePieces(this.#small?.flush() ?? []);
      await this.#write(() => this.#assembler.end());
      await this.#rows.close();
      this.totals.outputBytes = this.#rows.storedBytes ?? this.totals.outputBytes;
    }
    await this.finishRejects();
    if (failure) throw failure;
    this.#rows.commit();
  }

  async finishRejects(): Promise<void> {
    await this.#rejects?.close();
    this.#rejects?.commit();
  }

  async #writePieces(pieces: Iterable<Piece>): Promise<void> {
    for (const piece of pieces) {
      this.totals.escapedStrings += piece.escapedStrings;
      this.totals.guardedCells += piece.guardedCells;
      await this.#write(() => this.#assembler.add(piece));
      free(pieceBuffers(piece));
    }
  }

  /** The header waits for the first rows, so that a job that fails at once prints nothing. */
  async #write(next: () => readonly Uint8Array[]): Promise<void> {
    const chunks = [...(this.#begun ? [] : this.#assembler.begin()), ...next()];
    this.#begun = true;
    for (const { length } of chunks) this.totals.outputBytes += length;
    await this.#rows.write(chunks);
  }
}

/** A multiple of 3, so that slices can be encoded apart. A whole record may be too long for one string. */
const BASE64_SLICE = 3 * 2 ** 24;

function rejectLine({ place, reason, start, length, bytes }: Reject): Uint8Array[] {
  const data = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const texts = [JSON.stringify({ ...place, reason, start, length, bytes: "" }).slice(0, -2)];
  for (let at = 0; at < data.length; at += BASE64_SLICE) texts.push(data.toString("base64", at, at + BASE64_SLICE));
  texts.push('"}\n');
  return (data.length > BASE64_SLICE ? texts : [texts.join("")]).map((text) => Buffer.from(text));
}
