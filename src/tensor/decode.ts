import { ANYTHING, checkOptions, type Rules } from "../check-options.ts";
import type { Column } from "../columns/types.ts";
import { RecordLoader } from "../decoder/record-loader.ts";
import { WirecolError } from "../errors.ts";
import { reportingOutOfMemory } from "../out-of-memory.ts";
import type { Records } from "../records.ts";
import { ATTRIBUTE_RULES, type DecodeAttributes, type Output, resolveAttributes } from "./attributes.ts";
import { copyElements, elementsOf, isZero, longestRow, paddedSize, padRows, rowsOf } from "./dense.ts";
import type { Dtype } from "./dtypes.ts";
import { fillWith, type Rows } from "./padding.ts";
import { sanitizeRecords } from "./sanitized.ts";
import {
  argumentError,
  checkResultSize,
  checkShape,
  type Elements,
  shapeText,
  type Tensor,
  withShape,
} from "./tensor.ts";

export interface DecodeProtoOptions<T extends readonly Dtype[] = readonly Dtype[]> extends DecodeAttributes<T> {
  /** The records in row-major order. A string tensor will do, and so will strings for the text format. */
  readonly bytes: Records | readonly string[];
  /** Default: the shape of a string tensor, else `[number of records]`. */
  readonly shape?: readonly number[];
}

export interface DecodedProto<T extends readonly Dtype[] = readonly Dtype[]> {
  /** `[...shape, number of fields]`: how many values each record has in each tensor. */
  sizes: Tensor<"int32">;
  /** `[...shape, width]` for each field. */
  values: { -readonly [Index in keyof T]: Tensor<T[Index]> };
  /** For each field, how many values `maxCounts` cut off in all. */
  truncated: number[];
}

/** An output with its column. */
interface OutputColumn {
  readonly output: Output;
  readonly column: Column;
  readonly width: number;
  readonly elements: Elements;
  /** Null where the elements need no padding. */
  readonly rows: Rows | null;
  /** How many values each record has, where all have as many and none is cut off. */
  readonly commonSize: number | null;
}

const RULES: Rules<DecodeProtoOptions> = { ...ATTRIBUTE_RULES, bytes: ANYTHING };

/** TensorFlow's `DecodeProtoV2`: one dense, padded tensor for each requested field. */
export function decodeProto<const T extends readonly Dtype[]>(options: DecodeProtoOptions<T>): DecodedProto<T> {
  checkOptions<DecodeProtoOptions>("decodeProto", options, RULES);
  return reportingOutOfMemory(() => decodeTensors(options));
}

function decodeTensors<T extends readonly Dtype[]>(options: DecodeProtoOptions<T>): DecodedProto<T> {
  const { selection, outputs } = resolveAttributes(options);
  const { messageFormat = "binary", sanitize } = options;
  const given = options.bytes as Records;
  const count = new RecordLoader(given).count;
  const shape = options.shape ?? (given as Partial<Tensor>).shape ?? [count];
  if (checkShape(shape, "shape") !== count) {
    throw argumentError(`The shape ${shapeText(shape)} does not match the ${count} records in bytes.`);
  }
  const records =
    sanitize || messageFormat === "text" ? sanitizeRecords(selection.message, given, messageFormat) : given;
  const { columns } = selection.decoder.decode(records);
  const sources = outputs.map((output, index) => sourceOf(output, columns[selection.columnIndexes[index]]));
  checkSize(sources, count);

  const sizes = new Int32Array(count * sources.length);
  const truncated = writeSizes(sizes, sources, count);
  const values = sources.map((source, index): Tensor => {
    const { elements, rows, width, output } = source;
    const dense = rows ? padRows(elements, rows, width, output.fill) : elements;
    // Columns that no record has may share their zeros, and a field requested twice shares its column.
    const isShared = selection.firstRequests[index] < index || source.commonSize === 0;
    const own = isShared && dense.data.buffer === source.elements.data.buffer ? copyElements(dense) : dense;
    return withShape(own, [...shape, width]);
  });
  return {
    sizes: { dtype: "int32", shape: [...shape, sources.length], data: sizes },
    values: values as DecodedProto<T>["values"],
    truncated,
  };
}

