import { checksumModule, INPUT_AT, INPUT_BYTES, XXH_PRIME_1 as P1, XXH_PRIME_2 as P2 } from "./checksum-module.ts";

const P3 = 0x165667b19e3779f9n;
const P4 = 0x85ebca77c2b2ae63n;
const P5 = 0x27d4eb2f165667c5n;
const STRIPE = 32;

const wrap = (value: bigint): bigint => BigInt.asUintN(64, value);
const rotate = (value: bigint, bits: bigint): bigint => wrap(value << bits) | (wrap(value) >> (64n - bits));
const round = (lane: bigint): bigint => wrap(rotate(lane * P2, 31n) * P1);

/** XXH64 with seed 0, the checksum of a zstd frame. */
export class Xxh64 {
  readonly #lanes = BigUint64Array.of(P1 + P2, P2, 0n, -P1);
  /** The bytes after the last whole stripe. */
  readonly #tail = new Uint8Array(STRIPE);
  #length = 0;

  update(data: Uint8Array): void {
    const { memory, lanes, xxh64 } = checksumModule();
    lanes.set(this.#lanes);
    for (let at = 0; at < data.length; at += INPUT_BYTES) {
      const piece = data.subarray(at, at + INPUT_BYTES);
      const held = this.#length % STRIPE;
      memory.set(this.#tail, INPUT_AT);
      memory.set(piece, INPUT_AT + held);
      const end = INPUT_AT + ((held + piece.length) & -STRIPE);
      xxh64(INPUT_AT, end);
      this.#tail.set(memory.subarray(end, end + STRIPE));
      this.#length += piece.length;
    }
    this.#lanes.set(lanes);
  }

  low32(): number {
    let hash = P5;
    if (this.#length >= STRIPE) {
      const [a, b, c, d] = this.#lanes;
      hash = rotate(a, 1n) + rotate(b, 7n) + rotate(c, 12n) + rotate(d, 18n);
      for (const lane of this.#lanes) hash = (hash ^ round(lane)) * P1 + P4;
    }
    hash += BigInt(this.#length);
    const tail = new DataView(this.#tail.buffer);
    const end = this.#length % STRIPE;
    let at = 0;
    for (; at + 8 <= end; at += 8) hash = rotate(hash ^ round(tail.getBigUint64(at, true)), 27n) * P1 + P4;
    for (; at + 4 <= end; at += 4) hash = rotate(hash ^ (BigInt(tail.getUint32(at, true)) * P1), 23n) * P2 + P3;
    for (; at < end; at++) hash = rotate(hash ^ (BigInt(tail.getUint8(at)) * P5), 11n) * P1;
    hash = wrap(hash);
    hash = wrap((hash ^ (hash >> 33n)) * P2);
    hash = wrap((hash ^ (hash >> 29n)) * P3);
    return Number(BigInt.asUintN(32, hash ^ (hash >> 32n)));
  }
}
