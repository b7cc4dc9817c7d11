// What `toArrow`, `toIPC` and `toParquet` ask of their arguments.
import { oneOf, type Rules } from "../../check-options.ts";
import type { Batch } from "../../columns/batch.ts";
import { childFields, type Field } from "../../columns/types.ts";
import { WirecolError } from "../../errors.ts";
import { ENUM_CHOICES, type EnumChoice, TIMESTAMP_CHOICES, type TimestampChoice } from "../choices.ts";
import type { BatchChecker } from "../types.ts";
import { refuseUnfit, timeChecker } from "./unfit.ts";

export interface TableOptions {
  /** Default: `"name"`. */
  readonly enums?: EnumChoice;
  /**
   * Default: `"ns"`, which is also what `"auto"` means here. Spark needs `"us"`; `"struct"` keeps `seconds` and `nanos`
   * apart, and holds any time.
   */
  readonly timestamps?: TimestampChoice;
  /** The columns, for when there may be no batch: pass `decoder.fields`. Default: those of the first batch. */
  readonly fields?: readonly Field[];
}

export const TABLE_RULES: Rules<TableOptions> = {
  enums: oneOf(ENUM_CHOICES),
  timestamps: oneOf(TIMESTAMP_CHOICES),
  fields: { expected: "a list of fields, such as decoder.fields", accepts: Array.isArray },
};

/** Checks the batches of one table as they come: they must have the same fields, and no unfit value. */
export class TableChecker {
  readonly #options: TableOptions;
  #fields: readonly Field[] | undefined;
  #findUnfit: BatchChecker | undefined;
  #rows = 0;

  constructor(options: TableOptions) {
    this.#options = options;
    this.#fields = options.fields;
  }

  /** Those given in the options, or else those of the first batch. */
  get fields(): readonly Field[] {
    return this.#fields ?? [];
  }

  check(batch: Batch): void {
    if (!Array.isArray(batch?.fields))
      throw new WirecolError("argument", "Expected a batch or an iterable of batches.");
    this.#fields ??= batch.fields;
    if (!sameFields(batch.fields, this.#fields)) {
      throw new WirecolError("argument", "The batches of one table must have the same column names and types.");
    }
    if (this.#rows === 0) this.#findUnfit = timeChecker(this.#fields, this.#options);
    refuseUnfit(this.#findUnfit, batch, this.#rows);
    this.#rows += batch.numRows;
  }
}

function sameFields(a: readonly Field[], b: readonly Field[]): boolean {
  return a === b || (a.length === b.length && a.every((field, index) => sameField(field, b[index])));
}

function sameField(a: Field, b: Field): boolean {
  const alike = a.name === b.name && a.nullable === b.nullable && a.type.kind === b.type.kind;
  return alike && sameFields(childFields(a.type), childFields(b.type));
}
