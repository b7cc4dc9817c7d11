/** Columns that no row has. A wide schema has thousands of them in each batch, so they share memory and are made lazily. */
import { reportingOutOfMemory } from "../out-of-memory.ts";
import { arrayTypeOf, type Column, childFields, type DataType, NO_CHILDREN, type Values } from "./types.ts";

/** Whether every row is null, or an empty list or map. Nothing below such a column needs looking at. */
export function isAbsent({ length, nullCount, offsets, values }: Column): boolean {
  return nullCount === length || (offsets !== null && values === null && offsets[length] === 0);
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
  readonly #buffer: ArrayBuffer;
  readonly #length: number;
  readonly #values: Partial<Record<DataType["kind"], Values | null>> = {};
  #bitmap: Uint8Array | undefined;
  #offsets: Int32Array | undefined;

  constructor(buffer: ArrayBuffer, length: number) {
    this.#buffer = buffer;
    this.#length = length;
  }

  get bitmap(): Uint8Array {
    this.#bitmap ??= new Uint8Array(this.#buffer, 0, (this.#length + 7) >>> 3);
    return this.#bitmap;
  }

  get offsets(): Int32Array {
    this.#offsets ??= new Int32Array(this.#buffer, 0, this.#length + 1);
    return this.#offsets;
  }

  /** A column whose rows are all null if it is nullable, and else all zero or empty. */
  column(type: DataType, nullable: boolean): Column {
    const length = this.#length;
    const nullCount = nullable ? length : 0;
    const validity = nullable ? this.bitmap : null;
    switch (type.kind) {
      case "list":
      case "map":
        return withLazyChildren({ type, length, nullCount, validity, offsets: this.offsets, values: null });
      case "struct":
      case "timestamp":
      case "duration":
        if (nullable) return withLazyChildren({ type, length, nullCount, validity, offsets: null, values: null });
        return { type, length, nullCount, validity, offsets: null, values: null, children: this.children(type) };
      case "string":
      case "bytes":
      case "json":
      case "message":
        this.#values.bytes ??= new Uint8Array(this.#buffer, 0, 0);
        return {
          type,
          length,
          nullCount,
          validity,
          offsets: this.offsets,
          values: this.#values.bytes,
          children: NO_CHILDREN,
        };
      default:
        return { type, length, nullCount, validity, offsets: null, values: this.numbers(type), children: NO_CHILDREN };
    }
  }

  children(type: DataType): Column[] {
    return childFields(type).map((field) => this.column(field.type, field.nullable));
  }

  numbers(type: DataType): Values {
    if (type.kind === "bool") return this.bitmap;
    this.#values[type.kind] ??= new (arrayTypeOf(type))(this.#buffer, 0, this.#length);
    return this.#values[type.kind] as Values;
  }
}

/** An enumerable property of the column itself, so that spreading and `postMessage` still see plain data. */
const LAZY_CHILDREN: PropertyDescriptor = {
  enumerable: true,
  configurable: true,
  get(this: Column): Column[] {
    const { buffer } = (this.offsets ?? this.validity) as Values;
    const children = new ZeroRows(buffer as ArrayBuffer, this.offsets ? 0 : this.length).children(this.type);
    // A frozen column refuses this, and makes its children anew each time.
    Reflect.defineProperty(this, "children", { value: children, writable: true });
    return children;
  },
};

function withLazyChildren(column: Omit<Column, "children">): Column {
  return Object.defineProperty(column, "children", LAZY_CHILDREN) as Column;
}

/** Whether the column's children are yet to be made, over its own zeros. */
export function hasLazyChildren(column: Column): boolean {
  return isAbsent(column) && Object.getOwnPropertyDescriptor(column, "children")?.get === LAZY_CHILDREN.get;
}
