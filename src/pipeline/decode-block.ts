import { Batch } from "../columns/batch.ts";
import type { Column, Field } from "../columns/types.ts";
import { type DecodedRun, decodeRun, type RowSlice } from "../decoder/run.ts";
import type { Decoder } from "../decoder/types.ts";
import { toError, WirecolError } from "../errors.ts";
import type { BatchChecker } from "../formats/format.ts";
import { isHuge } from "../framing/blocks.ts";
import { NO_BYTES } from "../framing/bytes.ts";
import type { Block } from "../framing/types.ts";
import { type BadMessage, BlockRecords } from "./block-records.ts";
import type { LedgerEntry } from "./counts.ts";
import type { Host } from "./job.ts";
import { checksWireTypes } from "./rules.ts";
import { schemaIdColumn, sourceBytesPerRow, sourceColumns, streamFields } from "./source-columns.ts";
import type { StageSpec } from "./stage.ts";

/** One batch of a block, which may have no rows. */
export interface DecodedBatch {
  readonly batch: Batch;
  readonly expandedBytes: number;
  /** Absent where the batch goes on with the rows of records that an earlier one accounted for. */
  readonly entry?: LedgerEntry;
  /** For each row, the number of its record in the input. */
  recordNumbers(): Float64Array;
}

/** What a decoder is told when its batches are at once encoded in a format. */
interface Encoding {
  /** Finds values that the output cannot hold, which make their records bad. */
  readonly check: BatchChecker | undefined;
  readonly release: Host["release"];
}

/** Decodes blocks into batches, and accounts for their records. */
export class BlockDecoder {
  readonly fields: readonly Field[];
  /** The time columns in which the checker has found a value that does not fit, and the form that would hold it. */
  timeColumns: Record<string, "us" | "struct"> | undefined;
  readonly #decoder: Decoder;
  readonly #options: StageSpec["options"];
  readonly #check: BatchChecker | undefined;
  readonly #release: Host["release"] | undefined;

  /** Without `encoding`, batches go to the user, so they must own their memory. */
  constructor(decoder: Decoder, options: StageSpec["options"], encoding?: Encoding) {
    this.fields = streamFields(decoder, options);
    this.#decoder = decoder;
    this.#options = options;
    this.#check = encoding?.check;
    this.#release = encoding?.release;
  }

  /** When failing, it throws at a bad record after yielding the rows before it, wherever the block happens to end. */
  *decode(block: Block): Generator<DecodedBatch> {
    const { onError, withSource, batchBytes, batchRows } = this.#options;
    const records = new BlockRecords(block, this.#options, this.#decoder.message);
    const most = Math.min(batchRows, withSource ? Math.ceil(batchBytes / sourceBytesPerRow(block)) : Infinity);
    let from = 0;
    do {
      const run = this.#runWithoutUnfit(records, from, Math.min(from + most, records.count));
      const { unknownBytes, unknownFields } = run;
      const bad = run.errors.map(({ record, message, ...rest }) => ({
        ...rest,
        message: from + record,
        reason: message,
      }));
      const entry = records.account({ next: from + run.next, bad, unknownBytes, unknownFields });
      const [fatal] = onError === "skip" ? [] : entry.rejects;
      let unreported: LedgerEntry | undefined = fatal ? { ...entry, rejects: [] } : entry;
      for (const slice of run.slices()) {
        yield { entry: unreported, ...this.#withAddedColumns(slice, records, from) };
        unreported = undefined;
      }
      if (fatal) throw toError(fatal);
      from += run.next;
    } while (from < records.count);
  }

  /** Decodes again without the records that the checker refuses, since a record's rows may span several batches. */
  #runWithoutUnfit(records: BlockRecords, from: number, to: number): DecodedRun {
    for (let end = to; ; ) {
      const run = this.#run(records, from, end);
      const unfit = this.#check ? this.#findUnfit(run, this.#check, from) : [];
      if (unfit.length === 0) return run;
      records.exclude(unfit);
      end = from + run.next - unfit.length;
    }
  }

  #run(records: BlockRecords, from: number, limit: number): DecodedRun {
    const { onError, batchBytes } = this.#options;
    const { block, spans } = records;
    const stopAtError = onError !== "skip";
    const firstIndex = block.firstRecord + records.indexOf(from);
    // The decoder numbers elements consecutively, so a run of them must not pass over a reject either.
    const stop = stopAtError || block.elements ? records.firstReject : Infinity;
    let to = stop === Infinity ? limit : from;
    while (to < limit && records.indexOf(to) < stop) to++;
    // When failing, nothing needs the bytes of a record once it is decoded.
    const release = stopAtError && isHuge(block) && to > from ? this.#release : undefined;
    try {
      return decodeRun(
        this.#decoder,
        {
          data: to > from ? spans.data : NO_BYTES,
          starts: spans.starts.subarray(from, to),
          ends: spans.ends.subarray(from, to),
        },
        {
          maxBytes: batchBytes,
          stopAtError,
          strictWireTypes: checksWireTypes(this.#options),
          elements: block.elements && { firstIndex, context: block.elements.context },
          releaseRecord: release && ((): void => release([spans.data.buffer as ArrayBuffer])),
        },
      );
    } catch (error) {
      if (!(error instanceof WirecolError) || error.record === undefined) throw error;
      const place = { record: firstIndex, offset: block.frames[records.indexOf(from)] };
      throw new WirecolError(error.kind, error.reason, place, { advice: error.advice });
    }
  }

  #findUnfit(run: DecodedRun, check: BatchChecker, from: number): BadMessage[] {
    const unfit = new Map<number, BadMessage>();
    for (const { batch, recordOfRows } of run.slices()) {
      let owners: Int32Array | undefined;
      for (const { row, path, reason, needs, advice } of check(batch)) {
        owners ??= recordOfRows();
        const message = from + owners[row];
        if (!unfit.has(message)) unfit.set(message, { message, offset: 0, path, reason, advice });
        if (needs && this.timeColumns?.[path] !== "struct") this.timeColumns = { ...this.timeColumns, [path]: needs };
      }
    }
    return [...unfit.values()];
  }

  #withAddedColumns(slice: RowSlice, records: BlockRecords, from: number): DecodedBatch {
    const { batch, expandedBytes } = slice;
    const { block, schemaIds } = records;
    const indexesOfRows = (): Int32Array => slice.recordOfRows().map((record) => records.indexOf(from + record));
    const recordNumbers = (): Float64Array => Float64Array.from(indexesOfRows(), (index) => block.firstRecord + index);
    if (this.fields === this.#decoder.fields) return { batch, expandedBytes, recordNumbers };

    const indexes = indexesOfRows();
    const added = [
      ...(this.#options.confluent ? [schemaIdColumn(schemaIds, indexes)] : []),
      ...(this.#options.withSource ? sourceColumns(block, indexes) : []),
    ];
    let columns: readonly Column[] | undefined;
    const column = (index: number): Column => {
      columns ??= [...batch.columns, ...added];
      return columns[index];
    };
    return {
      batch: new Batch(batch.numRows, this.fields, { column }, batch.errors, batch.unknownBytes),
      expandedBytes: added.reduce((sum, { values }) => sum + (values?.byteLength ?? 0), expandedBytes),
      recordNumbers,
    };
  }
}
