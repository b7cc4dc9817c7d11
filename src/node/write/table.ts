import type { Assembler } from "../../formats/format.ts";
import { addCounts, noCounts } from "../../stream/counts.ts";
import type { Counts, Reject } from "../../stream/types.ts";
import { free } from "../memory.ts";
import { type Result, resultBuffers } from "../read/stage.ts";
import type { Sink } from "./sink.ts";

/** Sums over what was written. */
export interface Totals extends Counts {
  outputBytes: number;
  escapedStrings: number;
  guardedCells: number;
}

export function noTotals(): Totals {
  return { ...noCounts(), outputBytes: 0, escapedStrings: 0, guardedCells: 0 };
}

/** Writes results to one file of rows and, if there is one, a file of rejects. */
export class TableWriter {
  readonly totals: Totals = noTotals();
  readonly #assembler: Assembler;
  readonly #rows: Sink;
  readonly #rejects: Sink | undefined;
  #begun = false;

  constructor(assembler: Assembler, rows: Sink, rejects: Sink | undefined) {
    this.#assembler = assembler;
    this.totals.guardedCells = assembler.guardedCells ?? 0;
    this.#rows = rows;
    this.#rejects = rejects;
  }

  async add(result: Result): Promise<void> {
    const { piece, reports } = result;
    const { totals } = this;
    for (const { counts, rejects } of reports) {
      addCounts(totals, { ...noTotals(), ...counts });
      if (rejects.length > 0) await this.#rejects?.write(rejects.flatMap(rejectLine));
    }
    if (!piece) return;
    totals.escapedStrings += piece.escapedStrings;
    totals.guardedCells += piece.guardedCells;
    await this.#write(() => this.#assembler.add(piece));
    free(resultBuffers(result));
  }

  /** Neither file takes its name until both are complete, and the rows come last. */
  async finish(): Promise<void> {
    await this.#write(() => this.#assembler.end());
    await this.#rows.close();
    await this.#rejects?.close();
    this.#rejects?.commit();
    this.#rows.commit();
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
