import { bytesToText } from "../columns/text.ts";
import { isNumberType } from "../schema/field-types.ts";
import { type FieldModel, fieldModel, type MessageModel } from "../schema/model.ts";
import { Distribution, Frequencies } from "./distribution.ts";
import { READINGS } from "./numbers.ts";

/** A map with more or longer keys than this is not broken down by key. */
const MAX_KEYS = 64;
const MAX_KEY_BYTES = 256;

/** The values of a map under one key. */
export interface KeyTally {
  readonly key: Uint8Array;
  readonly tally: FieldTally;
  /** Stands for the entry in a walk, with `tally` as its only field. */
  readonly holder: MessageTally;
}

/** The running figures of one field, at one place in the tree. */
export class FieldTally {
  /** Null for a field that the schema does not describe. */
  readonly model: FieldModel | null;
  readonly number: number;
  /** That of one value, even if values come packed. */
  readonly wireType: number;
  /** How to read a number; -1 for other types. */
  readonly reading: number;
  /** Values: each number of a packed run is one. */
  count = 0;
  /** With tags and lengths, and with all that is below. */
  bytes = 0;
  /** Of the values of a number, and of the lengths of anything else. */
  readonly distribution: Distribution;
  example: Uint8Array | null = null;
  inner: MessageTally | null = null;
  /** For a map with few string keys: its values once more, by key. */
  byKey: KeyTally[] | null;
  /** For an unknown field: whether `Tally.unknownFields` has taken note of it. */
  isListed = false;
  #nextKey = 0;

  constructor(model: FieldModel | null, number: number, wireType: number) {
    this.model = model;
    this.number = number;
    this.wireType = model?.wireType ?? wireType;
    this.reading = model && isNumberType(model.type) ? READINGS[model.type] : -1;
    const type = model?.type;
    const named = type === "enum" || type === "bool";
    this.distribution = named ? new Frequencies() : new Distribution(type !== "float" && type !== "double");
    this.byKey = model?.isMap && model.message?.field(1)?.type === "string" ? [] : null;
  }

  addPayload(length: number, size: number): void {
    this.count++;
    this.bytes += size;
    this.distribution.addNatural(length);
  }

  /** The tally of a map's values under one key; null if that key is one too many, which ends counting by key. */
  underKey(parent: MessageTally, bytes: Uint8Array, start: number, length: number): KeyTally | null {
    const known = this.byKey ?? [];
    // Records mostly list their keys in one order, so the search starts after the last hit.
    for (let tried = 0; tried < known.length; tried++) {
      if (this.#nextKey >= known.length) this.#nextKey = 0;
      const keyed = known[this.#nextKey++];
      const { key } = keyed;
      if (key.length !== length) continue;
      let differences = 0;
      for (let at = 0; at < length; at++) differences |= key[at] ^ bytes[start + at];
      if (differences === 0) return keyed;
    }
    if (known.length >= MAX_KEYS || length > MAX_KEY_BYTES) {
      this.byKey = null;
      return null;
    }
    const entry = this.model?.message as MessageModel;
    const value = entry.fields[1];
    const key = Uint8Array.from(bytes.subarray(start, start + length));
    const name = `[${JSON.stringify(bytesToText(key))}]`;
    const tally = new FieldTally(fieldModel({ ...value, name }), value.number, value.wireType);
    const holder = new MessageTally(entry, parent.ancestors);
    holder.common[value.number * 8 + value.wireType] = tally;
    known.push({ key, tally, holder });
    return known[known.length - 1];
  }
}

export class MessageTally {
  readonly model: MessageModel;
  /** The types from the root down to this one, to spot recursion. Null for a shared tally, which is not reported. */
  readonly ancestors: readonly MessageModel[] | null;
  /** By tag. The packed and the plain form of a field share a tally. */
  readonly byTag = new Map<number, FieldTally>();
  readonly common: (FieldTally | undefined)[] = new Array(256).fill(undefined);

  constructor(model: MessageModel, ancestors: readonly MessageModel[] | null) {
    this.model = model;
    this.ancestors = ancestors;
  }
}
