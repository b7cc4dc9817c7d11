import { MAX_DEPTH } from "../limits.ts";
import { FieldHeader, INCOMPLETE, MALFORMED } from "../wire/field-header.ts";
import { uint32BE } from "./bytes.ts";

const varints = new FieldHeader();

/** The Confluent Schema Registry header: a zero, a big-endian schema id, then a zigzag count of zigzag indexes. */
export class ConfluentHeader {
  schemaId = 0;
  /** The message's place among the types of its file, then among those nested in that type, and so on. */
  readonly indexes: number[] = [];

  /** Returns where the message starts. */
  read(data: Uint8Array, start: number, end: number): number {
    if (start < end && data[start] !== 0) return MALFORMED;
    if (start + 5 >= end) return INCOMPLETE;
    this.schemaId = uint32BE(data, start + 1) | 0;
    let at = varints.varint(data, start + 5, end);
    if (at < 0) return at;
    const count = varints.value / 2;
    if (count % 1 !== 0 || count > MAX_DEPTH) return MALFORMED;
    // A count of zero is short for the one index 0.
    this.indexes[0] = 0;
    for (let index = 0; index < count; index++) {
      at = varints.varint(data, at, end);
      if (at < 0) return at;
      if (varints.value % 2 !== 0) return MALFORMED;
      this.indexes[index] = varints.value / 2;
    }
    if (this.indexes.length > (count || 1)) this.indexes.length = count || 1;
    return at;
  }
}
