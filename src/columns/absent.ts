/** Columns that no row has. A wide schema has thousands of them in each batch, so they share memory and are made lazily. */
import { reportingOutOfMemory } from "../out-of-memory.ts";
import { arrayTypeOf, type Column, childFields, type DataType, NO_CHILDREN, type Values } from "./types.ts";

/** Whether every row is null, or an empty list or map. Nothing below such a column needs looking at. */
export function isAbsent({ length, nullCount, offsets, values }: Column): boolean {
  return nullCount === length || (offsets !== null && values === null && offsets[length] === 0);
}

/** Whether all rows are alike. A list that can be null is also absent where some are null and the others empty. */
export function isUniformlyAbsent(column: Column): boolean {
  return column.validity ? column.nullCount === column.length : isAbsent(column);
}

/** The widest slot. Zeros for so many bytes a row, and for one more row, are enough for any column. */
export const ZERO_BYTES_PER_ROW = 8;

/** The zeros that the absent columns of one batch share. */
export class Zeros {
  #buffer: ArrayBuffer | undefined;
  readonly #byLength = new Map<number, ZeroRows>();

  rows(length: number): ZeroRows {
    let rows = this.#byLength.get(length);
    if (!rows) {
      const bytes = (length + 1) * ZERO_BYTES_PER_ROW;
      const had = this.#buffer?.byteLength ?? 0;
      // Doubling keeps the number of buffers small whatever the order in which columns are asked for.
      if (had < bytes) this.#buffer = reportingOutOfMemory(() => new ArrayBuffer(Math.max(bytes, 2 * had)));
      rows = new ZeroRows(this.#buffer as ArrayBuffer, length);
      this.#byLength.set(length, rows);
    }
    return rows;
  }
}

/** Makes columns of one length over zeros. They share their typed arrays, which cost more to make than the columns. */
export class ZeroRows {
  readonly buffer: ArrayBuffer;
  readonly #length: number;
  readonly #values = new Map<DataType["kind"], Values>();
  #bitmap: Uint8Array | undefined;
  #offsets: Int32Array | undefined;
  #empty: ZeroRows | undefined;

  constructor(buffer: ArrayBuffer, length: number) {
    this.buffer = buffer;
    this.#length = length;
  }

  /** A column whose rows are all null if it is nullable, and else all zero or empty. */
  column(type: DataType, nullable: boolean): Column {
    const length = this.#length;
    const nullCount = nullable ? length : 0;
    const validity = nullable ? this.#bits() : null;
    switch (type.kind) {
      case "struct":
      case "timestamp":
      case "duration":
        return LazyChildren.add({ type, length, nullCount, validity, offsets: null, values: null }, this);
      case "list":
      case "map": {
        const children = this.#none().children(type);
        return { type, length, nullCount, validity, offsets: this.#ends(), values: null, children };
      }
      case "string":
      case "bytes":
      case "json":
      case "message": {
        const values = this.#none().#bits();
        return { type, length, nullCount, validity, offsets: this.#ends(), values, children: NO_CHILDREN };
      }
      default:
        return { type, length, nullCount, validity, offsets: null, values: this.#numbers(type), children: NO_CHILDREN };
    }
  }

  children(type: DataType): Column[] {
    return childFields(type).map((field) => this.column(field.type, field.nullable));
  }

  #none(): ZeroRows {
    this.#empty ??= this.#length === 0 ? this : new ZeroRows(this.buffer, 0);
    return this.#empty;
  }

  #bits(): Uint8Array {
    this.#bitmap ??= new Uint8Array(this.buffer, 0, (this.#length + 7) >>> 3);
    return this.#bitmap;
  }

  #ends(): Int32Array {
    this.#offsets ??= new Int32Array(this.buffer, 0, this.#length + 1);
    return this.#offsets;
  }

  #numbers(type: DataType): Values {
    if (type.kind === "bool") return this.#bits();
    let values = this.#values.get(type.kind);
    if (!values) {
      values = new (arrayTypeOf(type))(this.buffer, 0, this.#length);
      this.#values.set(type.kind, values);
    }
    return values;
  }
}

/** A subclass of this adds its private fields to the object that it is given, which otherwise stays a plain object. */
class Adopter {
  constructor(object: object) {
    // biome-ignore lint/correctness/noConstructorReturn: that is how the object becomes `this`.
    return object;
  }
}

/** Gives a struct column its children when they are first read. Spreading it and `postMessage` still see plain data. */
class LazyChildren extends Adopter {
  static readonly #PROPERTY: PropertyDescriptor = {
    enumerable: true,
    get(this: LazyChildren & Column): readonly Column[] {
      this.#children ??= this.#rows.children(this.type);
      return this.#children;
    },
  };
  readonly #rows: ZeroRows;
  #children: readonly Column[] | undefined;

  private constructor(column: object, rows: ZeroRows) {
    super(column);
    this.#rows = rows;
  }

  static add(column: Omit<Column, "children">, rows: ZeroRows): Column {
    new LazyChildren(column, rows);
    return Object.defineProperty(column, "children", LazyChildren.#PROPERTY) as Column;
  }

  static bufferOf(column: Column): ArrayBuffer | undefined {
    return #rows in column ? column.#rows.buffer : undefined;
  }
}

/** If a struct's children are made only when read, the zeros that all of them lie in. */
export const lazyChildrenBuffer: (column: Column) => ArrayBuffer | undefined = LazyChildren.bufferOf;
