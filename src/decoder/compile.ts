import type { DescMessage } from "@bufbuild/protobuf";
import { Batch, type RecordError } from "../columns/batch.ts";
import type { Charge } from "../columns/take.ts";
import type { Field } from "../columns/types.ts";
import { WirecolError } from "../errors.ts";
import { MAX_BATCH_BYTES } from "../limits.ts";
import { buildPlan } from "../plan/build.ts";
import type { Plan, Split } from "../plan/plan.ts";
import { printPlan } from "../plan/print.ts";
import type { Records } from "../records.ts";
import type { Schema } from "../schema/schema.ts";
import { Engine, type Run } from "./engine.ts";
import { describeFault } from "./faults.ts";
import { Input } from "./input.ts";
import { resolveOptions } from "./options.ts";
import { Projection, type Whole } from "./projection.ts";
import { batchTooLarge } from "./scratch.ts";
import type { CompileOptions, Decoder, Part, PartOptions } from "./types.ts";
import { isPlain } from "./views.ts";

/** Compiles a schema and a selection of fields to a decoder. */
export function compile(options: CompileOptions): Decoder {
  return new CompiledDecoder(options);
}

const NO_ERRORS: readonly RecordError[] = Object.freeze([]);
/** Ancestors' values are repeated after decoding. They may take a capped batch to this many times its cap. */
const REPEAT_ALLOWANCE = 4;

class CompiledDecoder implements Decoder {
  readonly schema: Schema;
  readonly message: DescMessage;
  readonly options: CompileOptions;
  readonly fields: readonly Field[];
  readonly split: Split | null;
  readonly #plan: Plan;
  /** Whether every column only wraps buffers, so that it can be made when it is asked for. */
  readonly #isPlain: boolean;
  #compiled: Engine | undefined;
  #context: { readonly bytes: Uint8Array; readonly projection: Projection } | undefined;

  constructor(options: CompileOptions) {
    ({ schema: this.schema, message: this.message } = resolveOptions(options));
    this.options = options;
    this.#plan = buildPlan(this.schema, this.message, options);
    const { columns, levels, split } = this.#plan;
    this.fields = columns.map(({ field }) => field);
    this.split = split;
    this.#isPlain = columns.every(({ view, level }) => level === levels.length - 1 && isPlain(view));
  }

  /** The code is generated at first use: listing the columns needs none. */
  get #engine(): Engine {
    this.#compiled ??= new Engine(this.#plan);
    return this.#compiled;
  }

  decode(records: Records): Batch {
    const input = new Input(records);
    return this.#decode(input, 0, input.count, {}).batch;
  }

  decodePart(records: Records, options: PartOptions = {}): Part {
    const input = new Input(records);
    const { start = 0 } = options;
    // What does not fit is found out only by trying, so halve the records until it does or one is left.
    for (let count = Math.max(input.count - start, 0); ; count >>>= 1) {
      try {
        return this.#decode(input, start, start + count, options);
      } catch (error) {
        if (!(error instanceof WirecolError) || error.kind !== "limit") throw error;
        if (count <= 1) throw new WirecolError("limit", error.reason, { record: start });
      }
    }
  }

  printPlan(): string {
    return printPlan(this.#plan);
  }

  printCode(): string {
    return this.#engine.printCode();
  }

  #decode(input: Input, start: number, end: number, options: PartOptions): Part {
    const { maxBytes = Number.POSITIVE_INFINITY, onError = this.options.onError, elements } = options;
    const { run, errors } = this.#run(input, start, end, maxBytes, onError === "skip");
    const cap = run.next - start > 1 ? maxBytes * REPEAT_ALLOWANCE + run.expandedBytes : MAX_BATCH_BYTES;
    let { expandedBytes } = run;
    const charge: Charge = (bytes) => {
      expandedBytes += bytes;
      if (expandedBytes > Math.min(cap, MAX_BATCH_BYTES)) throw batchTooLarge();
    };
    const whole: Whole | null = elements
      ? { context: this.#contextOf(elements.context), places: goodRecords(run, start + elements.firstIndex, start) }
      : null;
    const projection = new Projection(this.#plan, run, charge, whole);
    const batch = new Batch(projection.numRows, this.fields, projection, errors, run.unknownBytes);
    // Columns that take work are made now, so that `decode` is where the time goes and where a limit is met.
    if (!this.#isPlain || run.buffers.hasDuplicates) void batch.columns;
    const recordOfRows = (): Int32Array => {
      const good = goodRecords(run, start, start);
      return projection.recordOfRows().map((index) => good[index]);
    };
    return { batch, next: run.next, expandedBytes, recordOfRows };
  }

  #run(
    input: Input,
    start: number,
    end: number,
    maxBytes: number,
    skip: boolean,
  ): { run: Run; errors: readonly RecordError[] } {
    const run = this.#engine.run(input, start, end, maxBytes, skip);
    if (run.faults.length === 0) return { run, errors: NO_ERRORS };
    const errors = run.faults.map((fault) =>
      describeFault(this.schema, this.message, input.record(fault.record), fault),
    );
    if (!skip) throw new WirecolError("data", errors[0].message, errors[0]);
    return { run, errors };
  }

  #contextOf(bytes: Uint8Array): Projection {
    if (this.#context?.bytes !== bytes) {
      const { run } = this.#run(new Input([bytes]), 0, 1, Number.POSITIVE_INFINITY, false);
      this.#context = { bytes, projection: new Projection(this.#plan, run, () => {}, null) };
    }
    return this.#context.projection;
  }
}

/** Numbers the good records of a run that began at record `start`, giving that one the number `first`. */
function goodRecords({ length, faults }: Run, first: number, start: number): Int32Array {
  const numbers = new Int32Array(length);
  for (let good = 0, bad = 0; good < length; good++) {
    while (faults[bad]?.record === start + good + bad) bad++;
    numbers[good] = first + good + bad;
  }
  return numbers;
}
