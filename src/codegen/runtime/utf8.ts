import type { Expr, Local, V128 } from "../../wasm/code.ts";
import { brIf, increment, loop, ret } from "../../wasm/control.ts";
import { i32 } from "../../wasm/numeric.ts";
import { i8x16, i16x8, v128 } from "../../wasm/simd.ts";
import { minU } from "../bytes.ts";
import { prefixMask, vector } from "../tables.ts";
import type { RuntimeFunctions } from "./interface.ts";

/** Checks 16 bytes a step, with no branch on the text. The tables say which pairs of bytes are forbidden. */
export function defineUtf8(runtime: RuntimeFunctions): void {
  runtime.isUtf8.define(({ start, end }, local) => {
    const [bytes, previous, first, errors] = Array.from({ length: 4 }, (): Local<"v128"> => local("v128"));
    const left = local("i32");
    const shiftedBy = (lanes: number): Expr<"v128"> =>
      i8x16.shuffle(
        previous,
        bytes,
        Array.from({ length: 16 }, (_, lane) => 16 + lane - lanes),
      );
    const low = (x: V128): V128 => v128.and(x, vector("lowNibbles"));
    const high = (x: V128): V128 => low(i16x8.shrU(x, 4));
    const forbidden = v128.and(
      v128.and(i8x16.swizzle(vector("firstHigh"), high(first)), i8x16.swizzle(vector("firstLow"), low(first))),
      i8x16.swizzle(vector("secondHigh"), high(bytes)),
    );
    const thirdOrFourth = v128.and(
      v128.or(
        i8x16.subSatU(shiftedBy(2), vector("threeByteLeads")),
        i8x16.subSatU(shiftedBy(3), vector("fourByteLeads")),
      ),
      vector("highBits"),
    );
    return [
      left.set(i32.sub(end, start)),
      loop((again) => [
        bytes.set(v128.and(v128.load(start), v128.load(prefixMask(minU(left, 16))))),
        first.set(shiftedBy(1)),
        errors.set(v128.or(errors, v128.xor(forbidden, thirdOrFourth))),
        [previous.set(bytes), increment(start, 16)],
        // At least one zero is seen after the text, which exposes a code point that was cut short.
        brIf(again, i32.geS(left.tee(i32.sub(left, 16)), 0)),
      ]),
      ret(i32.eqz(v128.anyTrue(errors))),
    ];
  });
}
