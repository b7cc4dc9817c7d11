/** What the readers of Arrow and Parquet share: types, limits and the wording of faults. */
import { Zeros } from "../columns/absent.ts";
import { type Column, childFields, type DataType, type Field } from "../columns/types.ts";
import { WirecolError } from "../errors.ts";
import { Fault } from "../formats/fault.ts";
import { nearest, type Typed } from "../formats/original/widen.ts";
import { NO_BYTES } from "../framing/bytes.ts";
import { MAX_DAMAGE_BYTES } from "../framing/limits.ts";
import { MAX_BATCH_BYTES } from "../limits.ts";
import { explainOutOfMemory } from "../out-of-memory.ts";
import type { TableBatch } from "./types.ts";

/** Neither format is sure to hold valid UTF-8. */
export const UNCHECKED_STRING: DataType = { kind: "string", validated: false };

/** The most rows in a batch, however little they hold. */
export const MAX_BATCH_ROWS = 2 ** 18;

/** The kinds that the keys of a protobuf map can have. */
const KEY_KINDS: ReadonlySet<string> = new Set(["string", "bool", "int32", "uint32", "int64", "uint64"]);

export function unsupported(name: string): Typed {
  return nearest({ kind: "unsupported", name });
}

export function listOf(item: Field): DataType {
  return { kind: "list", item: { ...item, name: "item" } };
}

export function mapOf(keys: Field, values: Field): Typed {
  const [key, value] = [
    { ...keys, name: "key" },
    { ...values, name: "value" },
  ];
  if (KEY_KINDS.has(key.type.kind) && !key.nullable) return { type: { kind: "map", key, value } };
  const type = listOf({ name: "", type: { kind: "struct", fields: [key, value] }, nullable: false });
  return key.nullable ? { type } : { type, original: { kind: "map" } };
}

export function structOf(fields: readonly Field[]): Typed {
  return fields.length > 0 ? { type: { kind: "struct", fields } } : unsupported("struct with no fields");
}

export function refuseUnsupported(fields: readonly Field[], file: string | undefined): void {
  function check({ type, original }: Field, column: string): void {
    for (const child of childFields(type)) check(child, column);
    if (original?.kind !== "unsupported") return;
    const reason = `The column ${JSON.stringify(column)} holds a type that wirecol does not read: ${original.name}.`;
    const advice = [{ purpose: "To leave it out, name the others", options: { fields: null } }];
    throw new WirecolError("data", reason, { file }, { advice });
  }
  for (const field of fields) check(field, field.name);
}

/** About how many bytes some rows of a column take. */
export function weightOf({ offsets, values, children }: Column, start: number, end: number): number {
  const count = end - start;
  if (offsets && values) return 4 * count + offsets[end] - offsets[start];
  if (offsets) return 4 * count + weightOf(children[0], offsets[start], offsets[end]);
  if (values) return count * values.BYTES_PER_ELEMENT;
  let weight = 0;
  for (const child of children) weight += weightOf(child, start, end);
  return weight;
}

/** Refuses what cannot be cut, and is too large for a column or far larger than the `size` that it comes from. */
export function checkWeight(weight: number, size: number): void {
  if (weight <= Math.min(MAX_BATCH_BYTES, 2 ** 26 + 64 * size)) return;
  throw new Fault(`a row or a dictionary would grow to ${weight} bytes, which is over the limit`);
}

/** What is wrong with the bytes of a file, as a clause. Any other error is thrown again. */
export function faultOf(error: unknown): string {
  if (error instanceof Fault) return error.message;
  throw explainOutOfMemory(error);
}

/** The same fault, with the column in which it was found. */
export function faultIn({ name }: Field, error: unknown): Fault {
  return new Fault(`in the column ${JSON.stringify(name)}, ${faultOf(error)}`);
}

export function inColumn<Result>(field: Field, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw faultIn(field, error);
  }
}

/** One bad row, which stands for all that was lost. */
export function badBatch(fields: readonly Field[], reason: string, bytes: Uint8Array = NO_BYTES): TableBatch {
  const zeros = new Zeros().rows(1);
  const columns = fields.map(({ type, nullable }) => zeros.column(type, nullable));
  return { numRows: 1, columns, bad: [{ row: 0, reason, bytes: new Uint8Array(bytes.subarray(0, MAX_DAMAGE_BYTES)) }] };
}
