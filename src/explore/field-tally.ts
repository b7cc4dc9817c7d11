import { bytesToText } from "../columns/text.ts";
import { isNumberType, wireTypeOf } from "../schema/field-types.ts";
import type { FieldModel, MessageModel } from "../schema/model.ts";
import type { WireType } from "../wire/cursor.ts";
import { Distribution, Frequencies } from "./distribution.ts";
import { READINGS } from "./numbers.ts";

/** A map with more or longer keys than this is not broken down by key. */
const MAX_KEYS = 64;
const MAX_KEY_BYTES = 256;

/** The running figures of one field, at one place in the tree. */
export class FieldTally {
  /** Undefined for a field that the schema does not describe. */
  readonly model: FieldModel | undefined;
  readonly number: number;
  /** That of one value, even if values come packed. */
  readonly wireType: WireType;
  // Copied from the model, as the walk is much faster on objects that are all alike.
  /** How to read a number; -1 for other types. */
  readonly reading: number;
  readonly message: MessageModel | undefined;
  readonly validated: boolean;
  /** Values: each number of a packed run is one. */
  count = 0;
  /** With tags and lengths, and with all that is below. */
  bytes = 0;
  /** Of the values of a number, and of the lengths of anything else. */
  readonly distribution: Distribution;
  example: Uint8Array | null = null;
  inner: MessageTally | null = null;
  /** For a map with few string keys: its values once more, by key. */
  byKey: { readonly key: Uint8Array; readonly tally: FieldTally }[] | null;
  #nextKey = 0;

  constructor(model: FieldModel | undefined, number: number, wireType: WireType) {
    this.model = model;
    this.number = number;
    this.wireType = model ? wireTypeOf(model.type) : wireType;
    this.reading = model && isNumberType(model.type) ? READINGS[model.type] : -1;
    this.message = model?.message ?? undefined;
    this.validated = model?.validatesUtf8 ?? false;
    const type = model?.type;
    const named = type === "enum" || type === "bool";
    this.distribution = named ? new Frequencies() : new Distribution(type !== "float" && type !== "double");
    this.byKey = model?.isMap && model.message?.field(1)?.type === "string" ? [] : null;
  }

  /** The tally of a map's values under one key; null, from now on, if that is a key too many. */
  underKey(bytes: Uint8Array, start: number, length: number): FieldTally | null {
    const known = this.byKey ?? [];
    // Records mostly list their keys in one order, so the search starts after the last hit.
    for (let tried = 0; tried < known.length; tried++) {
      if (this.#nextKey >= known.length) this.#nextKey = 0;
      const { key, tally } = known[this.#nextKey++];
      let same = key.length === length;
      for (let at = 0; same && at < length; at++) same = key[at] === bytes[start + at];
      if (same) return tally;
    }
    const value = this.model?.message?.field(2);
    if (!value || known.length >= MAX_KEYS || length > MAX_KEY_BYTES) {
      this.byKey = null;
      return null;
    }
    const key = Uint8Array.from(bytes.subarray(start, start + length));
    const tally = new FieldTally(
      { ...value, name: `[${JSON.stringify(bytesToText(key))}]` },
      2,
      wireTypeOf(value.type),
    );
    known.push({ key, tally });
    return tally;
  }
}

export class MessageTally {
  readonly model: MessageModel;
  /** The types on the way here, for spotting recursion; null where the place is one of many and is not reported. */
  readonly way: readonly MessageModel[] | null;
  /** By tag. The packed and the plain form of a field share a tally. */
  readonly byTag = new Map<number, FieldTally>();
  readonly common: (FieldTally | undefined)[] = new Array(256).fill(undefined);

  constructor(model: MessageModel, way: readonly MessageModel[] | null) {
    this.model = model;
    this.way = way;
  }
}
