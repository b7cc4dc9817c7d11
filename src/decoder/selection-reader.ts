/** Runs one plan on some records, and computes the expressions over what it decodes. */
import type { DescMessage } from "@bufbuild/protobuf";
import type { UnknownPolicy } from "../codegen/memory-map.ts";
import type { Carried } from "../columns/carried.ts";
import { gather } from "../columns/positions.ts";
import type { BatchMemory } from "../columns/take.ts";
import { type Column, NO_CHILDREN } from "../columns/types.ts";
import type { Selection } from "../expressions/selection.ts";
import { MAX_BATCH_BYTES } from "../limits.ts";
import type { UnknownField } from "../schema/model.ts";
import type { Schema } from "../schema/schema.ts";
import { BatchBudget } from "./budget.ts";
import { type ElementMask, Engine, type EngineOutput, type EngineSettings } from "./engine.ts";
import { describeBadRecord, type RunError, toDataError } from "./faults.ts";
import { type Enclosing, Projection } from "./projection.ts";
import { RecordLoader } from "./record-loader.ts";
import { passingRows } from "./second-phase.ts";

/** Says that each record is one occurrence, tag included, of the field that the plan's `Split` names. */
export interface ElementContext {
  /** The position in the whole list of the element that is record 0. */
  readonly firstIndex: number;
  /** Every occurrence of the context fields, tags included, in wire order. */
  readonly context: Uint8Array;
}

/** What a run is told of its records, beside their bytes. */
export interface RecordExtras {
  /** A bad context throws a `data` error, since it spoils every row. Its unknown fields are not counted. */
  readonly elements?: ElementContext;
  /** For a decoder that was compiled with a `CarriedLayout`. `rows` gives each record's row in it, rising. */
  readonly carried?: Carried & { readonly rows: Int32Array };
}

/** Says that the records were picked from more by a filter. */
export interface Subset {
  /** The number that each has among all. */
  readonly numbers: Int32Array;
  readonly rows: ElementMask | null;
}

/** Some records, decoded, before the values of ancestors are repeated for their rows. */
export interface DecodedTable {
  /** The first record that was not decoded. */
  readonly next: number;
  /** The bad records, in order. */
  readonly errors: readonly RunError[];
  readonly unknownBytes: number;
  readonly unknownFields: readonly UnknownField[];
  readonly projection: Projection;
  /** Holds the size of the columns so far, and the most that one batch of them may take. */
  readonly budget: BatchBudget;
  /** Whether the columns cost nothing to make, so that each can wait until it is asked for. */
  readonly isFree: boolean;
  /** The number of each record in the projection. */
  recordNumbers(): Int32Array;
  /** The selected keys and matches that some element had, as written. */
  foundKeys(): string[];
}

const NO_ERRORS: readonly RunError[] = Object.freeze([]);
/** What is made after decoding, such as repeated ancestors, may add this many times `maxBytes` to a batch. */
export const REPEAT_ALLOWANCE = 4;

export class SelectionReader {
  readonly #schema: Schema;
  readonly #message: DescMessage;
  readonly #selection: Selection;
  readonly #isFree: boolean;
  readonly #computes: boolean;
  #engine: Engine | undefined;
  #context: { readonly bytes: Uint8Array; readonly policy: UnknownPolicy; readonly table: DecodedTable } | undefined;

  constructor(schema: Schema, message: DescMessage, selection: Selection) {
    this.#schema = schema;
    this.#message = message;
    this.#selection = selection;
    this.#isFree = Projection.isFree(selection);
    this.#computes = selection.outputs.some(({ source }) => typeof source !== "number");
  }

  /** Generates the code at the first call: listing the columns needs none. */
  engine(): Engine {
    this.#engine ??= new Engine(this.#selection.plan);
    return this.#engine;
  }

  /** Decodes records from `start` until `end`, or until `settings` say to stop. Bad records do not throw. */
  read(
    records: RecordLoader,
    start: number,
    end: number,
    settings: EngineSettings,
    { elements, carried }: RecordExtras = {},
    subset?: Subset,
  ): DecodedTable {
    const { views } = this.engine();
    const output = this.engine().run(records, start, end, settings);
    const { next, bad, expandedBytes, buffers, unknownBytes, unknownFields } = output;
    const numberOf = (record: number): number => (subset ? subset.numbers[record] : record);
    const describe = (each: EngineOutput["bad"][number]): RunError =>
      describeBadRecord(this.#schema, this.#message, records.record(each.record), {
        ...each,
        record: numberOf(each.record),
      });
    const errors = bad.length === 0 ? NO_ERRORS : bad.map(describe);
    const recordNumbers = (): Int32Array =>
      subset ? gather(subset.numbers, goodRecords(output)) : goodRecords(output);

