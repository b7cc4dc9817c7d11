import { countColumns, mergeOccurrence, type Occurrence } from "../../columns/occurrence.ts";
import { hasMatchInRows, splitOf } from "../../decoder/run.ts";
import { toError, WirecolError, withPlace } from "../../errors.ts";
import { isTextFormat } from "../../formats/choices.ts";
import { type Format, type FormatName, loadFormat } from "../../formats/format.ts";
import type { Counts } from "../../pipeline/counts.ts";
import { notice } from "../../pipeline/notice.ts";
import type { PassStep } from "../../pipeline/pass.ts";
import { hasFilter } from "../../pipeline/rules.ts";
import type { Table } from "../../pipeline/settle.ts";
import type { Position } from "../../pipeline/shard.ts";
import { readRows } from "../../pipeline/table.ts";
import type { Sink } from "./sink.ts";
import { SmallBatches } from "./small-batches.ts";
import type { Written } from "./summary.ts";
import { TableWriter } from "./table-writer.ts";

/** How many skipped records are named when no file keeps them. A skipped input is always named. */
const MAX_REJECT_NOTICES = 3;

/**
 * A block makes a row group or a record batch, which readers like large. Larger ones than these leave the cache and
 * raise the peak of memory, and smaller ones spend more on the work around each block.
 */
const BLOCK_MEGABYTES: Readonly<Record<FormatName, number>> = { parquet: 8, arrow: 4, arrows: 4, jsonl: 2, csv: 2 };

/** With `rows`, where the columns of ancestors are repeated in every row, a block takes more memory. */
const ROWS_BLOCK_MEGABYTES: typeof BLOCK_MEGABYTES = { parquet: 3, arrow: 2, arrows: 2, jsonl: 2, csv: 2 };

/** A table in a format: all that a file or a dataset is made of. */
export class Conversion {
  readonly table: Table;
  readonly #name: FormatName;
  readonly #format: Format;
  #occurrence: Occurrence | undefined;
  #firstReject: PassStep["rejects"][number] | undefined;

  private constructor(table: Table, name: FormatName, format: Format) {
    [this.table, this.#name, this.#format] = [table, name, format];
  }

  static async of(table: Table, name: FormatName): Promise<Conversion> {
    if (table.fields.length === 0 && name === "parquet") {
      throw new WirecolError("data", "No column is left to write, and a Parquet file needs one.");
    }
    return new Conversion(table, name, await loadFormat(name));
  }

  async writer(rows: Sink, rejects: Sink | undefined): Promise<TableWriter> {
    const { fields, decoder, job } = this.table;
    const options = { ...job.options, schema: decoder.schema };
    const assembler = await this.#format.assembler(fields, options);
    const small = this.#joinsSmallBatches ? new SmallBatches(await this.#format.encoder(fields, options)) : undefined;
    return new TableWriter(assembler, rows, rejects, small);
  }

  /** `live` says that someone waits for each row. */
  steps({ live = false, resumeAt }: { live?: boolean; resumeAt?: Position }): AsyncIterable<PassStep> | PassStep[] {
    const { decoder, job } = this.table;
    if (job.options.schemaOnly) return [];
    const { partSize = Infinity, limit } = job.options;
    const megabytes = Math.min((splitOf(decoder) ? ROWS_BLOCK_MEGABYTES : BLOCK_MEGABYTES)[this.#name], partSize);
    const awaitsPipe = live && job.inputs.some(({ size }) => size === null);
    return readRows(this.table, {
      product: { format: this.#name },
      leavesSmallBatches: this.#joinsSmallBatches && !awaitsPipe,
      batchBytes: this.#format.batchBytes,
      blockBytes: megabytes * 2 ** 20,
      // The last row may have come from a pipe that then pauses.
      live: live || limit !== undefined,
      resumeAt,
    });
  }

  /**
   * A filter can leave few rows of a block, many rejects cut it into short runs, and a limit takes a pipe's records as
   * they come. Lines need no joining.
   */
  get #joinsSmallBatches(): boolean {
    const { decoder, job } = this.table;
    const isFiltered = hasFilter(decoder.options) || hasMatchInRows(decoder);
    const { limit, onError } = job.options;
    return !isTextFormat(this.#name) && (isFiltered || onError === "skip" || limit !== undefined);
  }

  /** The number of leaf columns, and of those that no row of this run had and that pruning would leave out. */
  countLeaves(): Pick<Written, "leafColumns" | "emptyColumns"> {
    const { fields, job } = this.table;
    const leafColumns = countColumns(fields);
    const isKnown = this.#occurrence && !job.options.prune;
    return { leafColumns, emptyColumns: isKnown ? leafColumns - countColumns(fields, this.#occurrence) : 0 };
  }

  /** Takes note of a step that is being written, and names its rejects. `earlier` is how many came before them. */
  observe({ rejects, result: { occurrence } }: PassStep, earlier: number): void {
    const { rejects: file, onNotice } = this.table.job.options;
    if (occurrence) this.#occurrence = mergeOccurrence(this.#occurrence ?? [], occurrence);
    this.#firstReject ??= rejects[0];
    for (const [index, { reject }] of rejects.entries()) {
      const { place, reason, advice, endsInput } = reject;
      if (!endsInput && (file !== undefined || earlier + index >= MAX_REJECT_NOTICES)) continue;
      const where = endsInput && place.offset === 0 ? { file: place.file } : place;
      onNotice?.(notice("warning", `skipped ${withPlace(where, reason)}`, advice));
    }
  }

  /** The error for a job that has skipped most records and has no row, which leaves a table that only looks like a result. */
  async mostRejected({ decoded, rejected, rows, filtered }: Counts): Promise<WirecolError | undefined> {
    if (rows + filtered > 0 || rejected <= decoded || this.table.job.options.allowEmpty) return undefined;
    const allowEmpty = { purpose: "To write a table with no rows", options: { allowEmpty: true } };
    const none = rejected === 1 ? "No record was decoded." : `All ${rejected} records were rejected.`;
    const all = decoded > 0 ? `${rejected} records were rejected, and the others have no rows.` : none;
    if (!this.#firstReject) return new WirecolError("data", all, {}, { advice: [allowEmpty] });
    const first = await this.#firstReject.source.explain(this.#firstReject.reject);
    return toError({ ...first, reason: `${first.reason} ${all}`, advice: [...first.advice, allowEmpty] });
  }
}
