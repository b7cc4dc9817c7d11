/** Messages, scalars and maps as ProtoJSON. */
import { wordsOf } from "../../bytes.ts";
import { getBit } from "../../columns/bitmap.ts";
import { hasForeignTimes, spellTimes, writeColumn } from "../../columns/spell.ts";
import type { Column, NumberKind, Values } from "../../columns/types.ts";
import { JSON_TYPE, printMessages } from "../../reflect/json-column.ts";
import { jsonNames, NULL_VALUE, quotedNames, ValueKind } from "../../reflect/json-layout.ts";
import {
  CLOSE_LIST,
  CLOSE_OBJECT,
  COLON,
  COMMA,
  JsonWriter,
  NULL,
  OPEN_LIST,
  OPEN_OBJECT,
} from "../../reflect/json-writer.ts";
import { modelOf } from "../../schema/model.ts";
import type { Schema } from "../../schema/schema.ts";
import type { Call, Kernel } from "./kernel.ts";

const NUMBER_KINDS: Record<NumberKind, ValueKind> = {
  int32: ValueKind.INT32,
  uint32: ValueKind.UINT32,
  int64: ValueKind.INT64,
  uint64: ValueKind.UINT64,
  float32: ValueKind.FLOAT32,
  float64: ValueKind.FLOAT64,
};

type PutRow = (row: number) => void;

/** Takes one operand: a message, a scalar, JSON, or a map or list of scalars, of JSON or of more of those. */
export function json(schema: Schema): Kernel {
  return (call, operand) => {
    const { type, length, nullCount, validity } = operand;
    if (type.kind === "json") return operand;
    if (nullCount === length) return call.memory.zeros.rows(length).column(JSON_TYPE, validity !== null);
    return type.kind === "message" ? messages(call, operand, schema, type.typeName) : values(call, operand, schema);
  };
}

function messages(call: Call, operand: Column, schema: Schema, typeName: string): Column {
  const model = modelOf(schema, schema.message(typeName));
  const fail = (row: number, reason: string, path: string): void =>
    call.fail(row, () => `This ${typeName} cannot be printed as JSON${path && `, because of ${path}`}. ${reason}`);
  return printMessages(operand, model, "protoJson", call.memory, fail).column;
}

/** ProtoJSON has no spelling for these, so they become strings first. */
function withForeignTimesSpelled(call: Call, column: Column): Column {
  if (hasForeignTimes(column)) return spellTimes(column, call.memory);
  return { ...column, children: column.children.map((child) => withForeignTimesSpelled(call, child)) };
}

function values(call: Call, given: Column, schema: Schema): Column {
  const operand = withForeignTimesSpelled(call, given);
  return writeColumn(operand, JSON_TYPE, call.memory, (text) => {
    const writer = new JsonWriter(text, true);
    const put = valueWriter(operand, writer, schema);
    return (row) => {
      put(row);
      const { problem } = writer;
      if (problem === null) return true;
      writer.problem = null;
      call.fail(row, () => problem);
      return false;
    };
  });
}

function nullableWriter(column: Column, writer: JsonWriter, schema: Schema): PutRow {
  const putNull = (): void => writer.text.put(NULL);
  if (column.nullCount === column.length) return putNull;
  const { validity } = column;
  const put = valueWriter(column, writer, schema);
  return validity ? (row): void => (getBit(validity, row) ? put(row) : putNull()) : put;
}

/** Writes rows that are not null. The type is looked at once, not for each value. */
function valueWriter(column: Column, writer: JsonWriter, schema: Schema): PutRow {
  const { type, children } = column;
  const values = column.values as Values;
  const numbers = values as Int32Array;
  switch (type.kind) {
    case "list":
    case "map":
      return containerWriter(column, writer, schema);
    case "string":
    case "bytes":
    case "json":
      return bytesWriter(column, writer);
    case "bool":
      return (row) => writer.number(ValueKind.BOOL, getBit(values as Uint8Array, row) ? 1 : 0, 0);
    case "date":
      return (row) => writer.date(numbers[row]);
    case "enum":
    case "oneof": {
      const desc = type.kind === "enum" ? schema.registry.getEnum(type.typeName) : undefined;
      if (desc?.typeName === NULL_VALUE) return () => writer.text.put(NULL);
      const names = desc ? jsonNames(desc) : quotedNames(type.names);
      return (row) => writer.name(names, numbers[row]);
    }
    case "timestamp":
    case "duration": {
      const seconds = wordsOf(children[0].values as Values);
      const nanos = children[1].values as Int32Array;
      return (row) => writer.time(type.kind, seconds[2 * row], seconds[2 * row + 1], nanos[row]);
    }
    case "message":
    case "struct":
      throw new Error(`A ${type.kind} within a list or map must be made JSON first.`);
    default: {
      const kind = NUMBER_KINDS[type.kind];
      const words = wordsOf(values);
      if (values.BYTES_PER_ELEMENT === 4) return (row) => writer.number(kind, words[row], 0);
      return (row) => writer.number(kind, words[2 * row], words[2 * row + 1]);
    }
  }
}

function bytesWriter({ type, length, offsets, values }: Column, writer: JsonWriter): PutRow {
  const starts = offsets as Int32Array;
  const at = writer.text.load(values as Uint8Array, starts[length]);
  if (type.kind === "string") return (row) => writer.string(at + starts[row], at + starts[row + 1], type.validated);
  if (type.kind === "bytes") return (row) => writer.base64(at + starts[row], at + starts[row + 1]);
  return (row) => writer.text.putLoaded(at + starts[row], at + starts[row + 1]);
}

function containerWriter({ type, offsets, children }: Column, writer: JsonWriter, schema: Schema): PutRow {
  const { text } = writer;
  const starts = offsets as Int32Array;
  const isMap = type.kind === "map";
  const putKey = isMap ? nullableWriter(children[0].children[0], writer, schema) : null;
  const putValue = nullableWriter(isMap ? children[0].children[1] : children[0], writer, schema);
  return (row) => {
    text.putByte(isMap ? OPEN_OBJECT : OPEN_LIST);
    for (let element = starts[row]; element < starts[row + 1]; element++) {
      if (putKey) {
        const start = text.out;
        putKey(element);
        writer.quoteKey(start);
        text.putByte(COLON);
      }
      putValue(element);
      text.putByte(COMMA);
    }
    writer.close(isMap ? CLOSE_OBJECT : CLOSE_LIST);
  };
}
