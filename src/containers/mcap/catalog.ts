/** The schemas and channels of an MCAP file. */
import { toError, WirecolError } from "../../errors.ts";
import { copyOf } from "../../framing/bytes.ts";
import { Schema } from "../../schema/schema.ts";
import type { Content, RecordType } from "../types.ts";
import { Fields, Op } from "./records.ts";

const PROTOBUF = "protobuf";

interface StoredSchema {
  readonly name: string;
  /** A descriptor set, if it is protobuf's. */
  readonly data: Uint8Array | undefined;
}

export interface Channel {
  readonly topic: Uint8Array;
  readonly encoding: string;
  readonly schema: StoredSchema | undefined;
  /** Whether its messages are of the type that is read. */
  readonly isWanted: boolean;
  messages: number;
}

export class Catalog {
  /** By id. */
  readonly channels = new Map<number, Channel>();
  /** Whether a statistics record has given the counts, which also says that all channels are there. */
  isCounted = false;
  readonly #schemas = new Map<number, StoredSchema>();
  readonly #typeName: string | undefined;

  /** With no `typeName`, all protobuf is wanted. */
  constructor(typeName?: string) {
    this.#typeName = typeName;
  }

  /** Takes a schema or a channel, and passes over any other record. Those with one id are alike, so the first stays. */
  define(op: number, content: Uint8Array): void {
    if (op !== Op.SCHEMA && op !== Op.CHANNEL) return;
    const fields = new Fields(content);
    const id = fields.uint(2);
    if (op === Op.SCHEMA) {
      if (id === 0 || this.#schemas.has(id)) return;
      const [name, encoding, data] = [fields.string(), fields.string(), fields.sized()];
      this.#schemas.set(id, { name, data: encoding === PROTOBUF ? copyOf(data) : undefined });
    } else if (!this.channels.has(id)) {
      const [schemaId, topic, encoding] = [fields.uint(2), fields.string(), fields.string()];
      const schema = this.#schemas.get(schemaId);
      // Without its schema, nothing says whether its messages are wanted, so each is left to be bad.
      if (schemaId !== 0 && !schema) return;
      const isWanted = encoding === PROTOBUF && (this.#typeName === undefined || schema?.name === this.#typeName);
      this.channels.set(id, { topic: new TextEncoder().encode(topic), encoding, schema, isWanted, messages: 0 });
    }
  }

  addStatistics(content: Uint8Array): void {
    const fields = new Fields(content);
    // The totals, and the first and last time.
    fields.bytes(42);
    const counts = new Fields(fields.sized());
    this.isCounted = !counts.isAtEnd;
    while (!counts.isAtEnd) {
      const [channel, messages] = [this.channels.get(counts.uint(2)), counts.uint(8)];
      if (channel) channel.messages = messages;
      else this.isCounted = false;
    }
  }

  contents(file: string | undefined): Content[] {
    return Array.from(this.channels.values(), ({ topic, encoding, schema, messages }) => {
      const data = encoding === PROTOBUF ? schema?.data : undefined;
      const typeName = schema?.name ?? "";
      const type = data && ((): RecordType => loadType(typeName, data, file));
      return { name: new TextDecoder().decode(topic), typeName, encoding, type, records: messages };
    });
  }
}

function loadType(name: string, descriptorSet: Uint8Array, file: string | undefined): RecordType {
  try {
    const schema = Schema.fromDescriptorSet(descriptorSet);
    return { schema, message: schema.message(`.${name}`) };
  } catch (error) {
    if (!(error instanceof WirecolError)) throw error;
    const advice = [{ purpose: "To use another", options: { schema: null } }];
    const reason = `Its schema for ${name} cannot be used. ${error.reason}`;
    throw toError({ kind: "schema", place: { file }, reason, advice }, error);
  }
}
