/** What `decode`, `decodePart` and `decodeRun` share: records in, a projection and the errors of bad records out. */
import type { DescMessage } from "@bufbuild/protobuf";
import { gather } from "../columns/positions.ts";
import { type Filter, planQuery, type Query, type SelectionOptions } from "../expressions/selection.ts";
import type { Schema } from "../schema/schema.ts";
import { CastDecoder } from "./cast-decoder.ts";
import type { Engine, EngineSettings } from "./engine.ts";
import type { RowRange } from "./projection.ts";
import type { RecordLoader } from "./record-loader.ts";
import type { RowLevels } from "./row-levels.ts";
import { Scratch } from "./scratch.ts";
import { secondPhaseOf } from "./second-phase.ts";
import { type DecodedTable, inOrder, type RecordExtras, SelectionReader } from "./selection-reader.ts";

export interface FilteredTable extends DecodedTable {
  /** How many rows of good records the conditions dropped. */
  readonly filtered?: number;
}

export class TableReader {
  readonly query: Query;
  readonly #casts: CastDecoder;
  readonly #columns: SelectionReader;
  readonly #filter: SelectionReader | undefined;

  constructor(schema: Schema, message: DescMessage, options: SelectionOptions) {
    this.#casts = new CastDecoder(schema);
    this.query = planQuery(schema, message, options, this.#casts);
    this.#columns = new SelectionReader(schema, message, this.query);
    this.#filter = this.query.filter ? new SelectionReader(schema, message, this.query.filter) : undefined;
  }

  /** Generates the code at the first call: listing the columns needs none. */
  engines(): Engine[] {
    return [...(this.#filter ? [this.#filter.engine()] : []), this.#columns.engine()];
  }

  /** Gets the code and the memory beforehand, so that a limit that is met there is not blamed on a record. */
  warmUp(): void {
    this.engines();
    void Scratch.current;
  }

  /**
   * Decodes records from `start` until `end`, or until `settings` say to stop. Bad records do not throw. A filter has two
   * phases: the first decodes and tests what the conditions read, and the second decodes the columns of what passed.
   */
  read(
    records: RecordLoader,
    start: number,
    end: number,
    settings: EngineSettings,
    extras?: RecordExtras,
  ): FilteredTable {
    this.#casts.unknownPolicy = settings.unknownPolicy;
    if (!this.#filter) return this.#columns.read(records, start, end, settings, extras);
    // The second phase may end the batch early, so the first must not run far ahead, only to be repeated.
    const ahead = records.endWithin(start, end, settings.maxBytes);
    const tested = this.#filter.read(records.borrowed(), start, ahead, settings, extras);
    const { matches } = this.query.filter as Filter;
    const { projection } = tested;
    const found: string[] = [];
    let candidates = projection.levels;
    for (const [index, match] of matches.entries()) {
      if (projection.hasTrue(index)) found.push(match);
      candidates = projection.where(index, candidates);
    }
    const passing = projection.where(matches.length, candidates);

    const { records: withRows, masks, rows } = secondPhaseOf(passing, this.query.plan.masks);
    const testedNumbers = tested.recordNumbers();
    const numbers = withRows.length === testedNumbers.length ? testedNumbers : gather(testedNumbers, withRows);
    const subset = records.select(numbers);
    const table = this.#columns.read(subset, 0, subset.count, { ...settings, masks }, extras, { numbers, rows });
    const isStopped = settings.stopAtError && table.errors.length > 0;
    const next = isStopped || table.next <= (numbers.at(-1) ?? -1) ? table.next : tested.next;

    const bad = new Set(table.errors.map(({ record }) => record));
    const count = (levels: RowLevels): number => {
      if (next === tested.next && bad.size === 0) return levels.numRows;
      const records = gather(testedNumbers, levels.recordOfRows());
      return records.reduce((sum, record) => sum + Number(record < next && !bad.has(record)), 0);
    };
    return {
      ...table,
      next,
      errors: inOrder(
        table.errors,
        tested.errors.filter(({ record }) => record < next),
      ),
      // The phases may have met the same unknown fields, so a sum could be too high. The greater is a lower bound.
      unknownBytes: Math.max(next === tested.next ? tested.unknownBytes : 0, table.unknownBytes),
      unknownFields: [...tested.unknownFields, ...table.unknownFields],
      filtered: count(candidates) - count(passing),
      foundKeys: () => [...found, ...tested.foundKeys(), ...table.foundKeys()],
    };
  }
}

/** For each row of the range, the record that it came from. */
export function recordOfRows({ projection, recordNumbers }: DecodedTable, { from, to }: RowRange): Int32Array {
  return gather(recordNumbers(), projection.levels.recordOfRows().subarray(from, to));
}