    const cap = next - start > 1 ? expandedBytes + settings.maxBytes * REPEAT_ALLOWANCE : MAX_BATCH_BYTES;
    const budget = new BatchBudget(expandedBytes, cap);
    const context = elements && this.#contextOf(elements.context, settings.unknownPolicy);
    const enclosing: Enclosing | null = context
      ? { context: context.projection, positions: recordNumbers().map((record) => elements.firstIndex + record) }
      : null;
    const recordBytes = (memory: BatchMemory): Column => bytesOf(records, goodRecords(output), this.#message, memory);
    const projection = new Projection(this.#selection, views, output, {
      budget,
      enclosing,
      recordBytes,
      carried: carried && { ...carried, rows: gather(carried.rows, recordNumbers()) },
    });
    if (subset?.rows) projection.levels = passingRows(subset.rows, goodRecords(output), projection.levels);

    const foundKeys = (): string[] => [
      ...this.#selection.plan.keys.flatMap(({ text }, index) => (buffers.present(views.keys[index]) > 0 ? text : [])),
      ...(context?.foundKeys() ?? []),
    ];
    const isFree = this.#isFree && !buffers.hasDuplicates && projection.levels.rows === null;
    const after = next > start ? numberOf(next - 1) + 1 : start;
    const table = {
      next: after,
      errors,
      unknownBytes,
      unknownFields,
      projection,
      budget,
      isFree,
      recordNumbers,
      foundKeys,
    };
    return this.#computes ? withoutFailures(table, settings) : table;
  }

  #contextOf(bytes: Uint8Array, policy: UnknownPolicy): DecodedTable {
    if (this.#context?.bytes !== bytes || this.#context.policy !== policy) {
      const settings = { maxBytes: Number.POSITIVE_INFINITY, stopAtError: true, unknownPolicy: policy };
      const table = this.read(new RecordLoader([bytes]), 0, 1, settings);
      if (table.errors.length > 0) throw toDataError(table.errors[0]);
      this.#context = { bytes, policy, table };
    }
    return this.#context.table;
  }
}

/** Makes a record bad if an expression fails in one of its rows. */
function withoutFailures(table: DecodedTable, { stopAtError, maxErrors = Infinity }: EngineSettings): DecodedTable {
  const { projection } = table;
  const wanted = stopAtError ? 1 : maxErrors + 1;
  const failures = projection.failures(wanted);
  if (failures.size === 0) return table;
  const numbers = table.recordNumbers();
  const sorted = [...failures].sort(([a], [b]) => a - b);
  const [[first]] = sorted;
  const failed = sorted
    .slice(0, wanted)
    .map(([record, explain]) => ({ record: numbers[record], offset: 0, path: "", message: explain() }));
  const records = projection.levels.recordOfRows();
  projection.levels = projection.levels.filter((row) =>
    stopAtError ? records[row] < first : !failures.has(records[row]),
  );
  // When stopping, the engine's own bad record was the last that it read, and so comes later.
  if (stopAtError) return { ...table, next: numbers[first] + 1, errors: failed };
  return { ...table, errors: inOrder(table.errors, failed) };
}

export function inOrder(some: readonly RunError[], others: readonly RunError[]): readonly RunError[] {
  return others.length === 0 ? some : [...some, ...others].sort((a, b) => a.record - b.record);
}

/** The records that the engine decoded and did not find bad. */
function goodRecords({ length, next, bad }: EngineOutput): Int32Array {
  const start = next - length - bad.length;
  const numbers = new Int32Array(length);
  for (let good = 0, skipped = 0; good < length; good++) {
    while (skipped < bad.length && bad[skipped].record === start + good + skipped) skipped++;
    numbers[good] = start + good + skipped;
  }
  return numbers;
}

function bytesOf(records: RecordLoader, indexes: Int32Array, { typeName }: DescMessage, memory: BatchMemory): Column {
  const { data, offsets } = records.pack(indexes, (bytes) => memory.charge(bytes));
  const type = { kind: "message", typeName } as const;
  return { type, length: indexes.length, nullCount: 0, validity: null, offsets, values: data, children: NO_CHILDREN };
}
