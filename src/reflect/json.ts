/** Messages as JSON text, spelled as the rows of JSONL are. */
import type { DescMessage } from "@bufbuild/protobuf";
import { ListValueSchema, StructSchema, ValueSchema } from "@bufbuild/protobuf/wkt";
import { base64Text, bytesToText, float32Text, nameOf } from "../columns/text.ts";
import { durationText, timestampText } from "../columns/time.ts";
import { isNumberType } from "../schema/field-types.ts";
import { type EnumModel, type FieldModel, modelOf } from "../schema/model.ts";
import type { Schema } from "../schema/schema.ts";
import { FieldCursor, Status } from "../wire/cursor.ts";
import { MessageValue, type Slot } from "./message.ts";
import { readMessage } from "./read.ts";

export interface JsonOptions {
  /** Default: `"name"`. */
  readonly enums?: "name" | "number";
}

/** A `google.protobuf.Struct`, `Value` or `ListValue`, whose bytes were checked, as the JSON that it stands for. */
export function structToJson(typeName: string, bytes: Uint8Array): string {
  const desc = [StructSchema, ListValueSchema].find((type) => type.typeName === typeName) ?? ValueSchema;
  return new JsonPrinter(bytes, {}).message(readMessage(modelOf(null, desc), bytes));
}

export function messageToJson(
  schema: Schema,
  message: DescMessage,
  bytes: Uint8Array,
  options: JsonOptions = {},
): string {
  return new JsonPrinter(bytes, options).message(readMessage(modelOf(schema, message), bytes));
}

/** Reads as zero in every wire type. */
const ZEROS = new Uint8Array(8);

class JsonPrinter {
  readonly #bytes: Uint8Array;
  readonly #cursor: FieldCursor;
  readonly #options: JsonOptions;

  constructor(bytes: Uint8Array, options: JsonOptions) {
    this.#bytes = bytes;
    this.#cursor = new FieldCursor(bytes);
    this.#options = options;
  }

  message(message: MessageValue): string {
    const { fields } = message.model;
    const special = this.#wellKnown(message);
    if (special) return special;
    if (fields.length === 0) return "true";
    let text = "";
    for (const field of fields) {
      const slot = message.get(field);
      if (slot || field.repeated || field.implicit) text += `${text && ","}"${field.name}":${this.#field(field, slot)}`;
    }
    return `{${text}}`;
  }

  #wellKnown(message: MessageValue): string | false {
    const { typeName, fields, wellKnown } = message.model;
    if (wellKnown === "timestamp" || wellKnown === "duration") {
      const seconds = this.#number(fields[0], message.get(fields[0])).int64;
      const nanos = this.#number(fields[1], message.get(fields[1])).int32;
      return `"${(wellKnown === "duration" ? durationText : timestampText)(seconds, nanos)}"`;
    }
    if (wellKnown === "json" && typeName === ValueSchema.typeName) {
      const [kind] = message.slots;
      return !kind || kind.field.enum ? "null" : this.#field(kind.field, kind);
    }
    return (wellKnown === "json" || wellKnown === "wrapper") && this.#member(message, 0);
  }

  #member(message: MessageValue, index: number): string {
    const field = message.model.fields[index];
    return this.#field(field, message.get(field));
  }

  /** An absent field is printed as empty or zero. */
  #field(field: FieldModel, slot: Slot | undefined): string {
    if (field.isMap) return slot ? this.#map(slot.messages) : "{}";
    if (field.repeated) return slot ? `[${this.#elements(slot).join(",")}]` : "[]";
    if (field.message) return this.message(slot?.messages[0] ?? new MessageValue(field.message));
    if (!isNumberType(field.type)) return slot ? this.#string(field, slot.spans[0], slot.spans[1]) : '""';
    return field.enum && !slot
      ? this.#enum(field.enum, field.enum.first)
      : this.#scalar(field, this.#number(field, slot));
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

  #elements({ field, spans, messages }: Slot): string[] {
    const elements = messages.map((message) => this.message(message));
    for (let index = 0; index < spans.length; index += 2) {
      if (isNumberType(field.type)) {
        const run = this.#cursor.reset(this.#bytes, spans[index], spans[index + 1]);
        while (run.parseValue(field.wireType) === Status.OK) elements.push(this.#scalar(field, run));
      } else {
        elements.push(this.#string(field, spans[index], spans[index + 1]));
      }
    }
    return elements;
  }

  #number({ wireType }: FieldModel, slot: Slot | undefined): FieldCursor {
    const cursor = slot ? this.#cursor.reset(this.#bytes, slot.spans[0], slot.spans[1]) : this.#cursor.reset(ZEROS);
    cursor.parseValue(wireType);
    return cursor;
  }

  #string({ type }: FieldModel, start: number, end: number): string {
    const bytes = this.#bytes.subarray(start, end);
    return type === "bytes" ? `"${base64Text(bytes)}"` : JSON.stringify(bytesToText(bytes));
  }

  #enum({ names }: EnumModel, value: number): string {
    return this.#options.enums === "number" ? String(value) : `"${nameOf(names, value)}"`;
  }

  #scalar(field: FieldModel, value: FieldCursor): string {
    switch (field.type) {
      case "double":
      case "float": {
        const number = value.double;
        if (!Number.isFinite(number)) return `"${number}"`;
        // Only the float spelling keeps the sign of zero.
        return field.type === "float" || number === 0 ? float32Text(number) : String(number);
      }
      case "int64":
      case "sfixed64":
        return `"${value.int64}"`;
      case "uint64":
      case "fixed64":
        return `"${value.integer64}"`;
      case "sint64":
        return `"${value.sint64}"`;
      case "uint32":
      case "fixed32":
        return String(value.integer32);
      case "sint32":
        return String(value.sint32);
      case "bool":
        return String(value.bool);
      case "enum":
        return this.#enum(field.enum as EnumModel, value.int32);
      default:
        return String(value.int32);
    }
  }
}
