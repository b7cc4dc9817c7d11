// What `toArrow`, `toIPC` and `toParquet` ask of their arguments.
import type { Batch } from "../../columns/batch.ts";
import { childFields, type Field } from "../../columns/types.ts";
import { WirecolError } from "../../errors.ts";

export interface TableOptions {
  /** Default: `"name"`. */
  readonly enums?: "name" | "number";
  /** Default: `"ns"`. Spark needs `"us"`; `"struct"` keeps `seconds` and `nanos` apart, and holds any time. */
  readonly timestamps?: "ns" | "us" | "struct";
  /** The columns, for when there may be no batch: pass `decoder.fields`. Default: those of the first batch. */
  readonly fields?: readonly Field[];
}

export function checkChoice(name: string, value: string | undefined, choices: readonly string[]): void {
  if (value === undefined || choices.includes(value)) return;
  throw new WirecolError("argument", `The option ${name} must be one of ${choices.join(", ")}, not "${value}".`);
}

export function checkOptions({ enums, timestamps }: TableOptions): void {
  checkChoice("enums", enums, ["name", "number"]);
  checkChoice("timestamps", timestamps, ["ns", "us", "struct"]);
}

/** Returns the table's fields: `expected`, which the batch must match, or else the batch's own. */
export function checkBatch(batch: Batch, expected: readonly Field[] | undefined): readonly Field[] {
  if (!Array.isArray(batch?.fields)) throw new WirecolError("argument", "Expected a batch or an iterable of batches.");
  if (expected === undefined || sameFields(batch.fields, expected)) return expected ?? batch.fields;
  throw new WirecolError("argument", "The batches of one table must have the same column names and types.");
}

function sameFields(a: readonly Field[], b: readonly Field[]): boolean {
  return a === b || (a.length === b.length && a.every((field, index) => sameField(field, b[index])));
}

function sameField(a: Field, b: Field): boolean {
  const alike = a.name === b.name && a.nullable === b.nullable && a.type.kind === b.type.kind;
  return alike && sameFields(childFields(a.type), childFields(b.type));
}
