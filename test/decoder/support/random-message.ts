import { times } from "../../support/lists.ts";
import type { Random } from "../../support/random.ts";
import { tag, varint } from "../../support/wire.ts";
import { isPackable, type Member, type MessageType, wireTypeOf } from "./model.ts";

/** Values that come up often, so that map keys collide and lookups find something. */
export const COMMON_INTEGERS = [0n, 1n, 2n, 7n, -1n, 128n, 2n ** 53n, 2n ** 53n + 1n];
export const COMMON_TEXTS = ["", "a", "b", "é", "a\0", "__proto__", `${"k".repeat(40)}1`, `${"k".repeat(40)}2`];
const LETTERS = ["\0", "\x7f", "\x80", "ß", "\u07ff", "\u0800", "語", "\ud7ff", "\ufeff", "\uffff", "😀", "\u{10ffff}"];
const TYPE_URLS = ["type.googleapis.com/t.Payload", "/t.Payload", "a/b/t.Payload", "x/xt.Payload", "x/t.Payloa", ""];

export interface Style {
  /** How often a legal but unusual form is chosen, from 0 to 1. */
  readonly odd: number;
  /** Whether to write what protobuf-es reads otherwise than upb, such as wrong wire types and undeclared numbers. */
  readonly upbOnly: boolean;
}

/** Writes random valid messages straight to the wire. */
export class MessageWriter {
  readonly #random: Random;
  readonly #payload: MessageType;
  readonly #style: Style;
  /** How many more values the record may hold. */
  #budget = 0;

  constructor(random: Random, payload: MessageType, style: Style) {
    this.#random = random;
    this.#payload = payload;
    this.#style = style;
  }

  record(type: MessageType): Uint8Array {
    this.#budget = this.#random.pick([0, 5, 30, 30, 100, 300]);
    return Uint8Array.from(this.#message(type, 0));
  }

  #odd(factor = 1): boolean {
    return this.#random.chance(this.#style.odd * factor);
  }

