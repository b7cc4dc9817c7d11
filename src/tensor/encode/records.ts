/** Feeds rows of tensors to the program, as many at a time as stay in cache. */
import { WirecolError } from "../../errors.ts";
import { MAX_BATCH_BYTES } from "../../limits.ts";
import { compileModule, growMemory, instantiate, newMemory, PAGE_BYTES } from "../../wasm/host.ts";
import { WireType } from "../../wire/cursor.ts";
import { WireWriter } from "../../wire/writer.ts";
import { bytesOf } from "../tensor.ts";
import type { FieldTensor } from "./field-tensor.ts";
import { buildProgram, ENTRY, ENTRY_BYTES, FORMS, OVERRUN_BYTES, type WriteRecords, widthOf } from "./program.ts";

const CHUNK_BYTES = 256 * 1024;
/** A memory cannot shrink, so one that has grown past this is dropped. */
const KEPT_BYTES = 16 * 2 ** 20;
/** The most that a tag with a number, a tag with a length, or a group's two tags can take. */
const VALUE_BYTES = 15;

let program: WebAssembly.Module | undefined;
let kept: RecordWriter | undefined;

interface RecordWriter {
  readonly memory: WebAssembly.Memory;
  readonly write: WriteRecords;
}

function newRecordWriter(): RecordWriter {
  program ??= compileModule(buildProgram());
  const memory = newMemory(PAGE_BYTES);
  return { memory, write: instantiate<{ write: WriteRecords }>(program, { memory }).write };
}

/** `fields` are in the order in which they are written. */
export function writeRecords(fields: readonly FieldTensor[], sizes: Int32Array, count: number): Uint8Array[] {
  const writer = kept ?? newRecordWriter();
  kept = undefined;
  const table = tableOf(fields);
  const records: Uint8Array[] = new Array(count);
  let rows = count;
  for (let first = 0; first < count; first += rows) {
    rows = Math.min(2 * rows, count - first);
    for (
      let bytes = inputBytes(fields, first, rows);
      rows > 1 && bytes > CHUNK_BYTES;
      bytes = inputBytes(fields, first, rows)
    ) {
      rows = Math.max(Math.floor((rows * CHUNK_BYTES) / bytes), 1);
    }
    const chunkSizes = sizes.subarray(first * fields.length, (first + rows) * fields.length);
    reserve(
      writer.memory,
      table.length + inputBytes(fields, first, rows) + outputBytes(fields, chunkSizes, first, rows),
      first,
    );
    writeChunk(writer, table, fields, chunkSizes, first, rows, records);
  }
  if (writer.memory.buffer.byteLength <= KEPT_BYTES) kept = writer;
  return records;
}

/** The parts of each entry that hold for every chunk. */
function tableOf(fields: readonly FieldTensor[]): Uint8Array {
  const table = new Uint8Array(fields.length * ENTRY_BYTES);
  const words = new Int32Array(table.buffer);
  const tag = new WireWriter(16);
  fields.forEach(({ field, form, width }, index) => {
    const entry = index * ENTRY_BYTES;
    tag.length = 0;
    tag.tag(field.number, field.packed ? WireType.DELIMITED : field.wireType);
    for (let byte = 0; byte < tag.length; byte++) table[entry + ENTRY.tag + byte] = tag.bytes[byte];
    words[(entry + ENTRY.tagSize) / 4] = tag.length;
    words[(entry + ENTRY.routine) / 4] = 2 * FORMS.indexOf(form) + Number(field.packed);
    words[(entry + ENTRY.rowBytes) / 4] = width * widthOf(form);
  });
  return table;
}

function textBytes({ strings, width }: FieldTensor, first: number, rows: number): number {
  return strings ? strings.offsets[(first + rows) * width] - strings.offsets[first * width] : 0;
}

/** Each row's end, sizes and values, and one more offset for each field. */
function inputBytes(fields: readonly FieldTensor[], first: number, rows: number): number {
  let bytes = 4 * rows;
  for (const input of fields)
    bytes += rows * (4 + input.width * widthOf(input.form)) + textBytes(input, first, rows) + 4;
  return bytes;
}

/** An upper bound. A single row may be huge, so for one row it counts only the values that are written. */
function outputBytes(fields: readonly FieldTensor[], sizes: Int32Array, first: number, rows: number): number {
  let bytes = OVERRUN_BYTES;
  for (const input of fields) {
    const { field, form, width, index } = input;
    const each = field.packed && (form === "bool" || form.startsWith("fixed")) ? widthOf(form) : VALUE_BYTES;
    bytes += rows * (VALUE_BYTES + (rows === 1 ? sizes[index] : width) * each) + textBytes(input, first, rows);
  }
  return bytes;
}

function reserve(memory: WebAssembly.Memory, bytes: number, record: number): void {
  if (bytes > MAX_BATCH_BYTES) {
    const reason = `The row and its record may take ${bytes} bytes together, and the limit is ${MAX_BATCH_BYTES}.`;
    throw new WirecolError("limit", reason, { record });
  }
  growMemory(memory, bytes);
}

function writeChunk(
  { memory, write }: RecordWriter,
  table: Uint8Array,
  fields: readonly FieldTensor[],
  sizes: Int32Array,
  first: number,
  rows: number,
  records: Uint8Array[],
): void {
  const bytes = new Uint8Array(memory.buffer);
  const words = new Int32Array(memory.buffer);
  const ends = table.length;
  let top = ends + 4 * rows;
  const put = (part: Uint8Array): number => {
    bytes.set(part, top);
    top += part.length;
    return top - part.length;
  };
  bytes.set(table);
  const sizesAddress = put(bytesOf(sizes));
  fields.forEach(({ form, index, width, values, strings }, place) => {
    const entry = place * ENTRY_BYTES;
    const [start, end] = [first * width, (first + rows) * width];
    words[(entry + ENTRY.size) / 4] = sizesAddress + 4 * index;
    words[(entry + ENTRY.values) / 4] = put(
      values.subarray(start * widthOf(form), end * widthOf(form) + (strings ? 4 : 0)),
    );
    if (!strings) return;
    const { data, offsets } = strings;
    words[(entry + ENTRY.text) / 4] = put(data.subarray(offsets[start], offsets[end])) - offsets[start];
  });
  write(table.length, rows, 4 * fields.length, ends, top);
  const { buffer } = new Uint8Array(bytes.subarray(top, words[ends / 4 + rows - 1]));
  for (let row = 0, start = 0; row < rows; row++) {
    const end = words[(ends >> 2) + row] - top;
    records[first + row] = new Uint8Array(buffer, start, end - start);
    start = end;
  }
}
