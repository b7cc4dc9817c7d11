/** What `decode`, `decodePart` and `decodeRun` share: records in, a projection and the errors of bad records out. */
import type { DescMessage } from "@bufbuild/protobuf";
import type { Advice } from "../advice.ts";
import type { UnknownPolicy } from "../codegen/memory-map.ts";
import type { RecordError } from "../columns/batch.ts";
import { WirecolError } from "../errors.ts";
import { MAX_BATCH_BYTES } from "../limits.ts";
import type { Plan } from "../plan/plan.ts";
import type { Schema } from "../schema/schema.ts";
import { Fault } from "../wire/fault.ts";
import { BatchBudget } from "./budget.ts";
import { type BadRecord, Engine, type EngineOutput, type EngineSettings } from "./engine.ts";
import { describeFault } from "./faults.ts";
import { type Enclosing, Projection, type RowRange } from "./projection.ts";
import { RecordLoader } from "./record-loader.ts";
import { Scratch } from "./scratch.ts";
import { describeWrongWireType, WRONG_WIRE_TYPE_ADVICE } from "./wrong-wire-type.ts";

export type RunError = RecordError & { readonly advice?: readonly Advice[] };

/** Says that each record is one occurrence, tag included, of the field that the plan's `Split` names. */
export interface ElementContext {
  /** The position in the whole list of the element that is record 0. */
  readonly firstIndex: number;
  /** Every occurrence of the context fields, tags included, in wire order. */
  readonly context: Uint8Array;
}

/** Some records, decoded, before the values of ancestors are repeated for their rows. */
export interface DecodedTable {
  readonly output: EngineOutput;
  readonly errors: readonly RunError[];
  readonly projection: Projection;
  /** Holds the size of the columns so far, and the most that one batch of them may take. */
  readonly budget: BatchBudget;
  /** Whether the columns cost nothing to make, so that each can wait until it is asked for. */
  readonly isFree: boolean;
}

const NO_ERRORS: readonly RunError[] = Object.freeze([]);
/** What is made after decoding, such as repeated ancestors, may add this many times `maxBytes` to a batch. */
export const REPEAT_ALLOWANCE = 4;

export class TableReader {
  readonly plan: Plan;
  readonly #schema: Schema;
  readonly #message: DescMessage;
  readonly #isFree: boolean;
  #engine: Engine | undefined;
  #context: { readonly bytes: Uint8Array; readonly policy: UnknownPolicy; readonly projection: Projection } | undefined;

  constructor(schema: Schema, message: DescMessage, plan: Plan) {
    this.#schema = schema;
    this.#message = message;
    this.plan = plan;
    this.#isFree = Projection.isFree(plan);
  }

  /** Generates the code at the first call: listing the columns needs none. */
  engine(): Engine {
    this.#engine ??= new Engine(this.plan);
    return this.#engine;
  }

  /** Gets the code and the memory beforehand, so that a limit that is met there is not blamed on a record. */
  warmUp(): void {
    this.engine();
    void Scratch.current;
  }

  /** Decodes records from `start` until `end`, or until `settings` say to stop. Bad records do not throw. */
  read(
    records: RecordLoader,
    start: number,
    end: number,
    settings: EngineSettings,
    elements?: ElementContext,
  ): DecodedTable {
    const output = this.engine().run(records, start, end, settings);
    const errors = output.bad.length === 0 ? NO_ERRORS : output.bad.map((bad) => this.#describe(records, bad));
    const { next, expandedBytes, buffers } = output;
    const cap = next - start > 1 ? expandedBytes + settings.maxBytes * REPEAT_ALLOWANCE : MAX_BATCH_BYTES;
    const budget = new BatchBudget(expandedBytes, cap);
    const enclosing: Enclosing | null = elements
      ? {
          context: this.#contextOf(elements.context, settings.unknownPolicy),
          positions: goodRecords(output).map((record) => elements.firstIndex + record),
        }
      : null;
    const projection = new Projection(this.plan, this.engine().views, output, budget, enclosing);
    return { output, errors, projection, budget, isFree: this.#isFree && !buffers.hasDuplicates };
  }

  #describe(records: RecordLoader, { record, offset, cause }: BadRecord): RunError {
    const bytes = records.record(record);
    if (typeof cause === "number") {
      return describeFault(this.#schema, this.#message, bytes, { record, offset, fault: cause });
    }
    const place = describeFault(this.#schema, this.#message, bytes, { record, offset, fault: Fault.WIRE_TYPE });
    return { ...place, message: describeWrongWireType(cause), advice: WRONG_WIRE_TYPE_ADVICE };
  }

  #contextOf(bytes: Uint8Array, policy: UnknownPolicy): Projection {
    if (this.#context?.bytes !== bytes || this.#context.policy !== policy) {
      const settings = { maxBytes: Number.POSITIVE_INFINITY, stopAtError: true, unknownPolicy: policy };
      const { errors, projection } = this.read(new RecordLoader([bytes]), 0, 1, settings);
      if (errors.length > 0) throw toDataError(errors[0]);
      this.#context = { bytes, policy, projection };
    }
    return this.#context.projection;
  }
}

export function toDataError(error: RunError): WirecolError {
  return new WirecolError("data", error.message, error, { advice: error.advice });
}

/** For each row of the range, the record that it came from. */
export function recordOfRows({ output, projection }: DecodedTable, range: RowRange): Int32Array {
  const indexes = projection.recordOfRows(range);
  const good = goodRecords(output);
  return indexes.map((index) => good[index]);
}

/** The numbers of the records that were decoded and are not bad. */
function goodRecords({ length, next, bad }: EngineOutput): Int32Array {
  const start = next - length - bad.length;
  const numbers = new Int32Array(length);
  for (let good = 0, skipped = 0; good < length; good++) {
    while (bad[skipped]?.record === start + good + skipped) skipped++;
    numbers[good] = start + good + skipped;
  }
  return numbers;
}
