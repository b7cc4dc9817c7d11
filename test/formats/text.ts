// Whole JSONL and CSV files as strings.
import type { Batch } from "../../src/columns/batch.ts";
import type { DataType } from "../../src/columns/types.ts";
import { csv } from "../../src/formats/text/csv.ts";
import type { Format, FormatOptions } from "../../src/formats/types.ts";
import { batchOf, field } from "./tables.ts";

export async function write(format: Format, batch: Batch, options: FormatOptions = {}) {
  const assembler = await format.assembler(batch.fields, options);
  const pieces = [...(await format.encoder(batch.fields, options))(batch)];
  const chunks = pieces.flatMap((piece) => assembler.add(piece));
  const sum = (key: "escapedStrings" | "guardedCells") => pieces.reduce((total, piece) => total + piece[key], 0);
  const bytes = Buffer.concat([...assembler.begin(), ...chunks, ...assembler.end()]);
  const text = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  return {
    pieces,
    chunks,
    escapedStrings: sum("escapedStrings"),
    guardedCells: sum("guardedCells"),
    text,
    lines: text.split("\n").slice(0, -1),
  };
}

/** The CSV line of each value of one column. */
export async function spell(type: DataType | DataType["kind"], values: readonly unknown[], options?: FormatOptions) {
  const rows = values.map((v) => ({ v }));
  return (await write(csv, batchOf([field("v", type)], rows), options)).lines.slice(1);
}

/** Reads RFC 4180 strictly. An empty cell with no quotes is null. */
export function parseCsv(text: string): (string | null)[][] {
  const rows: (string | null)[][] = [[]];
  const cell = /(?:"([^"]*(?:""[^"]*)*)"|([^",\r\n]*))([,\n])/y;
  while (cell.lastIndex < text.length) {
    const match = cell.exec(text);
    if (!match) throw new Error(`Row ${rows.length} is not CSV`);
    rows[rows.length - 1].push(match[1]?.replaceAll('""', '"') ?? (match[2] || null));
    if (match[3] === "\n") rows.push([]);
  }
  return rows.slice(0, -1);
}
