/** Decodes a message to columns, and writes it again from what the columns hold. */
import { fromJson, type JsonValue, toBinary } from "@bufbuild/protobuf";
import { BinaryWriter, WireType } from "@bufbuild/protobuf/wire";
import { compile } from "../../src/decoder/compile.ts";
import type { Decoder } from "../../src/decoder/types.ts";
import type { Schema } from "../../src/schema/schema.ts";
import { rowsOf } from "../../test/decoder/support/cells.ts";
import { type Member, type MessageType, modelOf, wireTypeOf } from "../../test/decoder/support/model.ts";

type Cells = Record<string, unknown>;

export class Rewriter {
  readonly #schema: Schema;
  readonly #types = new Map<string, { decoder: Decoder; type: MessageType }>();

  constructor(schema: Schema) {
    this.#schema = schema;
  }

  rewrite(message: string, bytes: Uint8Array): Uint8Array {
    const schema = this.#schema;
    const known = this.#types.get(message) ?? {
      decoder: compile({ schema, message }),
      type: modelOf(schema, message)[0],
    };
    this.#types.set(message, known);
    return this.#message(known.type, rowsOf(known.decoder.decode([bytes]))[0]);
  }

  #message(type: MessageType, cells: Cells): Uint8Array {
    const writer = new BinaryWriter();
    const inSet = !type.isEntry && this.#schema.message(type.name).proto.options?.messageSetWireFormat;
    for (const member of type.members.toSorted((a, b) => a.number - b.number)) {
      const cell = cells[member.name];
      const isZero = !member.hasPresence && !cell && !Object.is(cell, -0) && !Number.isNaN(cell);
      if (cell === null || (isZero && !member.message && !type.isEntry)) continue;
      const items = member.repeated ? (cell as unknown[]) : [cell];
      if (inSet) {
        writer.tag(1, WireType.StartGroup).tag(2, WireType.Varint).uint32(member.number);
        this.#value(writer.tag(3, WireType.LengthDelimited), member, cell);
        writer.tag(1, WireType.EndGroup);
      } else if (member.packed && items.length > 0) {
        writer.tag(member.number, WireType.LengthDelimited).fork();
        for (const item of items) this.#value(writer, member, item);
        writer.join();
      } else for (const item of items) this.#value(writer.tag(member.number, wireTypeOf(member)), member, item);
    }
    return writer.finish();
  }

  #value(writer: BinaryWriter, { type, number, message }: Member, cell: unknown): void {
    if (message) {
      const bytes = this.#subMessage(message, cell);
      if (type === "group") writer.raw(bytes).tag(number, WireType.EndGroup);
      else writer.bytes(bytes);
    } else if (type === "string" || type === "bytes") writer.bytes(Buffer.from(cell as string, "latin1"));
    else writer[(type === "enum" ? "int32" : type) as "int32"](cell as number);
  }

  #subMessage(type: MessageType, cell: unknown): Uint8Array {
    if (type.members.length === 0) return new Uint8Array();
    if (/^google\.protobuf\.(Struct|Value|ListValue)$/.test(type.name)) {
      const desc = this.#schema.message(type.name);
      return toBinary(desc, fromJson(desc, (cell as { json: JsonValue }).json));
    }
    if (/^google\.protobuf\.\w+Value$/.test(type.name)) return this.#message(type, { value: cell });
    // A recursive type was kept as bytes, which go through a decoder of their own.
    if (typeof cell === "string") return this.rewrite(type.name, Buffer.from(cell, "latin1"));
    return this.#message(type, cell as Cells);
  }
}
