import { Batch } from "../columns/batch.ts";
import type { Column, Field } from "../columns/types.ts";
import { type DecodedRun, decodeRun, type RowSlice, type RunOptions, splitOf, variantOf } from "../decoder/run.ts";
import type { Decoder } from "../decoder/types.ts";
import { toError, WirecolError } from "../errors.ts";
import type { BatchChecker } from "../formats/format.ts";
import { isHuge } from "../framing/block-memory.ts";
import { NO_BYTES } from "../framing/bytes.ts";
import { expand } from "../framing/expand.ts";
import type { Block } from "../framing/types.ts";
import type { Split } from "../plan/plan.ts";
import { modelOf } from "../schema/model.ts";
import { emptyBatch } from "./batches.ts";
import { type BadMessage, BlockRecords } from "./block-records.ts";
import { contextError } from "./context.ts";
import type { LedgerEntry } from "./counts.ts";
import { cutRun } from "./cut-run.ts";
import { blockOfFile, GroupCounts } from "./file-group.ts";
import type { Host } from "./job.ts";
import { checksWireTypes, hasFilter } from "./rules.ts";
import { schemaIdColumn, sourceBytesPerRow, sourceColumns, streamFields } from "./source-columns.ts";
import { REJECTS_PER_RUN, type Result, type StageSpec, widerTimes } from "./stage.ts";

/** One batch of a block, which may have no rows. */
export interface DecodedBatch {
  readonly batch: Batch;
  readonly expandedBytes: number;
  /** Absent where the batch goes on with the rows of records that an earlier one accounted for. */
  readonly entry?: LedgerEntry;
  /** Set for the batches of the records with which `maxRows` is reached. */
  readonly isLast?: boolean;
  /** The time columns in which the entry's rejects have a value that does not fit, and the form that would hold it. */
  readonly timeColumns?: Result["timeColumns"];
  /** For each row, the number of its record in the input. */
  recordNumbers(): Float64Array;
}

/** What a decoder is told when its batches are at once encoded in a format. */
interface Encoding {
  /** Finds values that the output cannot hold, which make their records bad. */
  readonly check: BatchChecker | undefined;
  readonly release: Host["release"];
}

/** A time that the output cannot hold, in the record at `index` of its block. */
interface UnfitTime {
  readonly index: number;
  readonly path: string;
  readonly needs: "us" | "struct";
}

/** Decodes blocks into batches, and accounts for their records. */
export class BlockDecoder {
  readonly fields: readonly Field[];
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

  /**
   * When failing, it throws at a bad record after yielding the rows before it, wherever the block happens to end.
   * It stops after `maxRows` rows, and says nothing of the records after the one that has the last.
   */
  *decode(block: Block, maxRows: number = Infinity): Generator<DecodedBatch> {
    if (block.files) return yield* this.#decodeGroup(block);
    let wanted = maxRows;
    for (const part of expand(block)) {
      wanted = yield* this.#decodeExpanded(part, wanted);
      if (wanted === 0) return;
    }
  }

