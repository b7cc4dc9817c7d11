import * as arrow from "#flechette";
import { isAbsent } from "../../columns/absent.ts";
import { namesColumn, validText } from "../../columns/text.ts";
import { type TimeUnit, timesToInt64 } from "../../columns/time.ts";
import type { Column } from "../../columns/types.ts";
import { ARROW_UNITS, narrow } from "../original/narrow.ts";
import { intern } from "./dictionaries.ts";
import { fixedElements, viewArray } from "./layouts.ts";
import { arrowChildren, childPath, isNamed, type TypeOptions, timeForm } from "./schema.ts";
import { type ArrowArray, isView, wrapColumn } from "./wrap.ts";
import { ZeroArrays } from "./zeros.ts";

/** Turns columns into Arrow arrays. Names, times, invalid text and a table's own types are rewritten; all else shares its memory. */
export class ArrayConverter {
  /** Strings so far that held invalid UTF-8. */
  escapedStrings = 0;
  /** By their ids, those of the columns that have values. */
  readonly dictionaries = new Map<number, ReturnType<typeof intern>>();
  readonly #options: TypeOptions;
  readonly #zeros: ZeroArrays;

  constructor(options: TypeOptions, zeros: ZeroArrays = new ZeroArrays()) {
    this.#zeros = zeros;
    this.#options = options;
  }

  /** `path` is the column's key in `timeColumns`. The column must hold no unfit value. */
  convert(field: arrow.Field, column: Column, path: string): ArrowArray {
    if (column.nullCount === column.length) return this.#zeros.array(field, column.length);
    const { type } = field;
    const fields = arrowChildren(type);
    if (fields.length === 0) return this.#leafArray(type, this.leaf(type, column, path));
    if (type.typeId === arrow.Type.FixedSizeList) {
      return wrapColumn(type, { ...column, offsets: null }, [
        this.convert(fields[0], fixedElements(column, type.stride), path),
      ]);
    }
    const children = fields.map((child, index) =>
      isAbsent(column)
        ? this.#zeros.array(child, 0)
        : this.convert(child, column.children[index], childPath(path, column.type, child)),
    );
    return wrapColumn(type, column, children);
  }

  #leafArray(type: arrow.DataType, column: Column): ArrowArray {
    if (isView(type)) return viewArray(type, column);
    if (type.typeId === arrow.Type.Dictionary) {
      const interned = intern(column);
      this.dictionaries.set(type.id, interned);
      return wrapColumn(type.indices, { ...column, offsets: null, values: interned.indexes }, []);
    }
    const values = narrow(type, column);
    return wrapColumn(type, values ? { ...column, offsets: null, values } : column, []);
  }

  isNamed({ type }: Column): boolean {
    return isNamed(type, this.#options);
  }

  /** A column that has no children in Arrow, with its names, its valid text or its counts of time. */
  leaf(type: arrow.DataType, column: Column, path: string): Column {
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
      case "duration": {
        // A duration that is written as a bare integer has no unit in its type.
        const unit = "unit" in type ? ARROW_UNITS[type.unit] : timeForm(this.#options, {}, path, "parquet").unit;
        return timesToInt64(column, unit as TimeUnit);
      }
      default:
        return column;
    }
  }
}
