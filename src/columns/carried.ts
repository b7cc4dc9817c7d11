/** Values that come with a record but are not in it, such as the other columns of the table that holds it. */
import type { Column, Field } from "./types.ts";

/** What an input carries. It is the same for all its records, and is plain data. */
export interface CarriedLayout {
  readonly fields: readonly Field[];
  /** Whether a record can be null, as a cell of a table can. It then keeps its row, with null fields. */
  readonly hasNullRecords: boolean;
}

/** The place of each field, by its name. A table can have thousands, and each may be looked up. */
export function placesByName(fields: readonly Field[]): Map<string, number> {
  return new Map(fields.map(({ name }, index) => [name, index]));
}

/** What some records carry, with one row for each. */
export interface Carried {
  readonly columns: readonly Column[];
  /** With `hasNullRecords`, a bit that is 0 for each null record. Its bytes must be empty. */
  readonly validity: Uint8Array | null;
}

/** A layout, and the places in it of the columns that a selection reads, rising. */
export interface CarriedUse {
  readonly layout: CarriedLayout;
  readonly used: readonly number[];
}