function sourceOf(output: Output, column: Column): OutputColumn {
  const { field, dtype, fill } = output;
  if (field.repeated) {
    const [rows, items] = [rowsOf(column.offsets as Int32Array), column.children[0]];
    const longest = longestRow(rows);
    const width = output.width ?? Math.max(longest, 1);
    const commonSize = longest <= width && items.length === longest * column.length ? longest : null;
    const elements = elementsOf(items, dtype);
    return { output, column, width, elements, commonSize, rows: commonSize === width ? null : rows };
  }
  const present = column.length - column.nullCount;
  const commonSize = present === 0 || present === column.length ? Math.sign(present) : null;
  // A null row holds zero or is empty already.
  const rows = commonSize === 1 || isZero(fill) ? null : presentRows(column);
  return { output, column, width: 1, elements: elementsOf(column, dtype), commonSize, rows };
}

/** A singular column as rows of one element or none. */
function presentRows({ length, validity }: Column): Rows {
  const starts = new Int32Array(length);
  const ends = new Int32Array(length);
  for (let row = 0; row < length; row++) {
    starts[row] = row;
    ends[row] = row + (((validity as Uint8Array)[row >>> 3] >> (row & 7)) & 1);
  }
  return { starts, ends };
}

function checkSize(sources: readonly OutputColumn[], count: number): void {
  let size = 4 * count * sources.length;
  for (const { elements, rows, width, output } of sources) {
    size += rows ? paddedSize(elements, rows, width, output.fill) : elements.data.byteLength;
    checkResultSize(size, output.field.name, "Rows are padded to the longest: use maxCounts or fewer records.");
  }
}

/** Columns are interleaved this many rows at a time, so that the rows being written stay in cache. */
const BLOCK_ROWS = 256;

/** Returns how many values each field lost. */
function writeSizes(sizes: Int32Array, sources: readonly OutputColumn[], count: number): number[] {
  const stride = sources.length;
  const truncated = sources.map(() => 0);
  const common = Int32Array.from(sources, ({ commonSize }) => commonSize ?? 0);
  if (count > 0) fillWith(sizes, common);
  for (let start = 0; start < count; start += BLOCK_ROWS) {
    const end = Math.min(start + BLOCK_ROWS, count);
    for (let index = 0; index < stride; index++) {
      const { output, column, width, commonSize } = sources[index];
      if (commonSize !== null) continue;
      const to = start * stride + index;
      if (!output.field.repeated) writePresence(sizes, to, stride, column.validity as Uint8Array, start, end);
      else truncated[index] += writeLengths(sizes, to, stride, column.offsets as Int32Array, start, end, width);
    }
  }
  sources.forEach(({ output: { required, field } }, index) => {
    for (let record = 0; required && record < count; record++) {
      if (sizes[record * stride + index] > 0) continue;
      throw new WirecolError("data", "The field is absent, which missingValues forbids.", { record, path: field.name });
    }
  });
  return truncated;
}

function writePresence(
  sizes: Int32Array,
  first: number,
  stride: number,
  validity: Uint8Array,
  start: number,
  end: number,
): void {
  for (let row = start, to = first; row < end; row++, to += stride) sizes[to] = (validity[row >>> 3] >> (row & 7)) & 1;
}

/** Returns how many values lie beyond `width`. */
function writeLengths(
  sizes: Int32Array,
  first: number,
  stride: number,
  offsets: Int32Array,
  start: number,
  end: number,
  width: number,
): number {
  let lost = 0;
  for (let row = start, to = first, from = offsets[start]; row < end; to += stride) {
    const next = offsets[++row];
    const length = next - from;
    if (length > width) lost += length - width;
    sizes[to] = Math.min(length, width);
    from = next;
  }
  return lost;
}
