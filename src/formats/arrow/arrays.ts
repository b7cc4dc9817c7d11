import * as arrow from "#flechette";
import { namesColumn, validText } from "../../columns/text.ts";
import { type TimeUnit, timesToInt64 } from "../../columns/time.ts";
import type { Column } from "../../columns/types.ts";
import { arrowChildren, childPath, isNamed, type TypeOptions, timeForm } from "./schema.ts";

/** One column of one record batch: an array in the Arrow specification, and a `Batch` in Flechette. */
export type ArrowArray = arrow.Batch<unknown>;

const NO_BYTES = new Uint8Array(0);
/** Makes the Flechette table give bigints and `Map`s, as `toRows` does, so that no value is rounded. */
const EXACT: arrow.ExtractionOptions = { useBigInt: true, useBigIntTimestamp: true, useMap: true };

/** Turns columns into Arrow arrays. Only names, times and invalid text are rewritten; all else shares its memory. */
export class ArrayConverter {
  /** Strings so far that held invalid UTF-8. */
  escapedStrings = 0;
  readonly #options: TypeOptions;

  constructor(options: TypeOptions) {
    this.#options = options;
  }

  /** `path` is the column's key in `timeColumns`. The column must hold no unfit value. */
  convert(type: arrow.DataType, column: Column, path: string): ArrowArray {
    const fields = arrowChildren(type);
    if (fields.length === 0) return wrapColumn(type, this.leaf(column, path), []);
    const children = fields.map((child, index) =>
      this.convert(child.type, column.children[index], childPath(path, column.type, child)),
    );
    return wrapColumn(type, column, children);
  }

  isNamed({ type }: Column): boolean {
    return isNamed(type, this.#options);
  }

  /** A column that has no children in Arrow, with the values that a file holds. */
  leaf(column: Column, path: string): Column {
    switch (column.type.kind) {
      case "enum":
      case "oneof":
        return this.isNamed(column) ? namesColumn(column) : column;
      case "string": {
        const valid = validText(column);
        this.escapedStrings += valid.escaped;
        return valid.column;
      }
      case "timestamp":
      case "duration":
        return timesToInt64(column, timeForm(this.#options, path).unit as TimeUnit);
      default:
        return column;
    }
  }
}

/** An Arrow array over the column's own buffers, cut to their used length. */
export function wrapColumn(type: arrow.DataType, column: Column, children: ArrowArray[]): ArrowArray {
  const { length, nullCount, validity, offsets, values } = column;
  const bitmapBytes = (length + 7) >>> 3;
  const valueCount = type.typeId === arrow.Type.Bool ? bitmapBytes : (offsets?.[length] ?? length);
  return new (arrow.batchType(type, EXACT))({
    type,
    length,
    nullCount,
    validity: nullCount > 0 ? validity?.subarray(0, bitmapBytes) : NO_BYTES,
    offsets: offsets?.subarray(0, length + 1),
    values: values?.subarray(0, valueCount),
    children,
  });
}
