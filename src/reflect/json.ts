/** Messages as JSON text, spelled as the rows of JSONL are. */
import { ListValueSchema, StructSchema, ValueSchema } from "@bufbuild/protobuf/wkt";
import { base64Text, bytesToText, scalarJson, utf8Text } from "../columns/text.ts";
import { timeJson } from "../columns/time.ts";
import { isNumberType, NUMBER_FORMATS, type NumberType } from "../schema/field-types.ts";
import { type FieldModel, type MessageModel, modelOf } from "../schema/model.ts";
import { countInvalidBytes } from "../utf8.ts";
import { FieldCursor, Status } from "../wire/cursor.ts";
import { type FieldValues, MessageValue } from "./message.ts";
import { MessageReader } from "./read.ts";

export interface JsonOptions {
  /** Default: `"name"`. */
  readonly enums?: "name" | "number";
}

/** A printer of `google.protobuf.Struct`, `Value` or `ListValue` as the JSON that it stands for. */
export function structPrinter(typeName: string): JsonPrinter {
  const desc = [StructSchema, ListValueSchema].find((type) => type.typeName === typeName) ?? ValueSchema;
  return new JsonPrinter(modelOf(null, desc));
}

/** Reads as zero in every wire type. */
const ZEROS = new Uint8Array(8);

/** Prints messages of one type. Each is parsed into a tree first, since fields can be replaced or merged. */
export class JsonPrinter {
  /** How many strings so far were not UTF-8, and so were printed with `\xNN`. */
  escaped = 0;
  readonly #model: MessageModel;
  readonly #options: JsonOptions;
  readonly #reader = new MessageReader();
  readonly #cursor = new FieldCursor(ZEROS);
  #bytes: Uint8Array = ZEROS;

  constructor(model: MessageModel, options: JsonOptions = {}) {
    this.#model = model;
    this.#options = options;
  }

  print(bytes: Uint8Array): string {
    this.#bytes = bytes;
    return this.#message(this.#reader.read(this.#model, bytes));
  }

  #message(message: MessageValue): string {
    const { fields } = message.model;
    const special = this.#wellKnown(message);
    if (special) return special;
    if (fields.length === 0) return "true";
    let text = "";
    for (const field of fields) {
      const values = message.get(field);
      if (values || field.repeated || field.implicit)
        text += `${text && ","}"${field.name}":${this.#field(field, values)}`;
    }
    return `{${text}}`;
  }

  #wellKnown(message: MessageValue): string | false {
    const { typeName, fields, wellKnown } = message.model;
    if (wellKnown === "timestamp" || wellKnown === "duration") {
      const seconds = this.#number(fields[0], message.get(fields[0])).int64;
      const nanos = this.#number(fields[1], message.get(fields[1])).int32;
      return timeJson(wellKnown, seconds, nanos);
    }
    if (wellKnown === "json" && typeName === ValueSchema.typeName) {
      const [kind] = message.present;
      return !kind || kind.field.enum ? "null" : this.#field(kind.field, kind);
    }
    return (wellKnown === "json" || wellKnown === "wrapper") && this.#member(message, 0);
  }

  #member(message: MessageValue, index: number): string {
    const field = message.model.fields[index];
    return this.#field(field, message.get(field));
  }

  /** An absent field is printed as empty or zero. */
  #field(field: FieldModel, values: FieldValues | undefined): string {
    if (field.isMap) return values ? this.#map(values.messages) : "{}";
    if (field.repeated) return values ? `[${this.#elements(values).join(",")}]` : "[]";
    if (field.message) return this.#message(values?.messages[0] ?? new MessageValue(field.message));
    if (!isNumberType(field.type)) return values ? this.#string(field, values.spans[0], values.spans[1]) : '""';
    return this.#scalar(field, field.enum && !values ? field.enum.first : valueAt(field, this.#number(field, values)));
  }

  #map(entries: readonly MessageValue[]): string {
    const members = new Map<string, string>();
    for (const entry of entries) {
      const spelled = this.#member(entry, 0);
      const key = spelled[0] === '"' ? spelled : `"${spelled}"`;
      members.set(key, `${key}:${this.#member(entry, 1)}`);
    }
    return `{${[...members.values()].join(",")}}`;
  }

  #elements({ field, spans, messages }: FieldValues): string[] {
    const elements = messages.map((message) => this.#message(message));
    for (let index = 0; index < spans.length; index += 2) {
      if (isNumberType(field.type)) {
        const run = this.#cursor.reset(this.#bytes, spans[index], spans[index + 1]);
        while (run.parseValue(field.wireType) === Status.OK) elements.push(this.#scalar(field, valueAt(field, run)));
      } else {
        elements.push(this.#string(field, spans[index], spans[index + 1]));
      }
    }
    return elements;
  }

  #number({ wireType }: FieldModel, values: FieldValues | undefined): FieldCursor {
    const cursor = values
      ? this.#cursor.reset(this.#bytes, values.spans[0], values.spans[1])
      : this.#cursor.reset(ZEROS);
    cursor.parseValue(wireType);
    return cursor;
  }

  #string({ type, validatesUtf8 }: FieldModel, start: number, end: number): string {
    const bytes = this.#bytes.subarray(start, end);
    if (type === "bytes") return `"${base64Text(bytes)}"`;
    if (validatesUtf8 || countInvalidBytes(this.#bytes, start, end) === 0) return JSON.stringify(utf8Text(bytes));
    this.escaped++;
    return JSON.stringify(bytesToText(bytes));
  }

  #scalar(field: FieldModel, value: number | bigint): string {
    const names = this.#options.enums === "number" ? undefined : field.enum?.names;
    return scalarJson(NUMBER_FORMATS[field.type as NumberType].column, value, names);
  }
}

function valueAt({ type }: FieldModel, cursor: FieldCursor): number | bigint {
  switch (type) {
    case "double":
    case "float":
      return cursor.double;
    case "int64":
    case "sfixed64":
      return cursor.int64;
    case "uint64":
    case "fixed64":
      return cursor.integer64;
    case "sint64":
      return cursor.sint64;
    case "uint32":
    case "fixed32":
      return cursor.integer32;
    case "sint32":
      return cursor.sint32;
    case "bool":
      return Number(cursor.bool);
    default:
      return cursor.int32;
  }
}
