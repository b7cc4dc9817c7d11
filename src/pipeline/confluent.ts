import type { DescFile, DescMessage } from "@bufbuild/protobuf";
import type { DescriptorProto } from "@bufbuild/protobuf/wkt";
import { ConfluentHeader } from "../framing/confluent.ts";
import { INCOMPLETE } from "../wire/field-header.ts";

/** Reads Schema Registry headers, and checks that their indexes name one message type. */
export class ConfluentReader {
  readonly #header = new ConfluentHeader();
  readonly #message: DescMessage | undefined;
  /** Serializers differ on whether the entry types of maps count among nested types, so either path will do. */
  readonly #paths: readonly number[][];
  #result = 0;

  /** With no type, any indexes will do. */
  constructor(message: DescMessage | undefined) {
    this.#message = message;
    this.#paths = message ? [indexesOf(message, true), indexesOf(message, false)] : [];
  }

  get schemaId(): number {
    return this.#header.schemaId;
  }

  get namesType(): boolean {
    const { indexes } = this.#header;
    return !this.#message || isSame(indexes, this.#paths[0]) || isSame(indexes, this.#paths[1]);
  }

  /** Why the last header could not be read, or which other type it names. */
  get complaint(): string {
    if (this.#result === INCOMPLETE) return "The record ends inside its Confluent header.";
    if (this.#result < 0 || !this.#message) {
      return "The record does not start with a Confluent header: a zero, a schema id and message indexes.";
    }
    const { indexes } = this.#header;
    const { typeName, file } = this.#message;
    const named = typeAt(file, indexes) ?? `no type of ${file.proto.name}`;
    return `The Confluent header names message [${indexes}], which is ${named}; ${typeName} is [${this.#paths[0]}].`;
  }

  /** Returns where the message starts, or a negative number. */
  read(data: Uint8Array, start: number, end: number): number {
    this.#result = this.#header.read(data, start, end);
    return this.#result;
  }
}

function isSame(a: readonly number[], b: readonly number[]): boolean {
  for (let index = 0; index < a.length; index++) if (a[index] !== b[index]) return false;
  return a.length === b.length;
}

function indexesOf({ parent, file, name }: DescMessage, withEntries: boolean): number[] {
  const siblings = parent ? parent.proto.nestedType : file.proto.messageType;
  const index = siblings
    .filter((type) => withEntries || !type.options?.mapEntry)
    .findIndex((type) => type.name === name);
  return [...(parent ? indexesOf(parent, withEntries) : []), index];
}

function typeAt({ proto }: DescFile, indexes: readonly number[]): string | undefined {
  const names = proto.package ? [proto.package] : [];
  let types: readonly DescriptorProto[] = proto.messageType;
  for (const index of indexes) {
    if (index >= types.length) return undefined;
    names.push(types[index].name);
    types = types[index].nestedType;
  }
  return names.join(".");
}
