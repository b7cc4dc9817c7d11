import { getBit } from "../../src/columns/bitmap.ts";
import { SourceStream } from "../../src/framing/source-stream.ts";

/** An input that never hands over more than `step` bytes at once. That may be a function of the position. */
export function inputOf(text, step = undefined) {
  const stream = new SourceStream(typeof text === "string" ? new TextEncoder().encode(text) : text, { file: "in" });
  const read = stream.read.bind(stream);
  stream.read = (into, atLeast) =>
    read(into.subarray(0, typeof step === "function" ? step(stream.position) : step), atLeast);
  return { bytes: stream, seekable: undefined };
}

function cell(column, row) {
  const { type, validity, offsets, values, children } = column;
  if (!getBit(validity, row)) return null;
  if (type.kind === "bool") return getBit(values, row);
  if (type.kind === "struct")
    return Object.fromEntries(type.fields.map(({ name }, at) => [name, cell(children[at], row)]));
  if (!offsets) return values[row];
  const [start, end] = offsets.subarray(row);
  if (type.kind === "list") return Array.from({ length: end - start }, (_, at) => cell(children[0], start + at));
  return Buffer.from(values.subarray(start, end)).toString();
}

/** The sound rows as arrays, their lines, and the bad rows. */
export async function readTable(open, text, { step = undefined, columns = undefined, ...options } = {}) {
  const reader = await open(inputOf(text, step), { batchBytes: 2 ** 20, ...options });
  const table = {
    fields: reader.fields,
    names: reader.fields.map(({ name }) => name),
    rows: [],
    lines: [],
    bad: [],
    sizes: [],
  };
  for await (const batch of reader.batches(columns ?? reader.fields.map((_, index) => index))) {
    if (batch.columns.some(({ length }) => length !== batch.numRows)) throw new Error("The columns differ in length.");
    table.sizes.push(batch.numRows);
    const bad = new Map(batch.bad.map((item) => [item.row, item]));
    for (let row = 0; row < batch.numRows; row++) {
      const line = batch.lines[row];
      if (bad.has(row))
        table.bad.push({ line, reason: bad.get(row).reason, text: Buffer.from(bad.get(row).bytes).toString() });
      else {
        table.rows.push(batch.columns.map((column) => cell(column, row)));
        table.lines.push(line);
      }
    }
  }
  return table;
}