  /**
   * Decodes many files in one run, each as a whole. Those of a run that has a fault are decoded again one by one, as if
   * they had never been grouped, and so are all where a row must tell its place.
   */
  *#decodeGroup(block: Block): Generator<DecodedBatch> {
    const { withSource, batchRows } = this.#options;
    const split = splitOf(this.#decoder);
    const records = new BlockRecords(block, this.#options, null);
    const group = withSource ? undefined : new GroupCounts(block, split);
    for (let from = 0, to = 0; from < records.count; from = to) {
      const end = group?.endWithin(from, batchRows) ?? from;
      const run = end > from ? this.#runWithinLimits(records, from, end) : undefined;
      to = run ? from + run.next : Math.max(end, from + 1);
      if (!group || !run || run.errors.length > 0 || this.#findUnfit(run, records, from, []).length > 0) {
        for (let index = from; index < to; index++) yield* this.#decodeFileOf(block, index, split);
        continue;
      }
      const { unknownBytes, unknownFields, filtered = 0, foundKeys } = run;
      const counts = { ...group.decoded(from, to), unknownBytes, filtered };
      let entry: LedgerEntry | undefined = {
        counts,
        unknownFields,
        foundKeys,
        rejects: [],
        stretches: [],
        schemaIds: [],
      };
      for (const slice of run.slices()) {
        yield { entry, ...this.#withAddedColumns(slice, records, from) };
        entry = undefined;
      }
    }
  }

  #runWithinLimits(records: BlockRecords, from: number, to: number): DecodedRun | undefined {
    try {
      return this.#run(records, from, to);
    } catch (error) {
      if (error instanceof WirecolError) return undefined;
      throw error;
    }
  }

  *#decodeFileOf(group: Block, index: number, split: Split | null): Generator<DecodedBatch> {
    const block = blockOfFile(group, index, split);
    // A bad context spoils every row, so then the file is bad as a whole.
    const isSpoilt = block.elements && contextError(block.elements.context, this.#decoder, this.#options);
    try {
      yield* this.#decodeExpanded(isSpoilt ? blockOfFile(group, index, null) : block, Infinity);
    } catch (error) {
      if (!(error instanceof WirecolError)) throw error;
      throw toError({ ...error, place: { file: block.file, ...error.place } }, error.cause);
    }
  }

  /** Returns how many rows are still wanted. */
  *#decodeExpanded(block: Block, maxRows: number): Generator<DecodedBatch, number> {
    const records = new BlockRecords(block, this.#options, modelOf(this.#decoder.schema, this.#decoder.message));
    const most = this.#recordsPerRun(block);
    let [from, wanted, offered] = [0, maxRows, most];
    do {
      const unfitTimes: UnfitTime[] = [];
      const whole = this.#runWithoutUnfit(records, from, Math.min(from + offered, records.count), unfitTimes);
      const { run, rows } =
        wanted < Infinity ? cutRun(whole, wanted, (count) => this.#run(records, from, from + count)) : { run: whole };
      const isLast = rows === wanted;
      const next = from + run.next;
      const entry = { ...this.#account(records, run, from, isLast), rows };
      const timeColumns = this.#timeColumns(unfitTimes, isLast ? records.indexOf(next - 1) : Infinity);
      const [fatal] = this.#options.onError === "skip" ? [] : entry.rejects;
      let unreported: Partial<DecodedBatch> = { entry: fatal ? { ...entry, rejects: [] } : entry, timeColumns };
      for (const slice of run.slices()) {
        yield { ...unreported, isLast, ...this.#withAddedColumns(slice, records, from) };
        unreported = {};
      }
      if (fatal) throw toError(fatal);
      [from, wanted] = [next, wanted - (rows ?? 0)];
      // What is decoded beyond the last reject that a run may have is wasted, so runs stay short while rejects are many.
      const isCrowded = entry.rejects.length > REJECTS_PER_RUN / 2;
      offered = Math.min(most, isCrowded ? Math.max(run.next, REJECTS_PER_RUN) : 2 * offered);
    } while (from < records.count && wanted > 0);
    return wanted;
  }

  #recordsPerRun(block: Block): number {
    const { withSource, batchBytes, batchRows, limit = Infinity } = this.#options;
    const isRowEach = this.#decoder.options.rows === undefined && !hasFilter(this.#decoder.options);
    const mostWithSource = withSource ? Math.ceil(batchBytes / sourceBytesPerRow(block)) : Infinity;
    return Math.min(batchRows, mostWithSource, isRowEach ? limit : Infinity);
  }

  #account(records: BlockRecords, run: DecodedRun, from: number, isLast: boolean): LedgerEntry {
    const { unknownBytes, unknownFields, filtered, foundKeys } = run;
    const bad = run.errors.map(({ record, offset, path, message, advice }) => ({
      message: from + record,
      offset,
      path,
      reason: message,
      advice,
    }));
    return records.account({ next: from + run.next, bad, unknownBytes, unknownFields, filtered, foundKeys, isLast });
  }

  /** What these times need. Under a limit only the first record counts, if it is reached: with it, the rows end sooner. */
  #timeColumns(found: readonly UnfitTime[], end: number): Result["timeColumns"] {
    const isLimited = this.#options.limit !== undefined;
    let columns: Result["timeColumns"];
    for (const { index, path, needs } of found) {
      if (!isLimited || (index === found[0].index && index < end)) columns = widerTimes(columns, { [path]: needs });
    }
    return columns;
  }

  /** Decodes again without the records that the checker refuses, since a record's rows may span several batches. */
  #runWithoutUnfit(records: BlockRecords, from: number, to: number, times: UnfitTime[]): DecodedRun {
    for (let end = to; ; ) {
      const run = this.#run(records, from, end);
      const found: UnfitTime[] = [];
      const unfit = this.#findUnfit(run, records, from, found);
      if (unfit.length === 0) return run;
      end = from + run.next;
      if (unfit.length > REJECTS_PER_RUN && this.#options.onError === "skip") {
        end = unfit.sort((a, b) => a.message - b.message)[REJECTS_PER_RUN].message;
        unfit.length = REJECTS_PER_RUN;
      }
      const endIndex = records.indexOf(end);
      for (const time of found) if (time.index < endIndex) times.push(time);
      records.exclude(unfit);
      end -= unfit.length;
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
          maxErrors: REJECTS_PER_RUN,
          strictWireTypes: checksWireTypes(this.#options),
          carried: to > from ? records.carried(from, to) : this.#nothingCarried(),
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

  /** For a run of no records, whose block may be a mere reject. */
  #nothingCarried(): RunOptions["carried"] {
    const layout = variantOf(this.#decoder).carried;
    return layout && { columns: emptyBatch(layout.fields).columns, validity: null, rows: new Int32Array(0) };
  }

  #findUnfit(run: DecodedRun, records: BlockRecords, from: number, times: UnfitTime[]): BadMessage[] {
    const check = this.#check;
    if (!check) return [];
    const unfit = new Map<number, BadMessage>();
    for (const { batch, recordOfRows } of run.slices()) {
      let owners: Int32Array | undefined;
      for (const { row, path, reason, needs, advice } of check(batch)) {
        owners ??= recordOfRows();
        const message = from + owners[row];
        if (!unfit.has(message)) unfit.set(message, { message, offset: 0, path, reason, advice });
        if (needs) times.push({ index: records.indexOf(message), path, needs });
      }
    }
    return [...unfit.values()];
  }

  #withAddedColumns(slice: RowSlice, records: BlockRecords, from: number): DecodedBatch {
    const { batch, expandedBytes } = slice;
    const { block } = records;
    const indexesOfRows = (): Int32Array => slice.recordOfRows().map((record) => records.indexOf(from + record));
    const recordNumbers = (): Float64Array => Float64Array.from(indexesOfRows(), (index) => block.firstRecord + index);
    if (this.fields === this.#decoder.fields) return { batch, expandedBytes, recordNumbers };

    const indexes = indexesOfRows();
    const added = [
      ...(this.#options.confluent ? [schemaIdColumn(this.#decoder, records, indexes)] : []),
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
