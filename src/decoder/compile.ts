import type { DescMessage } from "@bufbuild/protobuf";
import { checkOptions } from "../check-options.ts";
import { UnknownPolicy } from "../codegen/memory-map.ts";
import { Batch } from "../columns/batch.ts";
import type { Field } from "../columns/types.ts";
import { WirecolError } from "../errors.ts";
import { explainOutOfMemory } from "../out-of-memory.ts";
import type { PlanVariant } from "../plan/plan.ts";
import { printPlan } from "../plan/print.ts";
import type { Records } from "../records.ts";
import type { Schema } from "../schema/schema.ts";
import { halveUntilItFits } from "./budget.ts";
import { toDataError } from "./faults.ts";
import { PART_RULES, resolveOptions } from "./options.ts";
import { RecordLoader } from "./record-loader.ts";
import type { DecodedTable } from "./selection-reader.ts";
import { recordOfRows, TableReader } from "./table-reader.ts";
import type { CompileOptions, Decoder, Part, PartOptions } from "./types.ts";

/** Compiles a schema and a selection of fields to a decoder. */
export function compile(options: CompileOptions): Decoder {
  return new CompiledDecoder(options);
}

/** @internal */
export function compileVariant(options: CompileOptions, variant: PlanVariant): Decoder {
  return new CompiledDecoder(options, variant);
}

/**
 * The inside of a decoder. It is left out of the declarations, which must compile without the DOM's `WebAssembly` types.
 * @internal
 */
export function tableReaderOf(decoder: Decoder): TableReader {
  return CompiledDecoder.readerOf(decoder);
}

class CompiledDecoder implements Decoder {
  readonly schema: Schema;
  readonly message: DescMessage;
  readonly options: CompileOptions;
  readonly fields: readonly Field[];
  readonly #reader: TableReader;

  constructor(options: CompileOptions, variant: PlanVariant = {}) {
    ({ schema: this.schema, message: this.message } = resolveOptions(options));
    this.options = options;
    this.#reader = new TableReader(this.schema, this.message, { ...options, ...variant });
    this.fields = this.#reader.query.outputs.map(({ field }) => field);
  }

  static readerOf(decoder: Decoder): TableReader {
    if (decoder instanceof CompiledDecoder) return decoder.#reader;
    throw new WirecolError("argument", "The decoder must be one that compile returned.");
  }

  decode(records: Records): Batch {
    const loader = new RecordLoader(records);
    try {
      return this.#toBatch(this.#read(loader, 0, loader.count, Number.POSITIVE_INFINITY));
    } catch (error) {
      throw explainOutOfMemory(error);
    }
  }

  decodePart(records: Records, options: PartOptions = {}): Part {
    checkOptions("decodePart", options, PART_RULES);
    const loader = new RecordLoader(records);
    const { start = 0, maxBytes = Number.POSITIVE_INFINITY, onError } = options;
    this.#reader.warmUp();
    const attempt = (count: number): Part => {
      const table = this.#read(loader, start, start + count, maxBytes, onError);
      const batch = this.#toBatch(table);
      return {
        batch,
        next: table.next,
        expandedBytes: table.budget.spent,
        recordOfRows: () => recordOfRows(table, { from: 0, to: batch.numRows }),
      };
    };
    return halveUntilItFits(Math.max(loader.count - start, 0), attempt, start);
  }

  printPlan(): string {
    const { plan, outputs, filter } = this.#reader.query;
    const columns = printPlan(plan, outputs);
    return filter ? `${printPlan(filter.plan, filter.plan.columns, "filter inputs")}${columns}` : columns;
  }

  printCode(): string {
    return this.#reader
      .engines()
      .map((engine) => engine.printCode())
      .join("\n");
  }

  #read(
    loader: RecordLoader,
    start: number,
    end: number,
    maxBytes: number,
    onError = this.options.onError,
  ): DecodedTable {
    const stopAtError = onError !== "skip";
    const table = this.#reader.read(loader, start, end, { maxBytes, stopAtError, unknownPolicy: UnknownPolicy.COUNT });
    if (stopAtError && table.errors.length > 0) throw toDataError(table.errors[0]);
    return table;
  }

  #toBatch({ unknownBytes, errors, projection, budget, isFree }: DecodedTable): Batch {
    const source = isFree ? projection : projection.allRows(budget);
    const batch = new Batch(projection.numRows, this.fields, source, errors, unknownBytes);
    // Columns that take work are made now, so that `decode` is where the time goes and where a limit is met.
    if (!isFree) void batch.columns;
    return batch;
  }
}