  #message(type: MessageType, depth: number): number[] {
    const random = this.#random;
    const density = type.isEntry ? 0.9 : random.pick([0.2, 0.6, 1]) * (type.members.length > 30 ? 0.3 : 1);
    const isPlainEntry = type.isEntry && !this.#style.upbOnly;
    const fields: number[][] = [];
    for (const member of type.members.toSorted((a, b) => a.number - b.number)) {
      const isLeftOut = this.#budget <= 0 || !random.chance(density) || (member.message && depth > 8);
      if (isLeftOut && !isPlainEntry) continue;
      do fields.push(...this.#field(type, member, depth));
      while (!isPlainEntry && this.#odd(0.5) && this.#budget > 0);
    }
    while (!isPlainEntry && this.#odd(0.5)) fields.splice(random.below(fields.length + 1), 0, this.#unknown(type, 0));
    return ([] as number[]).concat(...(this.#odd() ? random.shuffle(fields) : fields));
  }

  #field(type: MessageType, member: Member, depth: number): number[][] {
    const random = this.#random;
    this.#budget--;
    const isLong = member.repeated && random.chance(0.06);
    const count = member.repeated ? random.below(isLong ? 150 : 5) : 1;
    if (isPackable(member) && member.packed !== this.#odd()) {
      const bits = random.pick([7, 14, 32, 64, 64]);
      return [this.#delimited(member.number, times(count, () => this.#number(member, bits)).flat())];
    }
    return times(count, () => {
      const { number, message } = member;
      const wireType = wireTypeOf(member);
      if (message) this.#budget--;
      if (message && wireType === 3) return this.#group(number, this.#message(message, depth + 1));
      if (wireType !== 2) return this.#tag(number, wireType).concat(this.#number(member, 64));
      return this.#delimited(number, message ? this.#message(message, depth + 1) : this.#bytes(type, member, depth));
    });
  }

  #number(member: Member, maxBits: number): number[] {
    const random = this.#random;
    const { type, enum: enumType } = member;
    const { upbOnly } = this.#style;
    let value = random.chance(0.3) ? random.pick(COMMON_INTEGERS) : random.bits(1 + random.below(maxBits));
    if (enumType && (!upbOnly || random.chance(0.7))) value = BigInt(random.pick(enumType.values).number);
    const wireType = wireTypeOf(member);
    if (wireType !== 0) {
      const bits = type === "float" || type === "double" ? random.bits(64) : value;
      return [...new Uint8Array(BigInt64Array.of(bits).buffer, 0, wireType === 1 ? 8 : 4)];
    }
    const bytes = [...varint(value, this.#odd(0.5) ? 1 + random.below(10) : 0)];
    // The six spare bits of a tenth byte are dropped.
    if (bytes.length === 10 && upbOnly && this.#odd()) bytes[9] |= random.below(64) << 1;
    return bytes;
  }

  #bytes(owner: MessageType, member: Member, depth: number): number[] {
    const random = this.#random;
    const isAny = owner.name === "google.protobuf.Any";
    if (member.name.includes("cast") || (isAny && member.number === 2)) return this.#message(this.#payload, depth + 1);
    if (isAny) return [...Buffer.from(random.pick(TYPE_URLS))];
    if (random.chance(0.4)) return [...Buffer.from(random.pick(COMMON_TEXTS))];
    const length = random.below(random.pick([4, 12, 12, 40, 70, 70, 400]));
    const mayBeInvalid = member.type === "bytes" || (!member.validated && this.#style.upbOnly);
    if (mayBeInvalid && random.chance(0.4)) return times(length, () => random.below(256));
    const foreign = random.pick([0, 0, 0.03, 0.7]);
    const letter = () => (random.chance(foreign) ? random.pick(LETTERS) : String.fromCharCode(32 + random.below(95)));
    return [...Buffer.from(times(length, letter).join(""))];
  }

  /** A field that the type lacks, or one that it has in a wire type that does not fit. */
  #unknown(type: MessageType, depth: number): number[] {
    const random = this.#random;
    const number = 1 + random.below(random.pick([8, 20, 3000, 2 ** 29 - 1]));
    const wireType = random.pick(depth < 3 ? [0, 1, 2, 3, 5] : [0, 2]);
    const member = type.byNumber.get(number);
    if (member && (!this.#style.upbOnly || wireType === wireTypeOf(member) || (wireType === 2 && isPackable(member)))) {
      return [];
    }
    const noise = (length: number) => times(length, () => random.below(256));
    if (wireType === 2) return this.#delimited(number, noise(random.below(20)));
    if (wireType === 3) return this.#group(number, times(random.below(3), () => this.#unknown(type, depth + 1)).flat());
    const value = wireType === 0 ? [...varint(random.bits(1 + random.below(64)))] : noise(wireType === 1 ? 8 : 4);
    return this.#tag(number, wireType).concat(value);
  }

  #tag(number: number, wireType: number): number[] {
    return [...tag(number, wireType, this.#odd(0.3) ? 1 + this.#random.below(5) : 0)];
  }

  #delimited(number: number, payload: number[]): number[] {
    const size = this.#odd(0.5) ? 1 + this.#random.below(5) : 0;
    return this.#tag(number, 2).concat([...varint(payload.length, size)], payload);
  }

  #group(number: number, contents: number[]): number[] {
    return this.#tag(number, 3).concat(contents, this.#tag(number, 4));
  }
}

const TELLING_BYTES = [0x00, 0x01, 0x7f, 0x80, 0xff, 0x0a, 0x0b, 0x0c, 0x08, 0xc0, 0xed, 0xf4];

/** A copy with a few bytes changed, added, removed, repeated or taken from `other`. */
export function mutate(random: Random, record: Uint8Array, other: Uint8Array): Uint8Array {
  let bytes = Buffer.from(record);
  do {
    const at = random.below(bytes.length + 1);
    const span = 1 + random.below(random.pick([1, 4, 32]));
    const splice = (removed: number, added: Uint8Array | number[]) =>
      Buffer.concat([bytes.subarray(0, at), Buffer.from(added), bytes.subarray(at + removed)]);
    const from = random.below(other.length);
    bytes = random.pick([
      () => splice(1, [bytes[at] ^ (1 << random.below(8))]),
      () => splice(1, [bytes[at] ^ (1 << random.below(8))]),
      () => splice(1, [bytes[at] + random.pick([-1, 1, -8, 8])]),
      () => splice(1, [random.pick(TELLING_BYTES)]),
      () => splice(1, [random.below(256)]),
      () => splice(span, []),
      () => splice(0, bytes.subarray(at, at + span)),
      () => splice(span, other.subarray(from, from + span)),
      () => splice(span, new Uint8Array(Math.min(span, 11)).fill(random.pick([0x80, 0xff]))),
      () => splice(bytes.length, []),
      () => Buffer.concat([bytes, other]),
    ])();
  } while (random.chance(0.3));
  return bytes;
}

/** Mutants of the shorter originals, in which one change is more likely to be the only fault. */
export function mutants(random: Random, originals: readonly Uint8Array[], count: number): Uint8Array[] {
  const shorter = () => {
    const [a, b] = times(2, () => random.pick(originals));
    return a.length > 0 && a.length < b.length ? a : b;
  };
  return times(count, () => mutate(random, shorter(), shorter()));
}
