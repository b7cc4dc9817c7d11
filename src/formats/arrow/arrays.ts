import type * as arrow from "#flechette";
import { isAbsent } from "../../columns/absent.ts";
import { namesColumn, validText } from "../../columns/text.ts";
import { type TimeUnit, timesToInt64 } from "../../columns/time.ts";
import type { Column } from "../../columns/types.ts";
import { arrowChildren, childPath, isNamed, type TypeOptions, timeForm } from "./schema.ts";
import { type ArrowArray, wrapColumn } from "./wrap.ts";
import { ZeroArrays } from "./zeros.ts";

/** Turns columns into Arrow arrays. Only names, times and invalid text are rewritten; all else shares its memory. */
export class ArrayConverter {
  /** Strings so far that held invalid UTF-8. */
  escapedStrings = 0;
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
    if (fields.length === 0) return wrapColumn(type, this.leaf(column, path), []);
    const children = fields.map((child, index) =>
      isAbsent(column)
        ? this.#zeros.array(child, 0)
        : this.convert(child, column.children[index], childPath(path, column.type, child)),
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
