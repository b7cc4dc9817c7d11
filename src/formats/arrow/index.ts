import type { Table } from "@uwdata/flechette";
import * as arrow from "#flechette";
import { concatBytes } from "../../bytes.ts";
import { checkOptions, oneOf, type Rules } from "../../check-options.ts";
import type { Batch } from "../../columns/batch.ts";
import type { Field } from "../../columns/types.ts";
import { ArrayConverter } from "./arrays.ts";
import { batchEncoder, fileAssembler, streamAssembler } from "./format.ts";
import { arrowFields } from "./schema.ts";
import { TABLE_RULES, TableChecker, type TableOptions } from "./table.ts";

export type { TableOptions };

export interface IPCOptions extends TableOptions {
  /** Default: `"stream"`. */
  readonly format?: "stream" | "file";
}

const IPC_RULES: Rules<IPCOptions> = { ...TABLE_RULES, format: oneOf(["stream", "file"]) };

/** The batches as a Flechette table that shares their memory. Its 64-bit integers and times read as bigints. */
export function toArrow(batches: Batch | Iterable<Batch>, options: TableOptions = {}): Table {
  checkOptions("toArrow", options, TABLE_RULES);
  const { list, fields } = collect(batches, options);
  const schema = arrowFields(fields, options, "memory");
  const converter = new ArrayConverter(options);
  const parts = list.filter((batch) => batch.numRows > 0).map((batch) => batch.columns);
  const columns = schema.map((field, index) => {
    const arrays = parts.map((part) => converter.convert(field, part[index], field.name));
    return new arrow.Column(arrays, field.type);
  });
  return new arrow.Table({ fields: schema }, columns);
}

/** The batches in Arrow's IPC format, which every Arrow library reads. */
export function toIPC(batches: Batch | Iterable<Batch>, options: IPCOptions = {}): Uint8Array {
  checkOptions("toIPC", options, IPC_RULES);
  const { list, fields } = collect(batches, options);
  const encode = batchEncoder(fields, options);
  const assembler = (options.format === "file" ? fileAssembler : streamAssembler)(fields, options);
  const body = (batch: Batch): readonly Uint8Array[] => [...encode(batch)].flatMap((piece) => assembler.add(piece));
  return concatBytes([...assembler.begin(), ...list.flatMap(body), ...assembler.end()]);
}

function collect(batches: Batch | Iterable<Batch>, options: TableOptions): { list: Batch[]; fields: readonly Field[] } {
  const list = Symbol.iterator in Object(batches) ? [...(batches as Iterable<Batch>)] : [batches as Batch];
  const table = new TableChecker(options);
  for (const batch of list) table.check(batch);
  return { list, fields: table.fields };
}
