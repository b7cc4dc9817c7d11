import type { Local, Statement } from "../../wasm/code.ts";
import { brIf, increment, loop, ret, when, whileLoop } from "../../wasm/control.ts";
import { i32, i64, memory } from "../../wasm/numeric.ts";
import { i8x16, v128 } from "../../wasm/simd.ts";
import type { RuntimeFunctions } from "./interface.ts";

/** From this size the engine's own copy and fill beat a loop. */
export const BULK_BYTES = 1024;
/** Wide enough that most strings take one step, and so no branch that depends on their length. */
const STEP = 64;

export function defineCopying(runtime: RuntimeFunctions): void {
  const step = (vectors: readonly Local<"v128">[], to: Local<"i32">, from: Local<"i32">): Statement => [
    vectors.map((vector, index) => vector.set(v128.load(from, 16 * index))),
    vectors.map((vector, index) => v128.store(to, vector, 16 * index)),
    [increment(from, STEP), increment(to, STEP)],
  ];

  runtime.copyBytes.define(({ to, from, length }, local) => {
    const vectors = Array.from({ length: STEP / 16 }, () => local("v128"));
    return when(
      i32.ltU(length, BULK_BYTES),
      loop((again) => [step(vectors, to, from), brIf(again, i32.gtS(length.tee(i32.sub(length, STEP)), 0))]),
      memory.copy(to, from, length),
    );
  });

  runtime.copyText.define(({ to, from, length }, local) => {
    const vectors = Array.from({ length: STEP / 16 }, () => local("v128"));
    const seen = local("v128");
    const highBits = vectors.map((vector, index) => i64.shl(i64.extendU(i8x16.bitmask(vector)), 16 * index));
    return [
      whileLoop(i32.gtU(length, STEP), () => [
        [step(vectors, to, from), increment(length, -STEP)],
        vectors.map((vector) => seen.set(v128.or(seen, vector))),
      ]),
      step(vectors, to, from),
      // The last step reads past the value, so only a high bit before its end counts.
      ret(i32.or(i8x16.bitmask(seen), i32.ltU(i32.wrap(i64.ctz(highBits.reduce(i64.or))), length))),
    ];
  });
}
