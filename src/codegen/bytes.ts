/** Emitters for runs of bytes. All work in whole vectors, so they overrun into the slack. */
import type { Expr, I32, Local, Statement } from "../wasm/code.ts";
import { block, br, brIf, increment, loop, select, when } from "../wasm/control.ts";
import type { NewLocal } from "../wasm/module.ts";
import { i32, i64 } from "../wasm/numeric.ts";
import { i8x16, v128 } from "../wasm/simd.ts";
import { GLOBAL } from "./memory-map.ts";
import { prefixMask } from "./tables.ts";

export function minU(a: I32, b: I32): Expr<"i32"> {
  return select("i32", i32.ltU(a, b), a, b);
}

export function maxU(a: I32, b: I32): Expr<"i32"> {
  return select("i32", i32.gtU(a, b), a, b);
}

export const SHORT_BYTES = 32;

type CopyArguments = Record<"to" | "from" | "length", I32>;

export interface Copy {
  readonly copy: Statement;
  /** After the copy, whether a byte of the value is not ASCII. */
  readonly anyHighBit: I32;
}

/** Copies `SHORT_BYTES`, of which the value is the first `length`. */
export function copyShort(
  { low, high }: Record<"low" | "high", Local<"v128">>,
  { to, from, length }: CopyArguments,
): Copy {
  const firstHighBit = i32.ctz(i32.or(i8x16.bitmask(low), i32.shl(i8x16.bitmask(high), 16)));
  return {
    copy: [low.set(v128.load(from)), high.set(v128.load(from, 16)), v128.store(to, low), v128.store(to, high, 16)],
    anyHighBit: i32.ltU(firstHighBit, length),
  };
}

/** Copies more than `SHORT_BYTES`. The last step ends with the value, so `seen` gathers no byte after it. */
export function copyLonger(
  temporaries: Record<"low" | "high" | "seen", Local<"v128">> & { readonly byte: Local<"i32"> },
  { to, from, length }: CopyArguments,
  isText: boolean,
): Copy {
  const { low, high, seen, byte: at } = temporaries;
  const step = copyShort(temporaries, { to: i32.add(to, at), from: i32.add(from, at), length }).copy;
  const last = i32.sub(length, SHORT_BYTES);
  const fromTheStart = loop((again) => [
    [step, isText && seen.set(v128.or(seen, v128.or(low, high)))],
    brIf(again, i32.ltU(at.tee(i32.add(at, SHORT_BYTES)), last)),
  ]);
  return {
    copy: [at.set(last), step, isText && seen.set(v128.or(low, high)), at.set(0), fromTheStart],
    anyHighBit: i8x16.bitmask(seen),
  };
}

/** Runs `otherwise`, which must leave, unless the two runs of `length` bytes are the same. */
export function requireEqual(local: NewLocal, a: I32, b: I32, length: I32, otherwise: Statement): Statement {
  const [done, same] = [local("i32"), local("i32")];
  const equalLanes = i8x16.bitmask(i8x16.eq(v128.load(i32.add(a, done)), v128.load(i32.add(b, done))));
  return block((equal) => [
    done.set(0),
    loop((again) => [
      same.set(i32.ctz(i32.xor(equalLanes, -1))),
      brIf(equal, i32.geU(i32.add(done, same), length)),
      increment(done, 16),
      brIf(again, i32.eq(same, 16)),
    ]),
    otherwise,
  ]);
}

/** Sets `result` to a hash of a key. The seed is random, so that no file can be made of colliding keys. */
export function hashKey(local: NewLocal, result: Local<"i32">, key: I32, length: I32): Statement {
  const [hash, other, seed] = [local("i64"), local("i64"), local("i64")];
  const [from, left, mask] = [local("i32"), local("i32"), local("i32")];
  const word = (offset: number): Expr<"i64"> => i64.and(i64.load(from, offset), i64.load(mask, offset));
  const scramble = (x: Local<"i64">): Statement => [x.set(i64.mul(x, seed)), x.set(i64.xor(x, i64.shrU(x, 32)))];
  return [
    [from.set(key), left.set(length), seed.set(i64.load(0, GLOBAL.seed)), hash.set(i64.extendU(left))],
    loop((again) => [
      mask.set(prefixMask(minU(left, 16))),
      [hash.set(i64.add(hash, word(0))), scramble(hash)],
      [other.set(i64.xor(seed, word(8))), scramble(other)],
      hash.set(i64.mul(i64.xor(hash, i64.add(other, other)), seed)),
      when(i32.gtU(left, 16), [increment(from, 16), increment(left, -16), br(again)]),
    ]),
    result.set(i32.wrap(i64.shrU(i64.mul(i64.xor(hash, i64.shrU(hash, 29)), seed), 32))),
  ];
}
