/** Columns of messages in the wire format, as `json` columns. */
import { ListValueSchema, StructSchema, ValueSchema } from "@bufbuild/protobuf/wkt";
import { type TextMemory, UNCHARGED, writeColumn } from "../columns/spell.ts";
import type { Column, DataType } from "../columns/types.ts";
import { WirecolError } from "../errors.ts";
import { type DeclaredMessage, modelOf } from "../schema/model.ts";
import { JsonPrinter } from "./json.ts";
import type { JsonDialect } from "./json-layout.ts";

export const JSON_TYPE: DataType = { kind: "json" };

export interface PrintedMessages {
  readonly column: Column;
  /** How many strings needed `\xNN`. */
  readonly escaped: number;
}

/** Told of a row that is malformed or has no spelling, and so stays empty. `path` is that of the field at fault. */
export type PrintFailure = (row: number, reason: string, path: string) => void;

export function printMessages(
  messages: Column,
  model: DeclaredMessage,
  dialect: JsonDialect,
  memory: TextMemory,
  fail: PrintFailure,
): PrintedMessages {
  const offsets = messages.offsets as Int32Array;
  const bytes = (messages.values as Uint8Array).subarray(0, offsets[messages.length]);
  let printer: JsonPrinter | undefined;
  const column = writeColumn(messages, JSON_TYPE, memory, (text) => {
    const own = new JsonPrinter(model, dialect, bytes, text);
    printer = own;
    return (row) => {
      const problem = own.print(offsets[row], offsets[row + 1]);
      if (problem) fail(row, problem.reason, problem.path);
      return !problem;
    };
  });
  return { column, escaped: printer?.writer.escaped ?? 0 };
}

/** Spells messages as the rows of JSONL are, which every sound message can be. */
export function printJsonl(messages: Column, model: DeclaredMessage, enums?: "name" | "number"): PrintedMessages {
  return printMessages(
    messages,
    model,
    enums === "number" ? "jsonlEnumNumbers" : "jsonl",
    UNCHARGED,
    (_, reason, path) => {
      throw new WirecolError("data", reason, { path });
    },
  );
}

/** A column of `google.protobuf.Struct`, `Value` or `ListValue` as the JSON that they stand for. */
export function printStructs(messages: Column, typeName: string): Column {
  const desc = [StructSchema, ListValueSchema].find((type) => type.typeName === typeName) ?? ValueSchema;
  return printJsonl(messages, modelOf(null, desc)).column;
}
